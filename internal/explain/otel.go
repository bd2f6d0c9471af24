package explain

import (
	"cmp"
	"io"
	"net/url"
	"slices"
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

// otelPlatform returns the provider's platform if the conventions have one for that cloud, else the cloud's
// virtual machine.
func otelPlatform(provider string, cloud otelCloud) string {
	return cmp.Or(map[string]string{
		"aws/eks": "aws_eks", "aws/ecs": "aws_ecs", "aws/lambda": "aws_lambda",
		"gcp/gke": "gcp_kubernetes_engine", "gcp/cloud-run": "gcp_cloud_run",
		"gcp/cloud-functions": "gcp_cloud_functions", "gcp/app-engine": "gcp_app_engine",
		"azure/aks": "azure.aks", "azure/container-apps": "azure.container_apps",
		"azure/azure-functions": "azure.functions", "azure/app-service": "azure.app_service",
		"oracle_cloud/oke": "oracle_cloud_oke", cloud.provider + "/openshift": cloud.openShift,
	}[cloud.provider+"/"+provider], cloud.vm)
}

// writeOTel writes a value for OTEL_RESOURCE_ATTRIBUTES.
func (r Report) writeOTel(w io.Writer) error {
	// The SDKs read + as itself and the Collector as a space, so neither is left. Some SDKs decode nothing, so
	// no more is escaped than must be.
	relax := strings.NewReplacer("+", "%20", "%3A", ":", "%2F", "/", "%40", "@")
	var pairs []string
	add := func(key, value string) {
		if value != "" {
			pairs = append(pairs, key+"="+relax.Replace(url.QueryEscape(value)))
		}
	}
	cloud := otelCloudOf(r.Cloud)
	add("cloud.provider", cloud.provider)
	add("cloud.platform", otelPlatform(r.Provider, cloud))
	add("cloud.region", r.Fields[fact.Region].Value)
	add("cloud.availability_zone", r.Fields[fact.Zone].Value)
	add("cloud.account.id", r.Fields[fact.AccountID].Value)
	if slices.Contains([]string{"lambda", "cloud-run", "cloud-functions", "app-engine", "azure-functions"},
		r.Provider) {
		add("faas.instance", r.Fields[fact.InstanceID].Value)
	} else if !r.hostHidden {
		add("host.id", r.Fields[fact.InstanceID].Value)
	}
	if !r.hostHidden {
		add("host.type", r.Fields[fact.InstanceType].Value)
		add("host.image.id", r.Fields[fact.ImageID].Value)
	}
	if r.kubernetes {
		add("k8s.cluster.name", r.Fields[fact.Cluster].Value)
		add("k8s.node.name", r.Node)
	}
	_, err := io.WriteString(w, strings.Join(pairs, ",")+"\n")
	return err
}
