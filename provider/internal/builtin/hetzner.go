package builtin

import (
	"cmp"
	"context"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.hetzner.cloud/reference/cloud#server-metadata

func hetzner() platform.Cloud {
	return platform.Cloud{
		Name:       "hetzner",
		Firmware:   platform.DMI(platform.SysVendor, "Hetzner"),
		ProviderID: fact.NewPattern(`^(?:hcloud|hrobot)://(?:bm-)?(?P<instance_id>\d*)`),
		Ask:        askHetzner,
		// Dedicated servers have no metadata service.
		NoService: dedicatedNode.Marker, NodeKinds: []platform.NodeKind{dedicatedNode},
		// They have Hetzner's firmware too, and only a cloud server's product is vServer.
		MayLackService: platform.Both(platform.DMI(platform.SysVendor, "Hetzner"),
			platform.Not(platform.DMI(platform.ProductName, "vServer"), "it is no vServer")),
		Normalize: func(_ *platform.Evidence, values *fact.Values) {
			// The metadata's key "region" is the network zone, eu-central. Kubernetes's
			// region is the location, fsn1, which starts the zone's name.
			location, _, _ := strings.Cut(hetznerDatacenter.Find(values[fact.Zone]), "-")
			values[fact.Region] = cmp.Or(values[fact.Region], location)
		},
	}
}

var dedicatedNode = platform.NodeKind{
	Name: "dedicated", Sign: platform.Any(platform.ProviderID("hrobot://"), platform.ProviderID("hcloud://bm-")),
}

var hetznerDatacenter = fact.NewPattern(`^[a-z]+\d*(?:-[a-z0-9]+)?$`)

func askHetzner(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	// Not the whole document, which holds user data and keys.
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/hetzner/v1/metadata/", nil)
	id, zone := r.Need("instance-id", digits), r.Want("availability-zone", hetznerDatacenter)
	return platform.Answer{Values: fact.Values{fact.Zone: zone, fact.InstanceID: id}}, r.Err()
}
