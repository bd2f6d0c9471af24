NAME      := cloud_provider_exporter
VERSION   := $(shell cat VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 linux/armv7 windows/amd64 darwin/arm64
TARBALLS  ?= .tarballs
FUZZTIME  ?= 2m
RULES     ?= examples/chart/files/rules.yml
REVISION  := $(shell git rev-parse HEAD 2>/dev/null)
BRANCH    := $(shell git rev-parse --abbrev-ref HEAD 2>/dev/null)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null)

# The same variables that .promu.yml sets.
STAMP   := -X github.com/prometheus/common/version
LDFLAGS := -s -w $(STAMP).Version=$(VERSION) $(STAMP).Revision=$(REVISION) $(STAMP).Branch=$(BRANCH) \
	$(STAMP).BuildDate=$(shell date -u +%Y%m%d-%H:%M:%S)
PACKAGE := go -C packaging run . -version '$(VERSION)' -revision '$(REVISION)' -branch '$(BRANCH)' \
	-epoch '$(SOURCE_DATE_EPOCH)' -platforms '$(PLATFORMS)' -out '$(TARBALLS)'

LOOPBACK_ONLY := unshare -rn sh -c "ip link set lo up && exec $$@" sh

export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build test race lint e2e fuzz demo bench bench-cluster bench-fleet bench-rules release dist packages image licenses generate

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o ./ . ./cmd/host-proxy

test:
	go test ./...

race:
	go test -race ./...

lint:
	go vet -tags e2e ./...
	env golangci-lint run
	cd packaging && go vet -tags e2e ./... && golangci-lint run --config ../.golangci.yml
	GOOS=windows go vet . ./internal/app ./provider/internal/platform
	GOOS=windows golangci-lint run --tests=false . ./internal/app ./provider/internal/platform
	env actionlint

e2e:
	go test -tags e2e -count=1 -timeout 60m -parallel 4 -v ./internal/test/e2e
	cd packaging && go test -tags e2e -count=1 ./...

fuzz:
	@set -e; git grep -o 'func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME); \
	done

demo:
	go run ./examples/demo

bench: build
	go run -exec '$(LOOPBACK_ONLY)' ./internal/test/bench ./$(NAME) .tools/bin/node_exporter $(PARTS)

bench-cluster: build
	go run -exec '$(LOOPBACK_ONLY)' ./internal/test/bench ./$(NAME) .tools/bin/kube-state-metrics cluster

bench-fleet:
	go test ./internal/test/simulation -run Fleet -large -count=1 -v

bench-rules:
	go run ./internal/test/bench/rules prometheus3 promtool $(RULES)

release:
	$(PACKAGE) dist packages image

dist packages image licenses:
	$(PACKAGE) $@

generate:
	env jsonnet --string --multi examples/chart/files examples/chart/files/generate.jsonnet
	env helm template cloud-provider-exporter examples/chart --namespace monitoring > examples/kubernetes/manifests.yaml
