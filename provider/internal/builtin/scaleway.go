package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func scaleway() platform.Cloud {
	return platform.Cloud{
		Name:       "scaleway",
		Firmware:   platform.DMI(platform.SysVendor, "Scaleway"),
		ProviderID: fact.NewPattern(`^scaleway://(?:[a-z]+/(?P<zone>(?P<region>[a-z]+-[a-z]+)-\d+)/(?P<instance_id>[^/]+)$)?`),
		Ask:        askScaleway,
	}
}

func askScaleway(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, Zone, Project string
		Type              string `json:"commercial_type"`
	}](ctx, session, fetch.Request{URL: "http://169.254.42.42/conf?format=json"})
	if err != nil || doc.Type == "" || !dashedName.Matches(doc.Zone) {
		return wrongShape(err)
	}
	return platform.Answer{Values: fact.Values{
		fact.Region: platform.WithoutLastPart(doc.Zone), fact.Zone: doc.Zone, fact.InstanceType: doc.Type, fact.AccountID: doc.Project, fact.InstanceID: doc.ID,
	}}, nil
}

func kapsule() platform.Distribution {
	return platform.Distribution{
		Name: "kapsule", Cloud: "scaleway", Managed: true,
		Marker: platform.Label("k8s.scaleway.com/kapsule"),
	}
}
