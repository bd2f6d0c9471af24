# This workflow is checked by actionlint, and has not been run.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/ci.yml
  publish:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          # The newest patch release has the security fixes. go.mod names only the oldest that works.
          go-version: 1.26.x
          check-latest: true
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(cat VERSION)"
      - name: Check for known vulnerabilities on each system
        run: |
          go install golang.org/x/vuln/cmd/govulncheck@latest
          for system in linux windows darwin; do GOOS=$system govulncheck .; done
      - run: make release
      - name: Publish the files, with the version's part of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="$(cat VERSION)" '/^## / { found = $2 == version; next } found' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md .tarballs/*
