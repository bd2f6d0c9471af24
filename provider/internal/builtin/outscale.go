package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.outscale.com/en/userguide/Accessing-the-Metadata-and-User-Data-of-a-VM.html

var outscaleID = fact.NewPattern(`^(?:aws|osc)://.*/(?P<instance_id>i-[0-9a-f]+)$`)

func outscale() platform.Cloud {
	return platform.Cloud{
		Name:       "outscale",
		Firmware:   platform.DMI(platform.SysVendor, "3DS Outscale"),
		NodeMarker: aws.Outscale,
		Ask:        askOutscale, AskOnlyIfNamed: true,
		NodeValues: func(node platform.Node, values fact.Values) fact.Values {
			values = values.Or(outscaleID.Extract(node.ProviderID))
			return values.Or(outscaleZone.Extract(values[fact.Zone]))
		},
	}
}

var outscaleZone = fact.NewPattern(`^(?P<zone>(?P<region>[a-z]+(?:-[a-z]+)+-\d+)[a-z])$`)

// askOutscale reads a service that imitates EC2's, without tokens.
func askOutscale(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/latest/meta-data/", nil)
	values := outscaleZone.Extract(r.Need("placement/availability-zone", word))
	if values[fact.Zone] == "" {
		return wrongShape(r.Err())
	}
	values[fact.InstanceType], values[fact.InstanceID] = r.Want("instance-type", word), r.Want("instance-id", word)
	return platform.Answer{Values: values, Tags: listedTags(r, "tags/", e.AllowedTags)}, r.Err()
}
