package builtin

import (
	"context"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.digitalocean.com/reference/api/metadata/

// Other tags, such as k8s:worker, share the prefix.
var doksTag = fact.NewPattern(`^k8s:(?P<cluster>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

func digitalOcean() platform.Cloud {
	return platform.Cloud{
		Name:       "digitalocean",
		Firmware:   platform.DMI(platform.SysVendor, "DigitalOcean"),
		ProviderID: fact.NewPattern(`^digitalocean://(?P<instance_id>\d*)`),
		Normalize:  lowerCaseRegion,
		Ask:        askDigitalOcean,
	}
}

func askDigitalOcean(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID     fetch.ID `json:"droplet_id"`
		Region string
		Tags   []string
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/metadata/v1.json"})
	if err != nil || !digits.Matches(string(doc.ID)) {
		return wrongShape(err)
	}
	values := fact.Values{fact.Region: doc.Region, fact.InstanceID: string(doc.ID)}
	if tags := slices.DeleteFunc(doc.Tags, func(tag string) bool { return !doksTag.Matches(tag) }); len(tags) == 1 {
		values = values.Or(doksTag.Extract(tags[0]))
	}
	return platform.Answer{Values: values}, nil
}
