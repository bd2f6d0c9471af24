package builtin_test

import (
	"net/http"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func TestGKEServerStartsLate(t *testing.T) {
	n := harness.New(t, fake.GKE("us-central1-a", "us-central1-f"))
	n.Break(fake.MetadataService, fake.Reply(http.StatusServiceUnavailable, ""))
	n.Start().Wait()
	r := n.Exporter.Report()
	harness.WantPlace(t, r, "gke", "gcp")
	harness.WantField(t, r, fact.Cluster, "checkout", fact.Token)
	harness.WantField(t, r, fact.Zone, "us-central1-f", fact.Node) // not the control plane's

	n.Break(fake.MetadataService, nil)
	n.Await(`field="cluster",source="metadata"`)
}

func TestGCPZoneForms(t *testing.T) {
	for zone, region := range map[string]string{
		"europe-west4-a": "europe-west4", "us-central1-ai1a": "us-central1", "u-germany-northeast1-a": "u-germany-northeast1",
		"northamerica-northeast2-c": "northamerica-northeast2",
	} {
		harness.WantField(t, harness.New(t, fake.GCE(zone, nil)).Detect(), fact.Region, region, fact.Metadata)
	}
}
