//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	release    = "cloud-provider-exporter"
	namespaced = "/namespaces/monitoring/"
	everything = `
clusterName: 'Plant "A": $(HOME)'
connectivityURLs: [{url: "https://portal.example", valid_status_codes: [200]}]
region: plant-7
prefixLabels: true
image: {registry: registry.example}
imagePullSecrets: [pull]
aws: {roleARN: "arn:aws:iam::012345678901:role/exporter"}
azure: {clientID: "1", secretName: azure, environmentKey: environment.json}
proxy: {secretName: proxy}
ca: {configMapName: ca}
web: {secretName: web}
podMonitor: {enabled: true, labels: {release: prometheus}, endpoint: {scheme: https}}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
`
)

type object struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name, Namespace string }
	Data       map[string]string
	Spec       struct {
		Template struct{ Spec yaml.Node }
		Groups   yaml.Node
	}
	text string
}

func helm(t *testing.T, values string, args ...string) string {
	return run(t, values, append([]string{"helm", "template", release, "examples/chart", "--namespace=monitoring", "--values=-"}, args...)...)
}

func objects(t *testing.T, rendered string) (all []object) {
	for text := range strings.SplitSeq(strings.TrimPrefix(rendered, "---\n"), "\n---\n") {
		o := object{text: text}
		if err := yaml.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		all = append(all, o)
	}
	return all
}

func (o object) path() string {
	path := "/apis/" + o.APIVersion
	if o.APIVersion == "v1" {
		path = "/api/v1"
	}
	if o.Metadata.Namespace != "" {
		path += "/namespaces/" + o.Metadata.Namespace
	}
	return path + "/" + strings.Replace(strings.ToLower(o.Kind), "policy", "policie", 1) + "s"
}

// pod returns a Pod made from a workload's template.
func (o object) pod(name, more string) string {
	spec := string(fake.Must(yaml.Marshal(&o.Spec.Template.Spec))) + more
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec:\n  " + strings.ReplaceAll(spec, "\n", "\n  ")
}

func TestChartFiles(t *testing.T) {
	run(t, "", "helm", "lint", "--strict", "examples/chart")
	run(t, everything, "helm", "lint", "--strict", "examples/chart", "--values=-")
	if helm(t, "") != string(fake.Must(os.ReadFile("examples/kubernetes/manifests.yaml"))) {
		t.Error("manifests.yaml is out of date: run make generate")
	}
	for _, bad := range []string{"clustername=a", "kind=Job", "image.pullSecrets={a}", "connectivityURLs={http://a.example}"} {
		if out, err := exec.Command("helm", "template", "examples/chart", "--set="+bad).CombinedOutput(); err == nil || !bytes.Contains(out, []byte("schema")) {
			t.Errorf("%s gives %v: %s", bad, err, out)
		}
	}
}

// The pod's arguments must work on the files that its volumes bring.
func TestChartWithEveryValue(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["azure-stack-hub"])
	rendered := helm(t, everything)
	wantAll(t, rendered, "kind: PodMonitor", "tcpSocket", `"registry.example/cloud-provider-exporter:`, "eks.amazonaws.com/role-arn", "azure.workload.identity/use")
	var pod struct {
		Containers []struct {
			Args   []string
			Mounts []struct {
				Path    string `yaml:"mountPath"`
				SubPath string `yaml:"subPath"`
			} `yaml:"volumeMounts"`
		}
	}
	for _, o := range objects(t, rendered) {
		switch {
		case o.Kind == "DaemonSet":
			if err := o.Spec.Template.Spec.Decode(&pod); err != nil {
				t.Fatal(err)
			}
		case o.Kind == "PrometheusRule":
			groups := string(fake.Must(yaml.Marshal(&o.Spec.Groups)))
			wantAll(t, run(t, "", "promtool", "check", "rules", w.Write("rules.yml", "groups:\n"+groups)), " rules found")
		case o.Metadata.Name == release+"-dashboard":
			if o.Data[release+".json"] != string(fake.Must(os.ReadFile("examples/chart/files/dashboard.json"))) {
				t.Error("the ConfigMap does not hold the dashboard")
			}
		case o.Kind == "ConfigMap":
			w.Write("etc/config.yml", o.Data["config.yml"])
		}
	}
	w.Write("etc/azure/azure.json", string(fake.Must(os.ReadFile("examples/azure-stack-hub/azure-adfs.json"))))
	w.Write("etc/azure/environment.json", string(fake.Must(os.ReadFile("examples/azure-stack-hub/environment.json"))))
	w.Write("etc/proxy.env", "HTTPS_PROXY=127.0.0.1:1")
	w.Write("etc/ca.pem", w.CA.PEM())
	w.Write("etc/web/web.yml", "")
	args := strings.NewReplacer("/etc/cloud_provider_exporter", w.Path("etc"), "/var/lib/cloud_provider_exporter", w.Dir).Replace(strings.Join(pod.Containers[0].Args, " "))
	for _, mount := range pod.Containers[0].Mounts {
		if mount.SubPath != "" {
			t.Errorf("%s would never see an edit", mount.Path)
		}
	}
	start(t, exporter(w, strings.Fields(args)...))
	wantAll(t, await(t, exporterURL+"/metrics", "cloud_provider_connectivity_success"), `cloud_cluster="Plant \"A\": $(HOME)"`, `proxy="http://127.0.0.1:1"`, `cloud_region="plant-7"`)
}

