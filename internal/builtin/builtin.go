// Package builtin puts the built-in clouds and the real sources of evidence
// behind a resolver. The exporter and the Go API share it.
package builtin

import (
	"cmp"
	"errors"
	"fmt"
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
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// The defaults, which the flags and the Go API share.
const (
	DefaultMetadataTimeout = time.Second
	DefaultSysfs           = "/sys"
	DefaultServiceAccount  = "/var/run/secrets/kubernetes.io/serviceaccount"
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
	Custom                   provider.Detector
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
		Clouds: clouds, Custom: o.Custom, Getenv: host.Getenv,
		Sysfs: os.DirFS(o.Sysfs), ServiceAccount: os.DirFS(o.ServiceAccount),
		Kube:           kube.InCluster(host.Getenv, o.ServiceAccount, host.Dial),
		CurrentContext: func() string { return kube.CurrentContext(o.Kubeconfig, host.Getenv) },
		Local:          fetch.NewTransport(host.Dial),
		Endpoint:       o.Endpoint, Probe: o.Probe, CloudAPI: o.CloudAPI, Timeout: o.Timeout, MetadataTimeout: o.MetadataTimeout,
	}
	if err := options.NameNode(o.NodeName, host.Getenv, host.Hostname); err != nil {
		return nil, fmt.Errorf("--node-name or NODE_NAME %w", err)
	}
	if o.Kubeconfig != "" {
		if options.Kube, err = kube.FromKubeconfig(o.Kubeconfig, host.Dial); err != nil {
			return nil, err
		}
	}
	return resolver.New(options), nil
}

// ParseEndpoint checks the base URL that stands in for every metadata service.
func ParseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("want a URL of the form http://host:port, with no user or query")
	}
	return u, nil
}
