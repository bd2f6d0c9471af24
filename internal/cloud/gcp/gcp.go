// Package gcp recognises Google Compute Engine and reads its metadata server.
package gcp

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const hostVariable = "GCE_METADATA_HOST"

var (
	zonePath    = regexp.MustCompile(`^(?:projects/[^/]+/zones/)?([a-z][a-z0-9-]*\d-[a-z0-9]+)$`)
	machineType = regexp.MustCompile(`^(?:projects/[^/]+/(?:zones/[^/]+/)?machineTypes/)?([a-z0-9-]+)$`)
	projectID   = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]*$`) // sovereign and domain-scoped projects have a colon
	number      = regexp.MustCompile(`^\d+$`)
)

// Cloud returns Google Cloud.
func Cloud() cloud.Cloud {
	return cloud.Cloud{
		Name: "gcp",
		// Not sys_vendor, which is Google on a Chromebook too.
		Firmware: evidence.DMIMatches("product_name", "Google Compute Engine", func(name string) bool {
			return name == "Google Compute Engine" || name == "Google"
		}),
		ProviderID: regexp.MustCompile(`^gce://(?:(?P<account_id>[^/]+)/(?P<zone>[^/]+)/[^/]+$)?`),
		Ask:        ask,
		Variable:   hostVariable,
		Unblock: "Under Workload Identity the server takes a few seconds to accept a new pod. If this lasts, let the pod's " +
			"NetworkPolicy allow 169.254.169.252:988, or 169.254.169.254:80 on Dataplane V2.",
		Node: nodeValues,
	}
}

func ask(ctx context.Context, e *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	base := fetch.LinkLocal
	if host := e.Getenv(hostVariable); host != "" {
		base = "http://" + strings.TrimPrefix(host, "http://")
	}
	r := fetch.NewKeyReader(func(key string) (string, error) {
		reply, err := fetch.Send(ctx, session, fetch.Request{
			URL: base + "/computeMetadata/v1/" + key, Header: http.Header{"Metadata-Flavor": {"Google"}},
		})
		if err == nil && reply.Header.Get("Metadata-Flavor") != "Google" {
			return "", fetch.WrongShape(key)
		}
		return reply.Text(), err
	})

	zone := r.Need("instance/zone", zonePath)
	answer := evidence.Answer{Values: fact.Values{
		fact.Region:    cloud.WithoutLastPart(zone),
		fact.Zone:      zone,
		fact.AccountID: r.Want("project/project-id", projectID),
		fact.Cluster:   r.Want("instance/attributes/cluster-name", nil),
	}}
	// kOps sets cluster-name too, but only GKE sets this.
	if r.Want("instance/attributes/cluster-location", nil) != "" {
		answer.Proves = "gke"
	}
	answer.Values[fact.InstanceID] = r.Want("instance/id", number)
	// Workload Identity's server has neither of these.
	answer.Values[fact.InstanceType] = r.Want("instance/machine-type", machineType)
	switch r.Want("instance/scheduling/preemptible", nil) {
	case "TRUE":
		answer.Values[fact.CapacityType] = fact.Spot
	case "FALSE":
		answer.Values[fact.CapacityType] = fact.OnDemand
	}
	return answer, r.Err()
}

func nodeValues(node evidence.Node, values fact.Values) fact.Values {
	capacity := evidence.CapacityType(node.Label("cloud.google.com/gke-provisioning"))
	if node.Label("cloud.google.com/gke-spot") == "true" || node.Label("cloud.google.com/gke-preemptible") == "true" {
		capacity = fact.Spot
	}
	return values.Or(fact.Values{
		fact.Region:       cloud.WithoutLastPart(zonePath.FindString(values[fact.Zone])),
		fact.CapacityType: capacity,
	})
}
