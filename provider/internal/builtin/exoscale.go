package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://community.exoscale.com/product/compute/instances/

var exoscaleZone = fact.NewPattern(`^(?i)[a-z]{2}-[a-z]+-\d+$`)

func exoscale() platform.Cloud {
	return platform.Cloud{
		Name:       "exoscale",
		Firmware:   platform.DMI(platform.ProductName, "Exoscale"),
		ProviderID: fact.NewPattern(`^exoscale://(?P<instance_id>[^/]*)`),
		// Its cloud controller also names the nodes that are declared to be elsewhere.
		RuledOut:  platform.ProviderID("exoscale://external-"),
		Ask:       askExoscale,
		Normalize: lowerCaseRegion,
	}
}

func askExoscale(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/1.0/meta-data/", nil)
	// Exoscale's cloud controller puts the zone, such as ch-gva-2, in the region label.
	// The key service-offering is not read, because it is not spelled as the Node's type is.
	values := fact.Values{
		fact.Region:     r.Need("availability-zone", exoscaleZone),
		fact.InstanceID: r.Want("instance-id", word),
	}
	return platform.Answer{Values: values}, r.Err()
}
