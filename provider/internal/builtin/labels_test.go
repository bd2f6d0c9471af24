package builtin_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func infoLabels(r explain.Report) string {
	labels := []string{r.Provider, r.Cloud}
	for _, f := range r.Fields[:fact.NodePool+1] {
		labels = append(labels, f.Value)
	}
	return strings.Join(labels, "|")
}

func TestNoFalseLabels(t *testing.T) {
	type labels = fake.Labels
	p := fake.Platforms()
	silent := func(m fake.Machine) fake.Machine {
		m.Metadata = fake.Reply(http.StatusServiceUnavailable, "")
		return m
	}
	kubeadm := func(name string) fake.Machine {
		return p["generic"].Joined(fake.Node{}, fake.ConfigMap("kube-system", "kubeadm-config", fake.Files{"ClusterConfiguration": "a: b\nclusterName: " + name + "\n"}))
	}
	resized, capi, hyperPod, stockTag := fake.Instance().EKS(), fake.Tagged().EKS(), fake.Tagged().EKS(), fake.Tagged()
	resized.DMI["product_name"] = "m7g.4xlarge"
	capi.Node.Annotations = labels{"cluster.x-k8s.io/cluster-name": "team-object"}
	hyperPod.Node.ProviderID = "aws:///euw1-az2/sagemaker/cluster/hyperpod-k2j4-" + fake.Instance().ID
	stockTag.Tags = labels{"kubernetes.io/cluster/kubernetes": "owned"}
	filler := p["cloud-run"].With(nil)
	filler.DMI = p["gcp"].DMI

	// Each is provider|cloud|cluster|region|zone|type|account|instance|capacity|pool, where * matches any text.
	for name, c := range map[string]struct {
		machine fake.Machine
		want    string
	}{
		"k3d, renamed, on a GKE runner": {p["gke"].Named("db").Joined(fake.Node{ProviderID: "k3s://db", OSImage: "K3s v1.33.1+k3s1"}, nil), "k3d|||local||||||"},
		"Kubespray's stock name":        {kubeadm("cluster.local"), "generic|||||||||"},
		"KubeKey's stock name":          {kubeadm("kubekey"), "generic|||||||||"},
		"a chosen name":                 {kubeadm(`"Line 4" # ours`), "generic||Line 4|||||||"},
		"a stock name in a tag":         {stockTag.Machine(), "aws|aws||*"},
		"a resized instance":            {silent(resized), "eks|aws||eu-west-1|eu-west-1b|m7g.4xlarge|*"},
		"Cluster API's object on EKS":   {capi, "eks|aws|Payments|*"},
		"SageMaker's account":           {hyperPod, "eks|aws||eu-west-1|eu-west-1b|m7g.large||i-*"},
		"Cloud Run without variables":   {filler, "gcp|gcp||europe-west4|||*"},
		"Knative on GKE":                {p["gke"].With(labels{"K_CONFIGURATION": "web"}), "gke|gcp|*"},
		"a function on a laptop":        {p["generic"].With(labels{"FUNCTION_TARGET": "f", "FUNCTIONS_WORKER_RUNTIME": "node"}), "generic|||||||||"},
		"Fargate, its endpoint silent":  {silent(p["ecs-fargate"]), "ecs|aws||eu-west-1||||||"},
		"a physical Nutanix server":     {fake.Machine{DMI: fake.Files{"sys_vendor": "Nutanix", "product_name": "NX-3050"}}, "generic|||||||||"},
		"OVH's firmware is OpenStack's": {p["openstack"].Joined(*p["mks"].Node, nil), "mks|ovh||GRA11|nova|m1.small|f7ac731c|*"},
		"IBM's pool under OpenShift": {
			p["generic"].Joined(fake.Node{ProviderID: "ibm://a///c/w", Labels: labels{"node.openshift.io/os_id": "rhel", "ibm-cloud.kubernetes.io/worker-pool-name": "edge"}}, nil),
			"openshift|ibm|c|*|edge",
		},
		"eksctl's spot label": {silent(p["aws"].Joined(fake.Node{Labels: labels{"node-lifecycle": "spot"}}, nil)), "*|spot|"},
		"OKE's pool and spot": {
			p["oracle"].Joined(fake.Node{Labels: labels{"oke.oraclecloud.com/pool.name": "ops", "oci.oraclecloud.com/oke-is-preemptible": "true"}}, nil), "oke|*|spot|ops",
		},
	} {
		n := harness.New(t, c.machine)
		got := infoLabels(n.Detect(n.Trust()))
		if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(c.want), `\*`, ".*") + "$").MatchString(got) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOneSpellingFromEverySource(t *testing.T) {
	c := fake.Clouds()
	hall, oldScaleway := c["openstack"], c["scaleway"]
	hall.Metadata = fake.Files{"/openstack/latest/meta_data.json": `{"uuid":"d8e02d56","availability_zone":"Hall B (east)"}`}
	oldScaleway.Metadata = fake.Files{"/conf": `{"id":"5a33","location":{"zone_id":"par1"}}`}
	for name, node := range map[string]struct {
		machine fake.Machine
		node    fake.Node
	}{
		"aws":       {c["aws"], fake.Node{ProviderID: "aws:///eu-west-1b/i-1"}},
		"gcp":       {c["gcp"], fake.Node{ProviderID: "gce://p/europe-west4-a/n"}},
		"azure":     {c["azure"], fake.Node{Labels: fake.Labels{}.Placed("WestEurope", "WestEurope-2", "")}},
		"oracle":    {c["oracle"], fake.Node{Labels: fake.Labels{}.Placed("phx", "PHX-AD-2", "")}},
		"tencent":   {c["tencent"], fake.Node{Labels: fake.Labels{"topology.com.tencent.cloud.csi.cbs/zone": "ap-guangzhou-3"}.Placed("gz", "100003", "")}},
		"hetzner":   {c["hetzner"], fake.Node{Labels: fake.Labels{}.Placed("", "fsn1-dc14", "")}},
		"vultr":     {c["vultr"], fake.Node{Labels: fake.Labels{}.Placed("ewr", "", "")}},
		"exoscale":  {c["exoscale"], fake.Node{Labels: fake.Labels{}.Placed("ch-gva-2", "", "")}},
		"yandex":    {c["yandex"], fake.Node{Labels: fake.Labels{}.Placed("", "ru-central1-d", "")}},
		"outscale":  {c["outscale"], fake.Node{Labels: fake.Labels{}.Placed("", "cloudgouv-eu-west-1b", "")}},
		"scaleway":  {oldScaleway, fake.Node{ProviderID: "scaleway://instance/fr-par-1/5a33"}},
		"openstack": {hall, fake.Node{Labels: fake.Labels{}.Placed("", "Hall-B-east", "")}},
	} {
		place := func(r explain.Report) string { return r.Fields[fact.Region].Value + "/" + r.Fields[fact.Zone].Value }
		fromService := place(harness.New(t, node.machine).Detect())
		if fromNode := place(harness.New(t, node.machine.Joined(node.node, nil)).Detect("--metadata.probe=never")); fromNode != fromService || fromNode == "/" {
			t.Errorf("on %s the service says %s, and the Node %s", name, fromService, fromNode)
		}
	}
}

