package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func flyCloud() platform.Cloud {
	return platform.Cloud{
		Name: "fly",
	}
}

func fly() platform.Distribution {
	return platform.Distribution{
		Name: "fly", Cloud: "fly", Container: true, HostHidden: platform.Always,
		Marker: platform.OutsidePod(platform.Variable("FLY_MACHINE_ID")),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			// Not PRIMARY_REGION, which is a setting of the app.
			return []platform.Candidate{{Source: fact.Environment, Values: fact.Values{fact.Region: e.Env("FLY_REGION"), fact.InstanceID: e.Env("FLY_MACHINE_ID")}}}
		},
	}
}
