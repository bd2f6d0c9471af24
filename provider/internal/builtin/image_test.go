package builtin_test

import (
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

// The golden scrapes have the usual reply of each cloud.
func TestImageAndFaultDomain(t *testing.T) {
	const (
		gallery = "/subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/galleries/shop/images/web/versions/1.2.0"
		ubuntu  = `"publisher":"Canonical","offer":"ubuntu","sku":"server"`
	)
	azure := func(keys string) fake.Machine {
		m := fake.VM().Machine()
		m.Metadata = fake.Files{"/metadata/instance/compute": `{"location":"westeurope","vmId":"1",` + keys + `}`}
		return m
	}
	reference := func(keys string) string { return `"storageProfile":{"imageReference":{` + keys + `}}` }
	nodeOnly := func(cloud string, labels fake.Labels) fake.Machine {
		m := fake.Clouds()[cloud].Joined(fake.Node{Labels: labels}, nil)
		m.Args = []string{"--metadata.probe=never"}
		return m
	}
	for name, c := range map[string]struct {
		machine            fake.Machine
		image, faultDomain string
	}{
		"a gallery image":            {azure(`"platformFaultDomain":"0",` + reference(`"id":"`+gallery+`"`)), gallery, "0"},
		"latest, with the exact one": {azure(`"version":"24.04.1",` + reference(ubuntu+`,"version":"latest"`)), "Canonical:ubuntu:server:24.04.1", ""},
		"latest alone":               {azure(reference(ubuntu + `,"version":"latest"`)), "", ""},
		"made from a disk":           {azure(`"platformFaultDomain":2,"publisher":"","version":""`), "", "2"},
		"an ID too long for a label": {azure(reference(`"id":"` + gallery + strings.Repeat("x", 200) + `"`)), "", ""},
		"AKS's labels": {
			nodeOnly("azure", fake.Labels{"kubernetes.azure.com/node-image-version": "AKSUbuntu-2204-202601.09.0"}.Placed("westus", "1", "")),
			"AKSUbuntu-2204-202601.09.0", "1",
		},
		"EKS's label": {nodeOnly("aws", fake.Labels{"eks.amazonaws.com/nodegroup-image": "ami-07"}), "ami-07", ""},
		"OKE's label": {nodeOnly("oracle", fake.Labels{"oci.oraclecloud.com/fault-domain": "FAULT-DOMAIN-3"}), "", "FAULT-DOMAIN-3"},
	} {
		t.Run(name, func(t *testing.T) {
			r := harness.New(t, c.machine).Detect("--no-cloud-api")
			if image, domain := r.Fields[fact.ImageID].Value, r.Fields[fact.FaultDomain].Value; image != c.image || domain != c.faultDomain {
				t.Errorf("got the image %q and the fault domain %q, want %q and %q", image, domain, c.image, c.faultDomain)
			}
			if a := harness.Attempt(r, fact.Metadata); a.Outcome == fact.Failed {
				t.Errorf("the metadata service counts as failed: %+v", a)
			}
		})
	}
}
