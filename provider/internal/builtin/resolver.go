package builtin

import (
	"net/url"
	"os"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// Options are the settings of detection that no reload changes.
type Options struct {
	NodeName                 string
	Kubeconfig               string
	Sysfs, ServiceAccount    string
	Endpoint                 *url.URL
	Probe                    resolver.Probe
	Tags                     fact.Tags
	Notices                  bool
	NoticesInterval          time.Duration
	StateFile                string
	CloudAPI                 bool
	Timeout, MetadataTimeout time.Duration
}

// NewResolver reads and checks the files that o names. It sends nothing.
func NewResolver(o Options, host fetch.Host) (*resolver.Resolver, error) {
	var err error
	options := resolver.Options{
		Clouds: Clouds(), Distributions: Distributions(), PlainObject: kubeadmConfig(), Hostname: host.MachineName(), Getenv: host.Getenv,
		Sysfs: os.DirFS(o.Sysfs), SMBIOS: platform.ParseSMBIOS(platform.SystemSMBIOS()), ServiceAccount: os.DirFS(o.ServiceAccount),
		Kube:           kube.InCluster(host, o.ServiceAccount),
		CurrentContext: func() string { return kube.CurrentContext(o.Kubeconfig, host.Getenv) },
		Local:          host.Transport(fetch.NewTransport(host.Dial)),
		Endpoint:       o.Endpoint, Notices: o.Notices, NoticesInterval: o.NoticesInterval, Tags: o.Tags,
		StateFile: o.StateFile, Probe: o.Probe, CloudAPI: o.CloudAPI, Timeout: o.Timeout, MetadataTimeout: o.MetadataTimeout,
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
