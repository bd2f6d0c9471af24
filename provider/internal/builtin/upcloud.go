package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://developers.upcloud.com/1.3/8-servers/#metadata-service

func upCloud() platform.Cloud {
	return platform.Cloud{
		Name:       "upcloud",
		Firmware:   platform.DMI(platform.SysVendor, "UpCloud"),
		ProviderID: fact.NewPattern(`^upcloud://+(?P<instance_id>[^/]*)`),
		NodeMarker: platform.Any(platform.Label("infrastructure.cluster.x-k8s.io/upcloud-vm-uuid"),
			platform.Annotation("infrastructure.cluster.x-k8s.io/upcloud-vm-uuid")),
		Ask: askUpCloud,
	}
}

func askUpCloud(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		Cloud  string `json:"cloud_name"`
		ID     string `json:"instance_id"`
		Region string
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/metadata/v1.json"}) // DigitalOcean's path too
	if err != nil || doc.Cloud != "upcloud" {
		return wrongShape(err)
	}
	return platform.Answer{Values: fact.Values{fact.Region: doc.Region, fact.InstanceID: doc.ID}}, nil
}
