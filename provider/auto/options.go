package auto

import (
	"cmp"
	"context"
	"net"
	"os"
	"reflect"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Option configures detection.
type Option = config.Option

// Settings has a field for each detection flag of the exporter.
type Settings = provider.Settings

func newOptions(opts []Option) (config.Options, error) {
	o := config.Options{Settings: Settings{
		Sysfs: fact.DefaultSysfs, ServiceAccount: fact.DefaultServiceAccount, MetadataProbe: "auto",
		DetectionTimeout: fact.DefaultTimeout, MetadataTimeout: fact.DefaultMetadataTimeout,
		NoticesInterval: fact.DefaultNoticesInterval,
		Host:            provider.Host{Getenv: os.Getenv, Hostname: os.Hostname},
	}}
	for _, opt := range opts {
		if err := opt(&o); err != nil {
			return o, err
		}
	}
	return o, nil
}

func set(change func(*config.Options)) Option {
	return func(o *config.Options) error {
		change(o)
		return nil
	}
}

// WithSettings applies the fields of s that are not zero.
func WithSettings(s Settings) Option {
	return set(func(o *config.Options) {
		from, to := reflect.ValueOf(s), reflect.ValueOf(&o.Settings).Elem()
		for _, field := range reflect.VisibleFields(from.Type()) {
			if value := from.FieldByIndex(field.Index); !field.Anonymous && !value.IsZero() {
				to.FieldByIndex(field.Index).Set(value)
			}
		}
	})
}

// WithRegistry has the registry's providers asked before the built-in ones.
// CLOUD_PROVIDER then accepts their names too. The built-in ones are asked only
// if every detector returns provider.ErrNotDetected.
func WithRegistry(registry *provider.Registry) Option {
	return set(func(o *config.Options) { o.Registry = cmp.Or(registry, o.Registry) })
}

// WithMetadataEndpoint sends every request for a metadata service to this base
// URL, as the flag --metadata.endpoint does.
func WithMetadataEndpoint(baseURL string) Option {
	return func(o *config.Options) error {
		o.MetadataEndpoint = baseURL
		_, err := fetch.ParseEndpoint(baseURL) // an empty one is an error here, and not the default
		return err
	}
}

// WithSysfs sets where sysfs is mounted. The default is /sys.
func WithSysfs(dir string) Option {
	return set(func(o *config.Options) { o.Sysfs = dir })
}

// WithServiceAccount sets where the pod's service account is mounted.
func WithServiceAccount(dir string) Option {
	return set(func(o *config.Options) { o.ServiceAccount = dir })
}

// WithKubeconfig reads the Node with a kubeconfig instead of the pod's service account.
func WithKubeconfig(path string) Option {
	return set(func(o *config.Options) { o.Kubeconfig = path })
}

// WithAzureConfigFile reads an azure.json, as the flag --azure.config-file does.
func WithAzureConfigFile(path string) Option {
	return set(func(o *config.Options) { o.AzureConfigFile = path })
}

// WithCAFile adds the roots in a PEM file to those trusted for cloud APIs and sign-in.
func WithCAFile(path string) Option {
	return set(func(o *config.Options) { o.CAFile = path })
}

// WithoutCloudAPI keeps EC2 and Azure Resource Manager from being asked.
func WithoutCloudAPI() Option {
	return set(func(o *config.Options) { o.NoCloudAPI = true })
}

// WithDialer has every connection opened by dial, the cloud SDKs' included.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return set(func(o *config.Options) { o.Dial = dial })
}
