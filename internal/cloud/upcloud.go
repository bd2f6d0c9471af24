package cloud

import (
	"context"
	"regexp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// UpCloud returns UpCloud.
func UpCloud() Cloud {
	return Cloud{
		Name:       "upcloud",
		Firmware:   evidence.DMI("sys_vendor", "UpCloud"),
		ProviderID: regexp.MustCompile(`^upcloud://+(?P<instance_id>[^/]*)`),
		Ask:        askUpCloud,
	}
}

func askUpCloud(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		Cloud  string `json:"cloud_name"`
		ID     string `json:"instance_id"`
		Region string
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/metadata/v1.json"}) // DigitalOcean's path too
	if err != nil || doc.Cloud != "upcloud" {
		return foreign(err)
	}
	return evidence.Answer{Values: fact.Values{fact.Region: doc.Region, fact.InstanceID: doc.ID}}, nil
}
