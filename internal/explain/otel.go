package explain

import (
	"cmp"
	"io"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// otelCloud is a cloud in OpenTelemetry's semantic conventions, version 1.44.
type otelCloud struct {
	provider string
	// vm and openShift are values of cloud.platform.
	vm, openShift string
}

func otelCloudOf(cloud string) otelCloud {
	return cmp.Or(map[string]otelCloud{
		"aws":      {"aws", "aws_ec2", "aws_openshift"},
		"gcp":      {"gcp", "gcp_compute_engine", "gcp_openshift"},
		"azure":    {"azure", "azure.vm", "azure.openshift"},
		"oracle":   {"oracle_cloud", "oracle_cloud_compute", ""},
		"alibaba":  {"alibaba_cloud", "alibaba_cloud_ecs", "alibaba_cloud_openshift"},
		"tencent":  {"tencent_cloud", "tencent_cloud_cvm", ""},
		"ibm":      {"ibm_cloud", "", "ibm_cloud_openshift"},
		"linode":   {"akamai_cloud", "akamai_cloud.compute", ""},
		"hetzner":  {"hetzner", "hetzner.cloud_server", ""},
		"scaleway": {"scaleway_cloud", "scaleway_cloud_compute", ""},
		"vultr":    {"vultr", "vultr.cloud_compute", ""},
	}[cloud], otelCloud{provider: cloud})
}

func otelPlatform(provider string, cloud otelCloud) string {
	return cmp.Or(map[string]string{
		"eks": "aws_eks", "ecs": "aws_ecs", "lambda": "aws_lambda",
		"gke": "gcp_kubernetes_engine", "cloud-run": "gcp_cloud_run", "cloud-functions": "gcp_cloud_functions", "app-engine": "gcp_app_engine",
		"aks": "azure.aks", "container-apps": "azure.container_apps", "azure-functions": "azure.functions", "app-service": "azure.app_service",
		"oke": "oracle_cloud_oke", "openshift": cloud.openShift,
	}[provider], cloud.vm)
}

// writeOTel writes a value for OTEL_RESOURCE_ATTRIBUTES.
func (r Report) writeOTel(w io.Writer) error {
	var pairs []string
	add := func(key, value string) {
		if value != "" {
			// The SDKs read + as itself and the Collector as a space, so neither is left.
			pairs = append(pairs, key+"="+strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
		}
	}
	cloud := otelCloudOf(r.Cloud)
	add("cloud.provider", cloud.provider)
	add("cloud.platform", otelPlatform(r.Provider, cloud))
	add("cloud.region", r.Fields[fact.Region].Value)
	add("cloud.availability_zone", r.Fields[fact.Zone].Value)
	add("cloud.account.id", r.Fields[fact.AccountID].Value)
	add("host.id", r.Fields[fact.InstanceID].Value)
	add("host.type", r.Fields[fact.InstanceType].Value)
	if r.kubernetes {
		add("k8s.cluster.name", r.Fields[fact.Cluster].Value)
		add("k8s.node.name", r.Node)
	}
	_, err := io.WriteString(w, strings.Join(pairs, ",")+"\n")
	return err
}
