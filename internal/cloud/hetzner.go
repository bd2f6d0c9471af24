package cloud

import (
	"context"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Hetzner returns Hetzner.
func Hetzner() Cloud {
	return Cloud{
		Name:       "hetzner",
		Firmware:   evidence.DMI("sys_vendor", "Hetzner"),
		ProviderID: regexp.MustCompile(`^(?:hcloud|hrobot)://(?:bm-)?(?P<instance_id>\d*)`),
		Ask:        askHetzner,
		// Dedicated servers have no metadata service.
		NoService: evidence.Any(evidence.ProviderID("hrobot://"), evidence.ProviderID("hcloud://bm-")),
	}
}

var hetznerDatacenter = regexp.MustCompile(`^[a-z]+\d*(?:-[a-z0-9]+)?$`)

func askHetzner(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	// Not the whole document, which holds user data and keys.
	r := fetch.KeysUnder(ctx, session, fetch.LinkLocal+"/hetzner/v1/metadata/", nil)
	id, zone := r.Need("instance-id", digits), r.Want("availability-zone", hetznerDatacenter)
	// The key "region" is the network zone, eu-central. Kubernetes's region is the location, fsn1.
	location, _, _ := strings.Cut(zone, "-")
	return evidence.Answer{Values: fact.Values{fact.Region: location, fact.Zone: zone, fact.InstanceID: id}}, r.Err()
}
