package builtin

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// openStack returns OpenStack, under any of its brands.
func openStack() platform.Cloud {
	marks := []platform.Marker{platform.DMI(platform.ProductName, "OpenStack Nova"), platform.DMI(platform.ProductName, "OpenStack Compute")}
	for _, tag := range []string{"OpenStack Nova", "OpenStack Compute", "OpenTelekomCloud", "SAP CCloud VM", "HUAWEICLOUD", "Samsung Cloud Platform"} {
		marks = append(marks, platform.DMI(platform.ChassisAssetTag, tag))
	}
	return platform.Cloud{
		Name:            "openstack",
		Firmware:        platform.Any(marks...),
		ProviderID:      fact.NewPattern(`^openstack://(?:(?P<region>[^/]*)/(?P<instance_id>[^/]+)$)?`),
		Ask:             askOpenStack,
		UnreachableHint: "OpenStack's metadata service is optional. If this cloud has none, set --metadata.probe=never.",
	}
}

// A flavor's name is free text, so this only keeps out a page or a document.
var flavor = fact.NewPattern(`^[^<{\[][^\n]*$`)

func askOpenStack(ctx context.Context, _ *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	doc, err := fetch.JSON[struct {
		UUID    string
		Zone    string `json:"availability_zone"`
		Project string `json:"project_id"`
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/openstack/latest/meta_data.json"})
	if err != nil || doc.UUID == "" {
		return wrongShape(err)
	}
	// Only the imitation of EC2 has the flavor.
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/latest/meta-data/", nil)
	values := fact.Values{
		fact.Zone: doc.Zone, fact.InstanceType: r.Want("instance-type", flavor), fact.AccountID: doc.Project, fact.InstanceID: doc.UUID,
	}
	return platform.Answer{Values: values}, r.Err()
}
