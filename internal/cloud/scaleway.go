package cloud

import (
	"context"
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Scaleway returns Scaleway.
func Scaleway() Cloud {
	return Cloud{
		Name:       "scaleway",
		Firmware:   evidence.DMI("sys_vendor", "Scaleway"),
		ProviderID: regexp.MustCompile(`^scaleway://(?:[a-z]+/(?P<zone>(?P<region>[a-z]+-[a-z]+)-\d+)/(?P<instance_id>[^/]+)$)?`),
		Ask:        askScaleway,
	}
}

func askScaleway(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID, Zone, Project string
		Type              string `json:"commercial_type"`
	}](ctx, session, fetch.Request{URL: "http://169.254.42.42/conf?format=json"})
	if err != nil || doc.Type == "" || !dashedName.MatchString(doc.Zone) {
		return foreign(err)
	}
	return evidence.Answer{Values: fact.Values{
		fact.Region: WithoutLastPart(doc.Zone), fact.Zone: doc.Zone, fact.InstanceType: doc.Type, fact.AccountID: doc.Project, fact.InstanceID: doc.ID,
	}}, nil
}
