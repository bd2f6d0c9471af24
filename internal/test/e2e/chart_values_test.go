//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestChartValues(t *testing.T) {
	const digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	for _, c := range []struct {
		values     string
		has, lacks []string
	}{
		{"", []string{"operator: Exists", "values: [fargate]", "emptyDir", "helm.sh/chart"}, []string{"kind: Service\n", "--notices", "listen-address"}},
		{"{tolerations: [], affinity: {}}", nil, []string{"tolerations:", "affinity:"}},
		{"{tolerations: null, affinity: null}", nil, []string{"tolerations:", "affinity:"}},
		{"{tolerations: [{key: gpu}], affinity: {podAffinity: {}}}", []string{"key: gpu", "podAffinity"}, []string{"operator: Exists", "fargate"}},
		{"kind: Deployment", []string{"replicas: 1"}, []string{"tolerations:", "affinity:", "updateStrategy"}},
		{"{kind: Deployment, tolerations: [{key: gpu}], updateStrategy: {type: Recreate}}", []string{"key: gpu", "type: Recreate"}, []string{"rollingUpdate"}},
		{"{enabled: false, podMonitor: {enabled: true}, dashboard: {enabled: true}}", nil, []string{"kind:"}},
		{
			"{global: {imageRegistry: mirror.example, imagePullSecrets: [a, {name: b}]}, imagePullSecrets: [c], image: {digest: '" + digest + "'}}",
			[]string{`"mirror.example/cloud-provider-exporter:` + version() + "@" + digest, "- name: a\n", "- name: b\n", "- name: c\n"}, nil,
		},
		{"{fullnameOverride: full, namespaceOverride: other}", []string{`name: "full"`, "namespace: other"}, []string{"monitoring"}},
		{"{nameOverride: where, prometheusRule: {enabled: true}}", []string{"app.kubernetes.io/name: where", ".*|where"}, nil},
		{"{commonLabels: {team: a, app.kubernetes.io/name: other}, podLabels: {tier: b}}", []string{"team: a", "tier: b"}, []string{"other"}},
		{"env: {A: 'x: y', B: 10000000, C: true}", []string{`value: "x: y"`, `value: "10000000"`, `value: "true"`}, nil},
		{"{extraVolumes: [{name: v, emptyDir: {}}], extraVolumeMounts: [{name: v, mountPath: /v}]}", []string{"mountPath: /v\n", "  name: v"}, nil},
		{"{serviceAccount: {create: false, name: mine}, rbac: {create: false}}", []string{`serviceAccountName: "mine"`}, []string{"kind: ServiceAccount", "Role"}},
		{"rbac: {namespacedRoles: false}", []string{"azure-clusterconfig, aks-cluster-metadata"}, []string{"kube-system"}},
		{"{securityContext: {runAsUser: 7}, containerSecurityContext: null}", []string{"runAsUser: 7", "runAsNonRoot"}, []string{"readOnlyRootFilesystem"}},
		{"{livenessProbe: null, readinessProbe: {httpGet: {scheme: https}}}", []string{"scheme: HTTPS", "path: /-/ready"}, []string{"livenessProbe"}},
		{"{service: {port: 9999}, serviceMonitor: {enabled: true}, networkPolicy: {enabled: true}}", []string{"listen-address=:9999", "kind: Service\n", "- port: 9999"}, []string{"19637"}},
		{"prometheusRule: {enabled: true, disabled: {CloudProviderResultStale: true}}", []string{"alert: CloudProviderExporterDown"}, []string{"alert: CloudProviderResultStale"}},
		{"{podMonitor: {enabled: true, azure: true}}", []string{"apiVersion: azmonitoring.coreos.com/v1", "labelLimit: 63"}, nil},
		{"{serviceMonitor: {enabled: true, endpoint: {relabelings: [{action: labelmap}]}}, nodeExporter: {port: 9101}}", []string{"$1:9101", "labelmap"}, nil},
		{"{podMonitor: {enabled: true}, nodeExporter: {instance: none}}", nil, []string{"relabelings"}},
		{"{googleManagedPrometheus: {enabled: true}, fullnameOverride: where}", []string{"kind: PodMonitoring", "kind: ClusterRules", ".*|where"}, []string{"coreos"}},
		{"scope: cluster", []string{"kind: Deployment", "--scope=cluster", "[get, list, watch]", "memory: 128Mi"}, []string{"DaemonSet", "exporter-cluster", "operator: Exists"}},
		{"{scope: cluster, updateStrategy: {type: OnDelete}, clusterPod: {tolerations: [{key: system}]}}", []string{"key: system"}, []string{"OnDelete"}},
		{
			"prometheusRule: {enabled: true, additionalRuleLabels: {team: platform}, additionalRuleAnnotations: {chat: ops}}",
			[]string{"team: platform", "chat: ops"}, nil,
		},
		{
			"{prometheusRule: {enabled: true}, customRules: {CloudProviderRebootOrTerminationScheduled: {severity: page}, CloudProviderNodeUnknown: {severity: low}}}",
			[]string{"severity: page", "severity: low", "severity: info"}, nil,
		},
		{"azure: {clientID: a, identityBinding: true}", []string{`azure.workload.identity/use-identity-binding: "true"`, "use-managed-identity"}, nil},
		{"{notices: {enabled: true}, state: {hostPath: /data}}", []string{"--notices", `path: "/data"`}, []string{"emptyDir"}},
	} {
		rendered := helm(t, c.values)
		wantAll(t, rendered, c.has...)
		for _, part := range c.lacks {
			if strings.Contains(rendered, part) {
				t.Errorf("with %s, the chart has %q", c.values, part)
			}
		}
	}
}

