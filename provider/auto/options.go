package auto

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// Option configures detection.
type Option func(*options) error

type options struct {
	detection builtin.Options
	config    config.Flags
	azure     azure.Options
	host      fetch.Host
	registry  *provider.Registry
}

func newOptions(opts []Option) (options, error) {
	o := options{
		host: fetch.SystemHost(),
		detection: builtin.Options{
			Sysfs: fact.DefaultSysfs, ServiceAccount: fact.DefaultServiceAccount, Probe: resolver.ProbeAuto, CloudAPI: true,
			Timeout: fact.DefaultTimeout, MetadataTimeout: fact.DefaultMetadataTimeout, NoticesInterval: fact.DefaultNoticesInterval,
		},
	}
	for _, opt := range opts {
		if err := opt(&o); err != nil {
			return o, err
		}
	}
	o.azure.EnvironmentFile = cmp.Or(o.azure.EnvironmentFile, strings.TrimSpace(o.host.Getenv("AZURE_ENVIRONMENT_FILEPATH")))
	return o, nil
}

// SetHost is for fetch.HostOption.
func (o *options) SetHost(host fetch.Host) {
	o.host = host
}

func set(change func(*options)) Option {
	return func(o *options) error {
		change(o)
		return nil
	}
}

// WithRegistry has the registry's providers asked before the built-in ones.
// CLOUD_PROVIDER then accepts their names too. The built-in ones are asked only
// if every detector returns provider.ErrNotDetected.
func WithRegistry(registry *provider.Registry) Option {
	return set(func(o *options) { o.registry = cmp.Or(registry, o.registry) })
}

// WithMetadataEndpoint sends every request for a metadata service to this base
// URL, as the flag --metadata.endpoint does.
func WithMetadataEndpoint(baseURL string) Option {
	return func(o *options) (err error) {
		if o.detection.Endpoint, err = fetch.ParseEndpoint(baseURL); err != nil {
			return fmt.Errorf("metadata endpoint: %w", err)
		}
		return nil
	}
}

// WithSysfs sets where sysfs is mounted. The default is /sys.
func WithSysfs(dir string) Option {
	return set(func(o *options) { o.detection.Sysfs = dir })
}

// WithServiceAccount sets where the pod's service account is mounted.
func WithServiceAccount(dir string) Option {
	return set(func(o *options) { o.detection.ServiceAccount = dir })
}

// WithKubeconfig reads the Node with a kubeconfig instead of the pod's service account.
func WithKubeconfig(path string) Option {
	return set(func(o *options) { o.detection.Kubeconfig = path })
}

// WithAzureConfigFile reads an azure.json, as the flag --azure.config-file does.
func WithAzureConfigFile(path string) Option {
	return set(func(o *options) { o.azure.ConfigFile = path })
}

// WithCAFile adds the roots in a PEM file to those trusted for cloud APIs and sign-in.
func WithCAFile(path string) Option {
	return set(func(o *options) { o.config.CAFile = path })
}

// WithoutCloudAPI keeps EC2 and Azure Resource Manager from being asked.
func WithoutCloudAPI() Option {
	return set(func(o *options) { o.detection.CloudAPI = false })
}

// WithDialer has every connection opened by dial, the cloud SDKs' included.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return set(func(o *options) { o.host.Dial = dial })
}
