package cloud

import (
	"context"
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// OpenStack returns OpenStack, under any of its brands.
func OpenStack() Cloud {
	marks := []evidence.Marker{evidence.DMI("product_name", "OpenStack Nova"), evidence.DMI("product_name", "OpenStack Compute")}
	for _, tag := range []string{"OpenStack Nova", "OpenStack Compute", "OpenTelekomCloud", "SAP CCloud VM", "HUAWEICLOUD", "Samsung Cloud Platform"} {
		marks = append(marks, evidence.DMI("chassis_asset_tag", tag))
	}
	return Cloud{
		Name:       "openstack",
		Firmware:   evidence.Any(marks...),
		ProviderID: regexp.MustCompile(`^openstack://(?:(?P<region>[^/]*)/(?P<instance_id>[^/]+)$)?`),
		Ask:        askOpenStack,
		Unblock:    "OpenStack's metadata service is optional. If this cloud has none, set --metadata.probe=never.",
	}
}

// A flavor's name is free text, so this only keeps out a page or a document.
var flavor = regexp.MustCompile(`^[^<{\[][^\n]*$`)

func askOpenStack(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		UUID    string
		Zone    string `json:"availability_zone"`
		Project string `json:"project_id"`
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/openstack/latest/meta_data.json"})
	if err != nil || doc.UUID == "" {
		return foreign(err)
	}
	// Only the imitation of EC2 has the flavor.
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/latest/meta-data/", nil)
	values := fact.Values{
		fact.Zone: doc.Zone, fact.InstanceType: r.Want("instance-type", flavor), fact.AccountID: doc.Project, fact.InstanceID: doc.UUID,
	}
	return evidence.Answer{Values: values}, r.Err()
}
