NAME      := cloud_provider_exporter
VERSION   := $(shell cat VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 windows/amd64 darwin/arm64
TARBALLS  ?= .tarballs
FUZZTIME  ?= 2m

# The same variables that .promu.yml sets.
STAMP   := -X github.com/prometheus/common/version
LDFLAGS := -s -w $(STAMP).Version=$(VERSION) \
	$(STAMP).Revision=$(shell git rev-parse HEAD 2>/dev/null) \
	$(STAMP).Branch=$(shell git rev-parse --abbrev-ref HEAD 2>/dev/null) \
	$(STAMP).BuildDate=$(shell date -u +%Y%m%d-%H:%M:%S)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'

export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: build test race lint e2e fuzz demo bench dist generate

build:
	$(BUILD) -o $(NAME) .

test:
	go test ./...

# -short leaves out the fleet of 5,000, which the race detector slows to minutes.
race:
	go test -race -short ./...

lint:
	go vet -tags e2e ./...
	env golangci-lint run
	cd examples/dashboard && go vet ./... && golangci-lint run --config ../../.golangci.yml

e2e:
	go test -tags e2e -count=1 -timeout 40m -v ./internal/e2e

fuzz:
	@set -e; git grep -o 'func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target"; go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME); \
	done

demo:
	go run ./examples/demo

bench: build
	go run ./internal/bench ./$(NAME) .tools/bin/prometheus-node-exporter $(PARTS)

dist:
	@set -e; mkdir -p $(TARBALLS); for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; dir=$(NAME)-$(VERSION).$$os-$$arch; \
		echo "$(TARBALLS)/$$dir.tar.gz"; mkdir -p .build/$$dir; cp LICENSE .build/$$dir/; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o .build/$$dir/ .; \
		tar -C .build -czf $(TARBALLS)/$$dir.tar.gz $$dir; \
	done
	cd $(TARBALLS) && sha256sum $(NAME)-$(VERSION).*.tar.gz > sha256sums.txt

generate:
	cd examples/dashboard && go run . > ../chart/files/dashboard.json
	env helm template cloud-provider-exporter examples/chart --namespace monitoring > examples/kubernetes/manifests.yaml
