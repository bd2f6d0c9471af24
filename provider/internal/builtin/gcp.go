package builtin

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://cloud.google.com/compute/docs/metadata/predefined-metadata-keys

const gceHostVariable = "GCE_METADATA_HOST"

var (
	serverlessRegion = fact.NewPattern(`^(?:projects/[^/]+/regions/)?([a-z][a-z-]*\d+)$`)
	fillerZone       = fact.NewPattern(`\d-\d+$`)
	yandexID         = fact.NewPattern(`^[a-z][a-z0-9]{19}$`)
	gceMachineType   = fact.NewPattern(`^(?:projects/[^/]+/(?:zones/[^/]+/)?machineTypes/)?([a-z0-9-]+)$`)
	gceImage         = fact.NewPattern(`^projects/[^/\s]+/\S+$`)
	generatedProject = fact.NewPattern(`^[a-z][0-9a-f]{15,}p?$`)
	gceZone          = fact.NewPattern(`^(?:projects/[^/]+/zones/)?([a-z][a-z0-9-]*\d-[a-z0-9]+)$`)
	gcpProject       = fact.NewPattern(`^[a-z0-9][a-z0-9.:-]*$`) // sovereign and domain-scoped projects have a colon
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
		IPv6:       "fd20:ce::254",
		Normalize:  normalizeGCP,
		NodeMarker: platform.LabelIs("juju.io/cloud", "gce"),
		Notices:    gcpNotices(),
		MayAsk:     platform.Any(platform.Variable(gceHostVariable), googleServerlessVariables),
		UnreachableHint: func(e *platform.Evidence) string {
			if e.Provider != "gke" || !e.InPod {
				return ""
			}
			return "Under Workload Identity the server takes a few seconds to accept a new pod. If this lasts, " +
				"let the pod's " +
				"NetworkPolicy allow 169.254.169.252:988, or 169.254.169.254:80 on Dataplane V2."
		},
		NodeValues: gcpNodeValues,
		Has:        []fact.Field{fact.ImageID},
	}
}

// gceKeys returns a reader of the metadata server's keys.
func gceKeys(ctx context.Context, e *platform.Evidence, client fetch.Doer) *fetch.KeyReader {
	return fetch.NewKeyReader(func(key string) (string, error) { return gceGet(ctx, e, client, key) })
}

func gceGet(ctx context.Context, e *platform.Evidence, client fetch.Doer, key string) (string, error) {
	base := fetch.LinkLocal
	if host := e.Env(gceHostVariable); host != "" {
		base = "http://" + strings.TrimPrefix(host, "http://")
	}
	reply, err := fetch.Send(ctx, client,
		fetch.Request{URL: base + "/computeMetadata/v1/" + key, Header: http.Header{"Metadata-Flavor": {"Google"}}})
	if err == nil && reply.Header.Get("Metadata-Flavor") != "Google" {
		return "", fetch.WrongShape(key)
	}
	return reply.Text(), err
}

func askGCP(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	r := gceKeys(ctx, e, session)
	if googleServerlessVariables.In(e) && !appEngineFlexible(e) {
		if region := r.Want("instance/region", serverlessRegion); region != "" {
			return readServerless(e, r, region), r.Err()
		}
	}
	zone := r.Need("instance/zone", gceZone)
	// Cloud Run gives its region and -1 as the zone.
	switch {
	case zone == "":
		return wrongShape(r.Err())
	case fillerZone.Matches(zone):
		return readServerless(e, r, platform.WithoutLastPart(zone)), r.Err()
	}
	id := r.Want("instance/id", word)
	// Yandex Cloud imitates this service. Only Compute Engine's IDs are numbers.
	if yandexID.Matches(id) {
		return wrongShape(nil)
	}
	answer := platform.Answer{Values: fact.Values{
		fact.Region:     platform.WithoutLastPart(zone),
		fact.Zone:       zone,
		fact.InstanceID: digits.Find(id),
		fact.AccountID:  r.Want("project/project-id", gcpProject),
		fact.Cluster:    r.Want("instance/attributes/cluster-name", nil),
	}}
	// kOps sets cluster-name too, but not this. kube-up sets both.
	if r.Want("instance/attributes/cluster-location", nil) != "" {
		answer.Proves = "gke"
	}
	// Workload Identity's server has none of these.
	answer.Values[fact.InstanceType] = r.Want("instance/machine-type", gceMachineType)
	answer.Values[fact.ImageID] = r.Want("instance/image", gceImage)
	answer.Values[fact.CapacityType] = capacityIfPreemptible(r.Want("instance/scheduling/preemptible", nil))
	return answer, r.Err()
}

func gcpNodeValues(_ platform.Node, values fact.Values) fact.Values {
	return values.Or(fact.Values{fact.Region: platform.WithoutLastPart(gceZone.Find(values[fact.Zone]))})
}

func normalizeGCP(e *platform.Evidence, values *fact.Values) {
	if e.Provider != "gke" { // there, the user has chosen any name
		values[fact.Cluster] = platform.WithoutStockName(values[fact.Cluster])
	}
	// Vertex AI and other managed services run in a tenant project, which is Google's own.
	if name, found := strings.CutSuffix(values[fact.AccountID], "-tp"); found {
		if generatedProject.Matches(name) || e.Env("CLOUD_ML_JOB_ID", "CLOUD_ML_PROJECT_ID") != "" {
			values[fact.AccountID] = ""
		}
	}
}

// The location is a region, or for a zonal cluster a zone, which need not be the node's.
var gkeIssuer = fact.NewPattern(
	`^https://container\.googleapis\.com/v1/projects/(?P<account_id>[^/]+)/(?:locations|zones)/` +
		`(?P<region>[a-z]+(?:-[a-z]+)+\d+)(?:-[a-z0-9]+)?/clusters/(?P<cluster>[^/]+)$`)

var noOtherIssuer = platform.When(fact.Token, "no token says otherwise", func(e *platform.Evidence) bool {
	return !strings.Contains(e.Token.Issuer, "kubernetes.default.svc") // the default issuer, which GKE never has
})

func gke() platform.Distribution {
	return platform.Distribution{
		Name: "gke", Cloud: "gcp", Managed: true,
		Marker: platform.Any(platform.Issuer(gkeIssuer, "GKE"),
			platform.Both(platform.WeakProof("gke", "the instance has the attribute cluster-location"), noOtherIssuer)),
		PoolLabels: []string{"cloud.google.com/gke-nodepool"}, PoolLabelIsWeakSign: true,
		OwnKubelet: platform.Kubelet("-gke."),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			return []platform.Candidate{{Source: fact.Token, Values: gkeIssuer.Extract(e.Token.Issuer)}}
		},
	}
}
