package builtin

import (
	"context"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func hetzner() platform.Cloud {
	return platform.Cloud{
		Name:       "hetzner",
		Firmware:   platform.DMI(platform.SysVendor, "Hetzner"),
		ProviderID: fact.NewPattern(`^(?:hcloud|hrobot)://(?:bm-)?(?P<instance_id>\d*)`),
		Ask:        askHetzner,
		// Dedicated servers have no metadata service.
		NoService: platform.Any(platform.ProviderID("hrobot://"), platform.ProviderID("hcloud://bm-")),
	}
}

var hetznerDatacenter = fact.NewPattern(`^[a-z]+\d*(?:-[a-z0-9]+)?$`)

func askHetzner(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	// Not the whole document, which holds user data and keys.
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/hetzner/v1/metadata/", nil)
	id, zone := r.Need("instance-id", digits), r.Want("availability-zone", hetznerDatacenter)
	// The key "region" is the network zone, eu-central. Kubernetes's region is the location, fsn1.
	location, _, _ := strings.Cut(zone, "-")
	return platform.Answer{Values: fact.Values{fact.Region: location, fact.Zone: zone, fact.InstanceID: id}}, r.Err()
}
