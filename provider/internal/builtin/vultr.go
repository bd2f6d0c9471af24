package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://www.vultr.com/metadata/

func vultr() platform.Cloud {
	return platform.Cloud{
		Name:       "vultr",
		Firmware:   platform.DMI(platform.SysVendor, "Vultr"),
		ProviderID: fact.NewPattern(`^vultr://(?P<instance_id>[^/]*)`),
		// The service says EWR where the API, and so the Node, says ewr.
		Normalize: lowerCaseRegion,
		Ask:       askVultr,
	}
}

func askVultr(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID     string `json:"instance-v2-id"`
		Region struct{ RegionCode string }
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/v1.json"})
	if err != nil || doc.Region.RegionCode == "" && doc.ID == "" {
		return wrongShape(err)
	}
	return platform.Answer{Values: fact.Values{fact.Region: doc.Region.RegionCode, fact.InstanceID: doc.ID}}, nil
}
