package app_test

import (
	"net/http"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
)

func TestGKEServerStartsLate(t *testing.T) {
	n := newNode(t, fake.GKE("us-central1-a", "us-central1-f"))
	n.Break(fake.MetadataService, fake.Reply(http.StatusServiceUnavailable, ""))
	n.start().e.Wait(t.Context())
	r := n.e.Report()
	wantPlace(t, r, "gke", "gcp")
	wantField(t, r, fact.Cluster, "checkout", fact.Token)
	wantField(t, r, fact.Zone, "us-central1-f", fact.Node) // not the control plane's

	n.Break(fake.MetadataService, nil)
	n.await(`field="cluster",source="metadata"`)
}

func TestGCPZoneForms(t *testing.T) {
	for zone, region := range map[string]string{
		"europe-west4-a": "europe-west4", "us-central1-ai1a": "us-central1", "u-germany-northeast1-a": "u-germany-northeast1",
		"northamerica-northeast2-c": "northamerica-northeast2",
	} {
		wantField(t, newNode(t, fake.GCE(zone, nil)).detect(), fact.Region, region, fact.Metadata)
	}
}