func TestChartWithFiles(t *testing.T) {
	wantAll(t, helm(t, "cloudProvider: AKS-Edge", "--values=examples/arc/connectivity.yml"), "- https://mcr.microsoft.com")
	virtual := helm(t, "web: {secretName: web}", "--values=examples/chart/values-aks-virtual-nodes.yaml")
	if wantAll(t, virtual, "command:", "kubernetes.io/service-account-token"); strings.Contains(virtual, "tcpSocket") {
		t.Error("a virtual node would refuse the probe")
	}
	wantAll(t, run(t, "", "helm", "install", "a", "examples/chart", "--dry-run=client", "--set=web.secretName=web"), "open https://localhost")
}

func TestChartRefusals(t *testing.T) {
	for value, reason := range map[string]string{
		`nodeSelector.kubernetes\.io/os=windows`:                           "for Linux only",
		"prometheusRule.enabled=true,customRules.Typo.severity=a":          "no alert named Typo",
		"scope=both,serviceAccount.create=false":                           "only the cluster pod may list",
		"scope=both,serviceAccount.name=a,clusterPod.serviceAccountName=a": "only the cluster pod may list",
		"cloudProvider=azur":                                               "the valid names are",
		"connectivityURLs={https://a.example?b,https://a.example?c}":       "listed twice",
		"prometheusRule.enabled=true,prometheusRule.disabled.Typo=true":    "no alert named Typo",
	} {
		if out, err := exec.Command("helm", "template", "examples/chart", "--set="+value).CombinedOutput(); err == nil || !strings.Contains(string(out), reason) {
			t.Errorf("%s gives %v: %s", value, err, out)
		}
	}
}

func TestValuesFilesOnARealAPIServer(t *testing.T) {
	c := startCluster(t, fake.StartFor(t, fake.Machine{}))
	c.create("/api/v1/namespaces", `{metadata: {name: monitoring}}`)
	for _, file := range fake.Must(filepath.Glob("examples/chart/values-*.yaml")) {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		for _, o := range objects(t, helm(t, "{service: {enabled: true}, networkPolicy: {enabled: true}}", "--values="+file, "--set=fullnameOverride="+name)) {
			if !strings.Contains(o.APIVersion, "monitoring.") { // the managed services' own kinds
				c.create(o.path(), o.text)
			}
		}
	}
}

func TestBothPodsShareNothingOfTheNode(t *testing.T) {
	const values = "{scope: both, hostNetwork: true, notices: {enabled: true}, state: {hostPath: /data}, extraArgs: [--notices, --log.level=debug]}"
	found := map[string]string{}
	for _, o := range objects(t, helm(t, values)) {
		found[o.Kind+" "+o.Metadata.Name] = o.text
	}
	for _, part := range []string{"hostNetwork", "--notices", "/data", `instance: "` + release + `"`} {
		if !strings.Contains(found["DaemonSet "+release], part) || strings.Contains(found["Deployment "+release+"-cluster"], part) {
			t.Errorf("the DaemonSet alone should have %s", part)
		}
	}
	wantAll(t, found["Deployment "+release+"-cluster"], "--scope=cluster", "--log.level=debug", `serviceAccountName: "`+release+`-cluster"`)
	wantAll(t, found["ClusterRole "+release+"-cluster.monitoring"], "list, watch")
	if role := found["ClusterRole "+release+".monitoring"]; role == "" || strings.Contains(role, "list") {
		t.Errorf("the DaemonSet's role is:\n%s", role)
	}
}

// The chart edits the built files, and must get what the mixin would build.
func TestChartAgreesWithTheMixin(t *testing.T) {
	const configured = `local m = (import 'examples/chart/files/mixin.libsonnet') +
		{_config+:: {clusterLabel: 'site', cloudProviderRunbookURL: 'https://wiki.example/a'}}; `
	want := map[string]string{
		"PrometheusRule": run(t, "", "jsonnet", "-e", configured+"m.prometheusRules.groups + m.prometheusAlerts.groups"),
		"ConfigMap":      run(t, "", "jsonnet", "-e", configured+"m.grafanaDashboards['cloud-provider-exporter.json']"),
	}
	normal := func(text string) string {
		var value any // each kind has its own shape
		fake.Must(0, yaml.Unmarshal([]byte(text), &value))
		return string(fake.Must(yaml.Marshal(value)))
	}
	for _, o := range objects(t, helm(t, "{clusterLabel: site, dashboard: {enabled: true}, prometheusRule: {enabled: true, runbookUrl: 'https://wiki.example/a'}}",
		"--show-only=templates/prometheusrule.yaml", "--show-only=templates/dashboard.yaml")) {
		got := o.Data[release+".json"]
		if o.Kind == "PrometheusRule" {
			got = string(fake.Must(yaml.Marshal(&o.Spec.Groups)))
		}
		if normal(got) != normal(want[o.Kind]) {
			t.Errorf("the %s differs from the mixin's", o.Kind)
		}
	}
}
