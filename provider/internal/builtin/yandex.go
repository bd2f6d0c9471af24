package builtin

import (
	"context"
	"net/http"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://yandex.cloud/en/docs/compute/concepts/vm-metadata

var yandexZone = fact.NewPattern(`^(?:projects/[^/]+/zones/)?([a-z][a-z-]*\d-[a-z])$`)

func yandex() platform.Cloud {
	return platform.Cloud{
		Name:       "yandex",
		Firmware:   platform.DMI(platform.SysVendor, "Yandex"),
		ProviderID: fact.NewPattern(`^yandex://(?P<instance_id>[^/]+$)?`),
		Ask:        askYandex, AskOnlyIfNamed: true,
		NodeValues: func(_ platform.Node, values fact.Values) fact.Values {
			return values.Or(fact.Values{fact.Region: platform.WithoutLastPart(values[fact.Zone])})
		},
	}
}

// askYandex reads a service that imitates Compute Engine's.
func askYandex(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/computeMetadata/v1/instance/",
		http.Header{"Metadata-Flavor": {"Google"}})
	zone := r.Need("zone", yandexZone)
	values := fact.Values{
		fact.Region:     platform.WithoutLastPart(zone),
		fact.Zone:       zone,
		fact.InstanceID: r.Want("id", word),
	}
	return platform.Answer{Values: values, Tags: listedTags(r, "vendor/labels/", e.AllowedTags)}, r.Err()
}
