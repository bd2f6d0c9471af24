package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func dockerDesktop() platform.Distribution {
	return platform.Distribution{
		Name: "docker-desktop", Local: true,
		Marker:     platform.Any(platform.OSImage("Docker Desktop"), platform.ProviderID("kind://docker/desktop/")),
		Candidates: kindProviderID, // its newer mode runs kind
	}
}
