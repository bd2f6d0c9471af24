package fake

import (
	"maps"
	"net/http"
)

// GCE returns a plain Compute Engine machine with these instance attributes.
func GCE(zone string, attributes Files) Machine {
	files := attributes.Under("instance/attributes/")
	maps.Copy(files, Files{
		"project/project-id": "acme-prod", "instance/id": "4520031799277581759", "instance/zone": "projects/73519/zones/" + zone,
		"instance/machine-type": "projects/73519/machineTypes/n2-standard-4", "instance/scheduling/preemptible": "FALSE",
		"instance/image": "projects/debian-cloud/global/images/debian-13-v20260101",
	})
	return Machine{Name: "worker-7", DMI: Files{"sys_vendor": "Google", "product_name": "Google Compute Engine"}, Metadata: googleServer(files)}
}

func googleServer(files Files) http.Handler {
	return withHeader("Metadata-Flavor", "Google", Require("Metadata-Flavor", "Google", http.StatusForbidden, files.Under("/computeMetadata/v1/")))
}

// GKE returns a spot node under Workload Identity, whose metadata server lacks
// the machine's type and image. The cluster's location is a region or a zone.
func GKE(location, zone string) Machine {
	m := GCE(zone, Files{"cluster-name": "checkout", "cluster-location": location})
	m.Metadata = Except("/computeMetadata/v1/instance/machine-type", Files{}, Except("/computeMetadata/v1/instance/scheduling", Files{}, m.Metadata))
	m.Metadata = Except("/computeMetadata/v1/instance/image", Files{}, m.Metadata)
	m.Name = "gke-checkout-batch-5f1c-x2lq"
	m.Issuer = "https://container.googleapis.com/v1/projects/acme-prod/locations/" + location + "/clusters/checkout"
	m.Node = &Node{
		ProviderID: "gce://acme-prod/" + zone + "/" + m.Name,
		Labels:     Labels{"cloud.google.com/gke-nodepool": "batch", "cloud.google.com/gke-spot": "true"}.Placed("", zone, "n2-standard-4"),
	}
	return m
}
