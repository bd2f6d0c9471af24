package builtin_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func TestAStrayVariableChangesNothing(t *testing.T) {
	for variable, cloud := range map[string]string{
		"CONTAINER_APP_NAME": "azure", "WEBSITE_SITE_NAME": "azure", "AWS_LAMBDA_FUNCTION_NAME": "aws", "ECS_CONTAINER_METADATA_URI_V4": "aws",
		"FLY_MACHINE_ID": "fly", "K_SERVICE": "gcp", "GAE_SERVICE": "gcp",
	} {
		for _, name := range []string{"eks", "aks", "k3s", "aws", "azure", "oracle"} {
			if name == cloud { // the firmware of a container's host can be its own cloud's
				continue
			}
			t.Run(variable+" on "+name, func(t *testing.T) {
				m := fake.Platforms()[name]
				want := infoLabels(harness.New(t, m).Detect())
				r := harness.New(t, m.With(fake.Labels{variable: "http://127.0.0.1:1/v4"})).Detect()
				if got := infoLabels(r); got != want || !r.Success {
					t.Errorf("got %s with success %t, want %s", got, r.Success, want)
				}
			})
		}
	}
}

func TestWeakSignsAndVendorsValues(t *testing.T) {
	p := fake.Platforms()
	kubeUp := fake.GCE("europe-west4-a", fake.Files{"cluster-name": "kubernetes", "cluster-location": "europe-west4-a"})
	tagged := fake.VM()
	tagged.Tags = "aks-managed-cluster-name:copied;aks-managed-poolName:copied"
	oke := p["oracle"]
	oke.Metadata = fake.Files{"/opc/v2/instance/": `{"id":"ocid1.instance.oc1.phx.a","region":"phx","metadata":{"oke-cluster-display-name":"copied"}}`}
	vertex := p["gcp"]
	vertex.Metadata = fake.Except("/computeMetadata/v1/project/", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Metadata-Flavor", "Google")
		fmt.Fprint(w, "a0123456789abcdefp-tp")
	}), vertex.Metadata)
	telekom := p["huawei"].Joined(fake.Node{Kubelet: "v1.31.4-r0-CCE"}, nil)
	telekom.DMI = fake.Files{"chassis_asset_tag": "OpenTelekomCloud"}
	withToken := p["huawei"]
	withToken.Metadata = fake.Except("/meta-data/latest/api/token", fake.Reply(http.StatusOK, fake.Secret),
		fake.Require("X-Metadata-Token", fake.Secret, http.StatusUnauthorized, withToken.Metadata))
	bare := func(node fake.Node) fake.Machine { return p["generic"].Joined(node, nil) }

	for name, c := range map[string]struct {
		machine fake.Machine
		field   fact.Field
		// want is the provider, the cloud and the field's value.
		want string
	}{
		"GKE's attribute on a plain Node": {kubeUp.Joined(fake.Node{}, nil), fact.Cluster, "gcp gcp "},
		"AKS's tags on a k3s Node":        {tagged.Machine().Joined(fake.Node{Kubelet: "v1.33.1+k3s1"}, nil), fact.Cluster, "k3s azure "},
		"OKE's key on a plain Node":       {oke.Joined(fake.Node{}, nil), fact.Cluster, "oracle oracle "},
		"Fargate's name on a VM":          {p["aws"].Named("fargate-1-builder"), fact.Zone, "aws aws eu-west-1b"},
		"Fargate's name on a plain Node":  {p["aws"].Named("fargate-ip-1").Joined(fake.Node{}, nil), fact.Zone, "aws aws eu-west-1b"},
		"HyperPod's name on a VM":         {p["aws"].Named("hyperpod-i-0a"), fact.AccountID, "aws aws 012345678901"},
		"Vertex AI's tenant project":      {vertex, fact.AccountID, "gcp gcp "},
		"Rancher's stock name":            {bare(fake.Node{Annotations: fake.Labels{"cluster.x-k8s.io/cluster-name": "local"}}), fact.Cluster, "generic  "},
		"CCE on Open Telekom Cloud":       {telekom, fact.Cluster, "cce openstack "},
		"Huawei with tokens required":     {withToken, fact.Region, "huawei huawei ap-southeast-3"},
		"a node that is outside Exoscale": {bare(fake.Node{ProviderID: "exoscale://external-1", Labels: fake.Labels{}.Placed("external", "external", "external")}), fact.Zone, "generic  "},
		"Outscale with AWS's providerID":  {bare(fake.Node{ProviderID: "aws:///eu-west-2a/i-0a", Labels: fake.Labels{}.Placed("", "", "tinav7.c4r32p2")}), fact.InstanceID, "outscale outscale i-0a"},
	} {
		t.Run(name, func(t *testing.T) {
			r := harness.New(t, c.machine).Detect()
			if got := r.Provider + " " + r.Cloud + " " + r.Fields[c.field].Value; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}

	t.Run("a weak sign stays weak while the Node fails", func(t *testing.T) {
		withIssuer := kubeUp
		withIssuer.Issuer = "https://issuer.example"
		n := harness.New(t, withIssuer.Joined(fake.Node{}, nil))
		state := "--state.file=" + n.Path("state.json")
		n.Detect(state)
		n.Break(fake.KubernetesService, fake.Reply(http.StatusServiceUnavailable, ""))
		harness.WantPlace(t, n.Restart(state), "gcp", "gcp")
	})
}

func TestSpotLabels(t *testing.T) {
	for labels, want := range map[string]string{
		"cluster.x-k8s.io/interruptible=":                                    fact.Spot,
		"machine.openshift.io/interruptible-instance=":                       fact.Spot,
		"node-role.kubernetes.io/spot-worker=":                               fact.Spot,
		"scheduling.cast.ai/spot=true":                                       fact.Spot,
		"scheduling.cast.ai/spot=true scheduling.cast.ai/spot-fallback=true": fact.OnDemand,
		"node.alibabacloud.com/spot-strategy=SpotWithPriceLimit":             fact.Spot,
		"node.alibabacloud.com/spot-strategy=NoSpot":                         fact.OnDemand,
		"spotinst.io/node-lifecycle=od":                                      fact.OnDemand,
		"node.kubernetes.io/lifecycle=spot":                                  fact.Spot,
		"yandex.cloud/preemptible=false":                                     fact.OnDemand,
		"cloud.google.com/gke-spot=false":                                    "",
	} {
		t.Run(labels, func(t *testing.T) {
			node := fake.Node{Labels: fake.Labels{}}
			for label := range strings.FieldsSeq(labels) {
				key, value, _ := strings.Cut(label, "=")
				node.Labels[key] = value
			}
			if got := harness.New(t, fake.Platforms()["generic"].Joined(node, nil)).Detect().Fields[fact.CapacityType].Value; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestAPartialReplyKeepsTheLabels(t *testing.T) {
	for name, c := range map[string]struct {
		cloud   string
		partial http.Handler
	}{
		"Azure's region and size": {"azure", fake.Files{"/metadata/instance/compute": `{"vmId":"02aab8a4-74ef-476e-8182-f6d2ba4166a6","subscriptionId":"` + fake.Subscription + `"}`}},
		"a Hub's environment":     {"azure-stack-hub", fake.AzureVM{Location: "plant1", Group: "line-a"}},
		"Oracle's shape":          {"oracle", fake.Files{"/opc/v2/instance/": `{"id":"ocid1.instance.oc1.phx.anyhq","region":"phx"}`}},
		"Alibaba's type":          {"alibaba", fake.Except("/latest/meta-data/instance/", fake.Files{}, fake.Clouds()["alibaba"].Metadata)},
		"DigitalOcean's region":   {"digitalocean", fake.Files{"/metadata/v1.json": `{"droplet_id":2756294}`}},
	} {
		t.Run(name, func(t *testing.T) {
			n := harness.New(t, fake.Platforms()[c.cloud])
			state := "--state.file=" + n.Path("state.json")
			want := infoLabels(n.Detect(state))
			n.Break(fake.MetadataService, c.partial)
			r := n.Restart(state)
			if got := infoLabels(r); got != want || r.Success {
				t.Errorf("got %s with success %t, want %s and a failure", got, r.Success, want)
			}
			harness.WantFailure(t, r, fact.Metadata, fact.BadReply, "keeps the last value")
		})
	}
}

func TestTagKeysAreEscaped(t *testing.T) {
	const key = "order#1?%"
	instance := fake.Instance()
	instance.Tags, instance.TagsInMetadata = fake.Labels{key: "77", "order": "other"}, true
	machines := map[string]fake.Machine{"aws": instance.Machine()}
	for cloud, dir := range map[string]string{
		"alibaba": "/latest/meta-data/tags/instance/", "outscale": "/latest/meta-data/tags/", "yandex": "/computeMetadata/v1/instance/vendor/labels/",
	} {
		m := fake.Clouds()[cloud]
		m.Metadata = fake.Except(dir, fake.Files{"": "order\n" + key, "order": "other", key: "77"}.Under(dir), m.Metadata)
		machines[cloud] = m
	}
	for cloud, m := range machines {
		if tags := harness.New(t, m).Detect("--tags.allow="+key, "--tags.allow="+key).Tags; len(tags) != 1 || tags[0].Value != "77" {
			t.Errorf("on %s the tags are %+v, want one with the value 77", cloud, tags)
		}
	}
}

// Nothing is sent: the dialer only records.
func TestIPv6IsTriedOnlyWithoutARoute(t *testing.T) {
	for cloud, address := range map[string]string{
		"aws": "[fd00:ec2::254]:80", "gcp": "[fd20:ce::254]:80", "oracle": "[fd00:c1::a9fe:a9fe]:80",
		"scaleway": "[fd00:42::42]:80", "linode": "[fd00:a9fe:a9fe::1]:80",
	} {
		for errno, want := range map[syscall.Errno]bool{syscall.ENETUNREACH: true, syscall.ECONNREFUSED: false} {
			var mu sync.Mutex
			var dialled []string
			dial := func(_ context.Context, _, address string) (net.Conn, error) {
				mu.Lock()
				defer mu.Unlock()
				dialled = append(dialled, address)
				return nil, &net.OpError{Op: "dial", Err: errno}
			}
			fake.Must(auto.DetectProvider(t.Context(), auto.WithSettings(auto.Settings{
				CloudProvider: cloud, NoCloudAPI: true, Sysfs: t.TempDir(), ServiceAccount: t.TempDir(),
				Host: provider.Host{Dial: dial, Getenv: func(string) string { return "" }},
			})))
			if len(dialled) == 0 || slices.Contains(dialled, address) != want {
				t.Errorf("on %s, after %q the addresses were %v; want %s among them: %t", cloud, errno, dialled, address, want)
			}
		}
	}
}
