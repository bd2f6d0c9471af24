//go:build !windows

package app

import "github.com/cloud-provider-exporter/cloud_provider_exporter/provider"

// RunAsService does nothing: only Windows has a service manager to talk to.
func RunAsService(provider.Host) (code int, ran bool) { return 0, false }
