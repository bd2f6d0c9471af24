package cloud

import (
	"context"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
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

func askVultr(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID     string `json:"instance-v2-id"`
		Region struct{ RegionCode string }
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/v1.json"})
	if err != nil || doc.Region.RegionCode == "" {
		return foreign(err)
	}
	// The service says EWR where the API, and so the Node, says ewr.
	return evidence.Answer{Values: fact.Values{fact.Region: strings.ToLower(doc.Region.RegionCode), fact.InstanceID: doc.ID}}, nil
}
