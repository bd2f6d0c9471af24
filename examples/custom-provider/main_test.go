package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func TestRackComesBeforeTheBuiltIns(t *testing.T) {
	fake.Isolate()
	w := fake.StartFor(t, fake.GCE("europe-west4-a", nil))
	for site, want := range map[string]string{"lisbon": `provider="rack"`, "": `provider="gcp"`} {
		t.Setenv("RACK_SITE", site)
		registry, err := newRegistry(auto.WithMetadataEndpoint("http://"+w.PlainAddress), auto.WithDialer(w.Dial),
			auto.WithSysfs(w.Path("sys")), auto.WithServiceAccount(w.Dir))
		if err != nil {
			t.Fatal(err)
		}
		if err := testutil.GatherAndCompare(registry, strings.NewReader(fmt.Sprintf(`
# HELP cloud_provider_detections_total Detections that have ended.
# TYPE cloud_provider_detections_total counter
cloud_provider_detections_total{%[1]s,success="false"} 0
cloud_provider_detections_total{%[1]s,success="true"} 1
`, want)), "cloud_provider_detections_total"); err != nil {
			t.Error(err)
		}
	}
}
