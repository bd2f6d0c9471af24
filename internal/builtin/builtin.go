// Package builtin puts the built-in clouds and the real sources of evidence
// behind a resolver. The exporter and the Go API share it.
package builtin

import (
	"cmp"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud/gcp"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/resolver"
)

// Clouds returns every cloud. Where two claim a machine the earlier wins, so a
// cloud that is built on OpenStack comes before OpenStack.
func Clouds(azureOptions azure.Options) ([]cloud.Cloud, error) {
	azureCloud, err := azure.Cloud(azureOptions)
	return []cloud.Cloud{
		aws.Cloud(),
		gcp.Cloud(),
		cloud.AzureLocal(),
		azureCloud,
		cloud.Oracle(),
		cloud.Alibaba(),
		cloud.Tencent(),
		cloud.IBM(),
		cloud.DigitalOcean(),
		cloud.Hetzner(),
		cloud.Linode(),
		cloud.Scaleway(),
		cloud.Vultr(),
		cloud.UpCloud(),
		cloud.OpenStack(),
		cloud.VSphere(),
	}, err
}

// Options are the settings of detection that no reload changes.
type Options struct {
	NodeName                 string
	Kubeconfig               string
	Sysfs, ServiceAccount    string
	Azure                    azure.Options
	Endpoint                 *url.URL
	Probe                    resolver.Probe
	CloudAPI                 bool
	Timeout, MetadataTimeout time.Duration
}

// NewResolver reads and checks the files that o names. It sends nothing.
func NewResolver(o Options, host fetch.Host) (*resolver.Resolver, error) {
	o.Azure.EnvironmentFile = cmp.Or(o.Azure.EnvironmentFile, strings.TrimSpace(host.Getenv("AZURE_ENVIRONMENT_FILEPATH")))
	clouds, err := Clouds(o.Azure)
	if err != nil {
		return nil, err
	}
	options := resolver.Options{
		Clouds: clouds, Hostname: host.MachineName(), Getenv: host.Getenv,
		Sysfs: os.DirFS(o.Sysfs), ServiceAccount: os.DirFS(o.ServiceAccount),
		Kube:           kube.InCluster(host, o.ServiceAccount),
		CurrentContext: func() string { return kube.CurrentContext(o.Kubeconfig, host.Getenv) },
		Local:          host.Transport(fetch.NewTransport(host.Dial)),
		Endpoint:       o.Endpoint, Probe: o.Probe, CloudAPI: o.CloudAPI, Timeout: o.Timeout, MetadataTimeout: o.MetadataTimeout,
	}
	if options.NodeName, err = host.NodeName(o.NodeName); err != nil {
		return nil, err
	}
	if o.Kubeconfig != "" {
		if options.Kube, err = kube.FromKubeconfig(o.Kubeconfig, host); err != nil {
			return nil, err
		}
	}
	return resolver.New(options), nil
}
