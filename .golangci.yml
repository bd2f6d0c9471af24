version: "2"
run:
  build-tags: [e2e]
linters:
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nilnesserr
    - revive
    - sloglint
    - unconvert
    - unparam
    - usetesting
  settings:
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
