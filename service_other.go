//go:build !windows

package main

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

func runAsService(fetch.Host) (code int, ran bool) { return 0, false }
