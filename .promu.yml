go:
  version: "1.26"
repository:
  path: github.com/cloud-provider-exporter/cloud_provider_exporter
build:
  binaries:
    - name: cloud_provider_exporter
    - name: host-proxy
      path: ./cmd/host-proxy
  flags: -trimpath
  ldflags: |
    -s -w
    -X github.com/prometheus/common/version.Version={{.Version}}
    -X github.com/prometheus/common/version.Revision={{.Revision}}
    -X github.com/prometheus/common/version.Branch={{.Branch}}
    -X github.com/prometheus/common/version.BuildUser={{user}}@{{host}}
    -X github.com/prometheus/common/version.BuildDate={{date "20060102-15:04:05"}}
tarball:
  files:
    - LICENSE
    - NOTICE
crossbuild:
  platforms:
    - linux/amd64
    - linux/arm64
    - linux/armv7
    - windows/amd64
    - darwin/arm64
