package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func kurl() platform.Distribution {
	return platform.Distribution{
		Name: "kurl", Marker: platform.Label("kurl.sh/cluster"),
	}
}
