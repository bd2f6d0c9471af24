version: "2"
run:
  build-tags: [e2e]
linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilnesserr
    - revive
    - sloglint
    - unconvert
    - unparam
    - usetesting
  settings:
    # The direction of imports is in docs/architecture.md.
    depguard:
      rules:
        interfaces:
          files: ["**/provider/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact]
        fact:
          files: ["**/internal/fact/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        detection:
          files: ["**/provider/auto/**", "**/provider/internal/**", "**/internal/config/**", "**/internal/custom/**", "**/internal/fetch/**", "!$test"]
          deny:
            - {pkg: github.com/prometheus/client_golang, desc: metrics belong to collector and app}
            - {pkg: log/slog, desc: only collector and app log}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/collector, desc: imports go only one way}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app, desc: imports go only one way}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain, desc: imports go only one way}
        collector:
          files: ["**/collector/**", "**/internal/custom/**", "**/internal/fetch/**", "**/internal/explain/**", "!$test"]
          deny:
            - {pkg: github.com/aws, desc: collector links no cloud SDK}
            - {pkg: github.com/Azure, desc: collector links no cloud SDK}
            - {pkg: k8s.io, desc: collector links no client-go}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto, desc: it links the SDKs}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app, desc: imports go only one way}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config, desc: imports go only one way}
        hostproxy:
          files: ["**/cmd/host-proxy/**", "!$test"]
          deny:
            - {pkg: github.com/aws, desc: host-proxy links no cloud SDK}
            - {pkg: github.com/Azure, desc: host-proxy links no cloud SDK}
            - {pkg: k8s.io, desc: host-proxy links no client-go}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto, desc: it links the SDKs}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app, desc: it links the SDKs}
        policy:
          files: ["**/provider/internal/resolver/**", "**/provider/internal/platform/**", "!$test"]
          deny:
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/aws, desc: shared code names no platform}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure, desc: shared code names no platform}
            - {pkg: github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin, desc: shared code names no platform}
    errcheck:
      # Closing what was only read, and printing to a peer that may have gone.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Conn).Close
        - (*os.File).Close
        - (*net/http.Server).Close
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cloud-provider-exporter/cloud_provider_exporter]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
