package builtin

import (
	"cmp"
	"context"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://github.com/scaleway/scaleway-sdk-go/blob/master/api/instance/v1/instance_metadata_sdk.go

func scaleway() platform.Cloud {
	return platform.Cloud{
		Name:     "scaleway",
		Firmware: platform.DMI(platform.SysVendor, "Scaleway"),
		ProviderID: fact.NewPattern(
			`^scaleway://(?:[a-z]+/(?P<zone>(?P<region>[a-z]+-[a-z]+)-\d+)/(?P<instance_id>[^/]+)$)?`),
		Ask:  askScaleway,
		IPv6: "fd00:42::42",
		Has:  []fact.Field{fact.ImageID},
		Normalize: func(_ *platform.Evidence, values *fact.Values) {
			values[fact.Zone] = scalewayZone(values[fact.Zone])
			values[fact.Region] = cmp.Or(platform.WithoutLastPart(values[fact.Zone]), values[fact.Region])
		},
	}
}

// scalewayZone turns an old name, such as par1, into today's.
func scalewayZone(zone string) string {
	for city, region := range map[string]string{"par": "fr-par-", "ams": "nl-ams-", "waw": "pl-waw-"} {
		if number, ok := strings.CutPrefix(zone, city); ok && digits.Matches(number) {
			return region + number
		}
	}
	return dashedName.Find(zone)
}

func askScaleway(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, Zone, Project string
		Type              string `json:"commercial_type"`
		Image             struct{ ID string }
		Location          struct {
			Zone string `json:"zone_id"`
		}
	}](ctx, session, fetch.Request{URL: "http://169.254.42.42/conf?format=json"})
	zone := cmp.Or(doc.Zone, doc.Location.Zone)
	if err != nil || doc.ID == "" || zone == "" && doc.Type == "" {
		return wrongShape(err)
	}
	return platform.Answer{Values: fact.Values{
		fact.Zone:         zone,
		fact.InstanceType: doc.Type,
		fact.AccountID:    doc.Project,
		fact.InstanceID:   doc.ID,
		fact.ImageID:      doc.Image.ID,
	}}, nil
}
