package resolver_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestMachinesThatSendNoMetadataRequest(t *testing.T) {
	all := fake.Platforms()
	chromebook := fake.Machine{DMI: fake.Files{"sys_vendor": "Google", "product_name": "Eve"}, Env: map[string]string{"AWS_REGION": "us-east-1"}}
	hyperV := fake.Machine{DMI: fake.Files{"sys_vendor": "Microsoft Corporation", "product_name": "Virtual Machine"}}
	vmware := fake.Machine{DMI: fake.Files{"sys_vendor": "VMware, Inc."}}
	for _, m := range []fake.Machine{all["generic"], chromebook, hyperV, vmware} {
		n := harness.New(t, m)
		r := n.Detect()
		harness.WantPlace(t, r, "generic", "")
		harness.WantField(t, r, fact.Region, "", fact.NoSource)
		n.WantRequests("", 0)
	}
	for _, name := range []string{"kind-on-cloud", "eks-fargate", "eks-hybrid", "aks-edge", "aks-azure-local", "vsphere",
		"aks-virtual-node", "lambda", "app-service", "azure-functions", "container-apps", "fly"} {
		n := harness.New(t, all[name])
		n.Detect()
		n.WantRequests(fake.MetadataService, 0)
	}
}

func TestAForeignReplyIsNoCloud(t *testing.T) {
	r := harness.New(t, fake.Machine{Metadata: fake.Reply(http.StatusOK, "<html>Sign in to the guest network</html>")}).Detect()
	harness.WantPlace(t, r, "generic", "")
	if a := harness.Attempt(r, fact.Metadata); !r.Success || a.Outcome != fact.NotThisCloud {
		t.Errorf("success is %v after %+v", r.Success, a)
	}
}

func TestForcedNames(t *testing.T) {
	for _, c := range []struct{ machine, forced, provider, cloud string }{
		{"generic", "EKS", "eks", "aws"},
		{"eks-hybrid", "eks", "eks", ""},
		{"k3s", "gcp", "k3s", "gcp"},
		{"aws", "k3s", "k3s", "aws"},
		{"eks", "generic", "generic", ""},
		{"azure", "azure-stack-hub", "azure-stack-hub", "azure-stack-hub"},
	} {
		harness.WantPlace(t, harness.New(t, fake.Platforms()[c.machine]).Detect("--cloud-provider="+c.forced), c.provider, c.cloud)
	}
}

func TestOverridePrecedence(t *testing.T) {
	for _, c := range []struct {
		flag, variable, file, want string
		source                     fact.Source
	}{
		{" flag ", "variable", "file", "flag", fact.Override},
		{" ", "variable\n", "file", "variable", fact.Override},
		{"", " ", `'a "b" \c'`, `a "b" \c`, fact.Override},
		{"", "", "", "Payments", fact.Metadata},
	} {
		n := harness.New(t, fake.Platforms()["eks"])
		n.Env["CLUSTER_NAME"] = c.variable
		r := n.Detect("--cluster-name="+c.flag, "--config.file="+n.Write("config.yml", "cluster_name: "+c.file))
		harness.WantField(t, r, fact.Cluster, c.want, c.source)
		if conflicts := r.Fields[fact.Cluster].Conflicts; (c.source == fact.Override) != slices.Contains(conflicts, fact.Conflict{Source: fact.Metadata, Value: "Payments"}) {
			t.Errorf("the conflicts are %v", conflicts)
		}
	}
}

func TestKindWithoutRBAC(t *testing.T) {
	m := fake.Instance().Machine().Named("my-app-worker2").Joined(fake.Node{}, nil)
	m.DMI["product_name"] = "kind"
	for context, want := range map[string]struct {
		cluster string
		source  fact.Source
	}{"kind-stated": {"stated", fact.File}, "production": {"my-app", fact.Node}} {
		n := harness.New(t, m)
		n.Env["KUBECONFIG"] = n.Write("kubeconfig", "\ufeffapiVersion: v1\r\nkind: Config\r\ncurrent-context: "+context+"\r\n")
		n.Break(fake.KubernetesService, fake.Reply(http.StatusForbidden, ""))
		r := n.Detect()
		harness.WantPlace(t, r, "kind", "")
		harness.WantField(t, r, fact.Cluster, want.cluster, want.source)
		harness.WantFailure(t, r, fact.Node, fact.Denied, "resources: [nodes]")
	}
}

func TestKubeconfigOutsideAPod(t *testing.T) {
	for _, explicit := range []bool{true, false} {
		n := harness.New(t, fake.Platforms()["vsphere"])
		delete(n.Env, "KUBERNETES_SERVICE_HOST")
		n.Env["KUBECONFIG"] = n.Write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
			contexts: [{name: c, context: {cluster: c, user: u}}], users: [{name: u, user: {token: %q}}],
			clusters: [{name: c, cluster: {server: "https://%s", certificate-authority: ca.pem}}]}`, n.Token(), n.TLSAddress))
		if explicit {
			harness.WantField(t, n.Detect("--kubeconfig="+n.Env["KUBECONFIG"]), fact.Region, "dc1", fact.Node)
		} else {
			harness.WantPlace(t, n.Detect(), "generic", "")
			n.WantRequests("", 0)
		}
	}
}

func TestRotatedTokenIsUsed(t *testing.T) {
	n := harness.New(t, fake.Platforms()["vsphere"])
	n.Start("--config.file=" + n.Write("config.yml", "")).Wait()
	rotated := n.Machine
	rotated.Issuer = "https://rotated.example"
	n.Break(fake.KubernetesService, rotated.Kubernetes())
	n.Write("serviceaccount/token", rotated.Token())
	if a := harness.Attempt(n.Reload("config.yml", "account_id: 1"), fact.Node); a.Outcome != fact.OK {
		t.Errorf("the attempt is %+v", a)
	}
}

func TestValuesThatCannotBeLabels(t *testing.T) {
	for _, name := range []string{strings.Repeat("x", 257), "a\x1b[2Jb", "caf\xe9"} {
		r := harness.New(t, fake.GCE("europe-west4-a", fake.Files{"cluster-name": name})).Detect()
		harness.WantField(t, r, fact.Cluster, "", fact.NoSource)
		harness.WantField(t, r, fact.Region, "europe-west4", fact.Metadata)
		harness.WantFailure(t, r, fact.Metadata, fact.BadReply, "")
	}
}

func TestForbiddenObjectIsNoFailure(t *testing.T) {
	n := harness.New(t, fake.Platforms()["openshift"])
	n.Break(fake.KubernetesService, fake.Except("/apis/", fake.Reply(http.StatusForbidden, ""), n.Kubernetes()))
	r := n.Detect()
	if hint := r.Fields[fact.Cluster].Hint; harness.Attempt(r, fact.ClusterObject).Outcome != fact.NoValue || !strings.Contains(hint, "infrastructures") {
		t.Errorf("the remedy is %q after %+v", hint, r.Attempts)
	}
}
