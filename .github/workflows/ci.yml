# This workflow is checked by actionlint, and has not been run.
name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # The tests start a kubelet and systemd in namespaces of their own.
      image: golang:1.26-bookworm
      options: --privileged
      volumes: [/root/.cache]
    steps:
      - uses: actions/checkout@v5
        with:
          # The checks of the API and of helm upgrade read the last release.
          fetch-depth: 0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run
