package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
)

func TestMachinesThatSendNoMetadataRequest(t *testing.T) {
	all := fake.Platforms()
	chromebook := fake.Machine{DMI: fake.Files{"sys_vendor": "Google", "product_name": "Eve"}, Env: map[string]string{"AWS_REGION": "us-east-1"}}
	hyperV := fake.Machine{DMI: fake.Files{"sys_vendor": "Microsoft Corporation", "product_name": "Virtual Machine"}}
	vmware := fake.Machine{DMI: fake.Files{"sys_vendor": "VMware, Inc."}}
	for _, m := range []fake.Machine{all["generic"], chromebook, hyperV, vmware} {
		n := newNode(t, m)
		r := n.detect()
		wantPlace(t, r, "generic", "")
		wantField(t, r, fact.Region, "", "")
		n.wantRequests("", 0)
	}
	for _, name := range []string{"kind-on-cloud", "eks-fargate", "eks-hybrid", "aks-edge", "aks-azure-local", "vsphere"} {
		n := newNode(t, all[name])
		n.detect()
		n.wantRequests(fake.MetadataService, 0)
	}
}

func TestProbingWithoutFirmware(t *testing.T) {
	for name, m := range fake.Clouds() {
		m.DMI = nil
		wantPlace(t, newNode(t, m).detect(), name, name)
	}
	r := newNode(t, fake.Machine{Metadata: fake.Reply(http.StatusOK, "<html>Sign in to the guest network</html>")}).detect()
	wantPlace(t, r, "generic", "")
	if a := attempt(r, fact.Metadata); !r.Success || a.Outcome != fact.NotThisCloud {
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
		wantPlace(t, newNode(t, fake.Platforms()[c.machine]).detect("--cloud-provider="+c.forced), c.provider, c.cloud)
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
		n := newNode(t, fake.Platforms()["eks"])
		n.Env["CLUSTER_NAME"] = c.variable
		r := n.detect("--cluster-name="+c.flag, "--config.file="+n.Write("config.yml", "cluster_name: "+c.file))
		wantField(t, r, fact.Cluster, c.want, c.source)
		if conflicts := field(r, fact.Cluster).Conflicts; (c.source == fact.Override) != slices.Contains(conflicts, explain.Conflict{Source: fact.Metadata, Value: "Payments"}) {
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
		n := newNode(t, m)
		n.Env["KUBECONFIG"] = n.Write("kubeconfig", "\ufeffapiVersion: v1\r\nkind: Config\r\ncurrent-context: "+context+"\r\n")
		n.Break(fake.KubernetesService, fake.Reply(http.StatusForbidden, ""))
		r := n.detect()
		wantPlace(t, r, "kind", "")
		wantField(t, r, fact.Cluster, want.cluster, want.source)
		wantFailure(t, r, fact.Node, fact.Denied, "resources: [nodes]")
	}
}

func TestKubeconfigOutsideAPod(t *testing.T) {
	for _, explicit := range []bool{true, false} {
		n := newNode(t, fake.Platforms()["vsphere"])
		delete(n.Env, "KUBERNETES_SERVICE_HOST")
		n.Env["KUBECONFIG"] = n.Write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c,
			contexts: [{name: c, context: {cluster: c, user: u}}], users: [{name: u, user: {token: %q}}],
			clusters: [{name: c, cluster: {server: "https://%s", certificate-authority: ca.pem}}]}`, n.Token(), n.TLSAddress))
		if explicit {
			wantField(t, n.detect("--kubeconfig="+n.Env["KUBECONFIG"]), fact.Region, "dc1", fact.Node)
		} else {
			wantPlace(t, n.detect(), "generic", "")
			n.wantRequests("", 0)
		}
	}
}

func TestRotatedTokenIsUsed(t *testing.T) {
	n := newNode(t, fake.Platforms()["vsphere"])
	n.start("--config.file=" + n.Write("config.yml", "")).e.Wait(t.Context())
	rotated := n.Machine
	rotated.Issuer = "https://rotated.example"
	n.Break(fake.KubernetesService, rotated.Kubernetes())
	n.Write("serviceaccount/token", rotated.Token())
	if a := attempt(n.reload("config.yml", "account_id: 1"), fact.Node); a.Outcome != fact.OK {
		t.Errorf("the attempt is %+v", a)
	}
}

func TestValuesThatCannotBeLabels(t *testing.T) {
	for _, name := range []string{strings.Repeat("x", 257), "a\x1b[2Jb", "caf\xe9"} {
		r := newNode(t, fake.GCE("europe-west4-a", fake.Files{"cluster-name": name})).detect()
		wantField(t, r, fact.Cluster, "", "")
		wantField(t, r, fact.Region, "europe-west4", fact.Metadata)
		wantFailure(t, r, fact.Metadata, fact.BadReply, "")
	}
}

func TestForbiddenObjectIsNoFailure(t *testing.T) {
	n := newNode(t, fake.Platforms()["openshift"])
	n.Break(fake.KubernetesService, fake.Except("/apis/", fake.Reply(http.StatusForbidden, ""), n.Kubernetes()))
	r := n.detect()
	if hint := field(r, fact.Cluster).Hint; attempt(r, fact.ClusterObject).Outcome != fact.NoValue || !strings.Contains(hint, "infrastructures") {
		t.Errorf("the remedy is %q after %+v", hint, r.Attempts)
	}
}
