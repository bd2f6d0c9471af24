package builtin

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const gceHostVariable = "GCE_METADATA_HOST"

var (
	gceZone        = fact.NewPattern(`^(?:projects/[^/]+/zones/)?([a-z][a-z0-9-]*\d-[a-z0-9]+)$`)
	gceMachineType = fact.NewPattern(`^(?:projects/[^/]+/(?:zones/[^/]+/)?machineTypes/)?([a-z0-9-]+)$`)
	gcpProject     = fact.NewPattern(`^[a-z0-9][a-z0-9.:-]*$`) // sovereign and domain-scoped projects have a colon
)

func gcp() platform.Cloud {
	return platform.Cloud{
		Name: "gcp",
		// Not sys_vendor, which is Google on a Chromebook too.
		Firmware: platform.DMIMatches(platform.ProductName, "Google Compute Engine", func(name string) bool {
			return name == "Google Compute Engine" || name == "Google"
		}),
		ProviderID: fact.NewPattern(`^gce://(?:(?P<account_id>[^/]+)/(?P<zone>[^/]+)/[^/]+$)?`),
		Ask:        askGCP,
		MayAsk:     platform.Variable(gceHostVariable),
		UnreachableHint: "Under Workload Identity the server takes a few seconds to accept a new pod. If this lasts, let the pod's " +
			"NetworkPolicy allow 169.254.169.252:988, or 169.254.169.254:80 on Dataplane V2.",
		NodeValues: gcpNodeValues,
	}
}

func askGCP(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	base := fetch.LinkLocal
	if host := e.Getenv(gceHostVariable); host != "" {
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

	zone := r.Need("instance/zone", gceZone)
	answer := platform.Answer{Values: fact.Values{
		fact.Region:    platform.WithoutLastPart(zone),
		fact.Zone:      zone,
		fact.AccountID: r.Want("project/project-id", gcpProject),
		fact.Cluster:   r.Want("instance/attributes/cluster-name", nil),
	}}
	// kOps sets cluster-name too, but only GKE sets this.
	if r.Want("instance/attributes/cluster-location", nil) != "" {
		answer.Proves = "gke"
	}
	answer.Values[fact.InstanceID] = r.Want("instance/id", digits)
	// Workload Identity's server has neither of these.
	answer.Values[fact.InstanceType] = r.Want("instance/machine-type", gceMachineType)
	switch r.Want("instance/scheduling/preemptible", nil) {
	case "TRUE":
		answer.Values[fact.CapacityType] = fact.Spot
	case "FALSE":
		answer.Values[fact.CapacityType] = fact.OnDemand
	}
	return answer, r.Err()
}

func gcpNodeValues(node platform.Node, values fact.Values) fact.Values {
	capacity := platform.CapacityType(node.Label("cloud.google.com/gke-provisioning"))
	if node.Label("cloud.google.com/gke-spot") == "true" || node.Label("cloud.google.com/gke-preemptible") == "true" {
		capacity = fact.Spot
	}
	return values.Or(fact.Values{
		fact.Region:       platform.WithoutLastPart(gceZone.Find(values[fact.Zone])),
		fact.CapacityType: capacity,
	})
}

// The location is a region, or for a zonal cluster a zone, which need not be the node's.
var gkeIssuer = fact.NewPattern(`^https://container\.googleapis\.com/v1/projects/(?P<account_id>[^/]+)/(?:locations|zones)/` +
	`(?P<region>[a-z]+(?:-[a-z]+)+\d+)(?:-[a-z0-9]+)?/clusters/(?P<cluster>[^/]+)$`)

func gke() platform.Distribution {
	return platform.Distribution{
		Name: "gke", Cloud: "gcp", Managed: true,
		Marker: platform.Any(platform.Issuer(gkeIssuer, "GKE"), platform.Label("cloud.google.com/gke-nodepool"),
			platform.Proof("gke", "the instance has the attribute cluster-location")),
		PoolLabels: []string{"cloud.google.com/gke-nodepool"},
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			return []platform.Candidate{{Source: fact.Token, Values: gkeIssuer.Extract(e.Token.Issuer)}}
		},
	}
}