// Each key of each JSON reply gets a wrong type in turn.
func TestAnOddKeyCostsOnlyItsField(t *testing.T) {
	shape := []string{"instanceId", "id", "droplet_id", "uuid", "cloud_name", "access_token"} // what shows that a reply is the cloud's own
	member := regexp.MustCompile(`"([\w-]+)":("[^"]*"|\d+)`)
	for name, m := range fake.Clouds() {
		var keys []string
		withOdd := func(key string) (filled int) {
			answer, _ := ask(t.Context(), cloudNamed(name), nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				reply := httptest.NewRecorder()
				m.Metadata.ServeHTTP(reply, r)
				maps.Copy(w.Header(), reply.Header())
				w.WriteHeader(reply.Code)
				_, _ = io.WriteString(w, member.ReplaceAllStringFunc(reply.Body.String(), func(text string) string {
					found := member.FindStringSubmatch(text)[1]
					if key == "" {
						keys = append(keys, found)
					} else if found == key {
						return `"` + key + `":[{}]`
					}
					return text
				}))
			}))
			return len(slices.DeleteFunc(answer.Values[:], func(value string) bool { return value == "" }))
		}
		all := withOdd("")
		for _, key := range keys {
			// A zone can also give the region, or the other way round.
			if got := withOdd(key); !slices.Contains(shape, key) && (got == 0 || got < all-3) {
				t.Errorf("on %s an odd %s leaves %d of %d fields", name, key, got, all)
			}
		}
	}
}

func TestRemediesOnAPlainMachineDoNotMentionKubernetes(t *testing.T) {
	oneHop := fake.Instance()
	oneHop.OneHop = true
	machines := fake.Clouds()
	machines["hop limit"], machines["ecs"] = oneHop.Machine(), fake.Platforms()["ecs-ec2"]
	kubernetes := regexp.MustCompile(`(?i)\bpods?\b|NetworkPolicy|hostNetwork|\b[AEG]K[SE]\b|IRSA|workload identity|\bNode\b`)
	for name, m := range machines {
		for _, fault := range []http.Handler{nil, fake.Reply(http.StatusForbidden, ""), http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })} {
			n := harness.New(t, m)
			n.Break(fake.MetadataService, fault)
			r := n.Detect("--metadata.timeout=200ms")
			for _, a := range r.Attempts {
				if kubernetes.MatchString(a.Hint) || name == "aws" && a.Reason == fact.Unreachable && !strings.Contains(a.Hint, "MODE=IPv6") {
					t.Errorf("%s is told: %s", name, a.Hint)
				}
			}
		}
	}
}

func TestHetznerDedicatedServerIsHealthy(t *testing.T) {
	r := harness.New(t, fake.Machine{DMI: fake.Files{"sys_vendor": "Hetzner"}, Metadata: fake.Reply(http.StatusBadGateway, "")}).Detect()
	if harness.WantPlace(t, r, "hetzner", "hetzner"); !r.Success {
		t.Errorf("the attempts are %+v", r.Attempts)
	}
}