func TestChartOnARealAPIServer(t *testing.T) {
	w := fake.StartFor(t, fake.Machine{DMI: fake.Files{"sys_vendor": "Supermicro"}})
	c := startCluster(t, w)
	c.create("/api/v1/namespaces", `{metadata: {name: monitoring, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}}}`)
	c.create("/api/v1/nodes", `{metadata: {name: w1, labels: {topology.kubernetes.io/region: dc1}}, spec: {providerID: "vsphere://42"}}`)
	c.create("/api/v1/namespaces/kube-system/configmaps", `{metadata: {name: kubeadm-config}, data: {ClusterConfiguration: "clusterName: real"}}`)

	var daemonSet object
	for _, o := range objects(t, helm(t, "")) {
		if c.create(o.path(), o.text); o.Kind == "DaemonSet" {
			daemonSet = o
		}
	}
	c.create("/api/v1/namespaces", `{metadata: {name: other}}`)
	for _, o := range objects(t, helm(t, "", "--namespace=other")) { // the same release name must not clash
		c.create(o.path(), o.text)
	}
	c.create("/api/v1"+namespaced+"pods", daemonSet.pod("default", "nodeName: w1"))
	if reply := c.do(adminToken, http.MethodPost, "/api/v1"+namespaced+"pods", daemonSet.pod("host", "hostNetwork: true")); !bytes.Contains(reply.Body, []byte("violates PodSecurity")) {
		t.Errorf("the restricted level is not enforced: %s", reply.Body)
	}
	for _, o := range objects(t, helm(t, everything, "--set=kind=Deployment")) {
		if o.Kind == "Deployment" {
			c.create(o.path(), o.text)
			c.create("/api/v1"+namespaced+"pods", o.pod("everything", ""))
		}
	}

	var request struct{ Status struct{ Token string } }
	if err := json.Unmarshal(c.create("/api/v1"+namespaced+"serviceaccounts/"+release+"/token",
		`{spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: default}}}`), &request); err != nil {
		t.Fatal(err)
	}
	token := request.Status.Token
	w.Write("serviceaccount/token", token)
	w.Write("serviceaccount/ca.crt", w.CA.PEM())
	w.Env["KUBERNETES_SERVICE_HOST"], w.Env["KUBERNETES_SERVICE_PORT"] = "127.0.0.1", "6443"
	start(t, exporter(w, "--cache.ttl=1s"))
	await(t, exporterURL+"/metrics", `cloud="vsphere",cluster="real",instance_type="",node="w1",provider="vsphere",region="dc1"`)

	want := map[string]int{
		"/api/v1" + namespaced + "configmaps/kubeadm-config": http.StatusForbidden,
		"/api/v1/nodes": http.StatusForbidden, "/api/v1" + namespaced + "secrets": http.StatusForbidden,
		"/api/v1" + namespaced + "secrets/proxy": http.StatusForbidden, "/api/v1" + namespaced + "configmaps/" + release: http.StatusForbidden,
	}
	for _, m := range fake.Platforms() {
		for path := range m.Objects {
			if !strings.HasSuffix(path, "/kubeadm-config") {
				want[path] = http.StatusNotFound // allowed, and not in this cluster
			}
		}
	}
	for path, status := range want {
		if got := c.do(token, http.MethodGet, path, "").Status; got != status {
			t.Errorf("GET %s gives %d, want %d", path, got, status)
		}
	}

	c.do(adminToken, http.MethodDelete, "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/"+release+".monitoring", "")
	wantAll(t, await(t, exporterURL+"/metrics", `method="kubernetes",reason="denied"`), `cluster="real"`, "cloud_provider_detection_success 0")
}
