package cloud

import (
	"context"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metadata"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/upstream"
)

// Vultr returns Vultr.
func Vultr() Cloud {
	return Cloud{
		Name:       "vultr",
		Firmware:   evidence.DMI("sys_vendor", "Vultr"),
		ProviderID: regexp.MustCompile(`^vultr://(?P<instance_id>[^/]*)`),
		Ask:        askVultr,
	}
}

func askVultr(ctx context.Context, _ *evidence.Evidence, session *metadata.Session) (evidence.Answer, error) {
	doc, err := upstream.FetchJSON[struct {
		ID     string `json:"instance-v2-id"`
		Region struct{ RegionCode string }
	}](ctx, session, upstream.Request{URL: metadata.LinkLocal + "/v1.json"})
	if err != nil || doc.Region.RegionCode == "" {
		return foreign(err)
	}
	// The service says EWR where the API, and so the Node, says ewr.
	return evidence.Answer{Values: fact.Values{fact.Region: strings.ToLower(doc.Region.RegionCode), fact.InstanceID: doc.ID}}, nil
}
