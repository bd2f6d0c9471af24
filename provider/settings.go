package provider

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Settings configures the built-in providers of package auto. The exporter's
// detection flags are bound to its fields. A zero field has its default. Name
// the fields in a literal, because later releases may add some.
type Settings struct {
	// CloudProvider forces a provider or a cloud, as --cloud-provider does.
	CloudProvider string
	// These override their labels, and beat variables and the config file.
	ClusterName, Region, Zone, InstanceType, AccountID string
	// NodeName is the name of the Kubernetes Node, as --node-name.
	NodeName string

	// DetectionTimeout limits one detection. The default is ten seconds. A
	// collector has its own limit, which collector.WithTimeout sets.
	DetectionTimeout time.Duration
	// MetadataTimeout limits one metadata request. The default is a second.
	MetadataTimeout time.Duration
	// MetadataProbe is "auto", "always" or "never", as --metadata.probe.
	MetadataProbe string
	// MetadataEndpoint is a base URL that gets every request for a metadata service.
	MetadataEndpoint string
	// NoCloudAPI keeps EC2 and Azure Resource Manager from being asked.
	NoCloudAPI bool
	// OneShot is for a program that detects once and exits, as the command detect
	// does. Within DetectionTimeout, it retries a source that is throttled or has
	// a fault, and waits for the state file to be written.
	OneShot bool

	// Sysfs is where sysfs is mounted. The default is /sys.
	Sysfs string
	// ServiceAccount is where the pod's service account is mounted.
	ServiceAccount string
	// Kubeconfig is used to read the Node, instead of the pod's service account.
	Kubeconfig string
	// AzureConfigFile is an azure.json, as --azure.config-file.
	AzureConfigFile string
	// AzureEnvironmentFile is as --azure.environment-file.
	AzureEnvironmentFile string
	// AzureResourceManagerEndpoint is as --azure.resource-manager-endpoint.
	AzureResourceManagerEndpoint string
	// ConfigFile is as --config.file. Its connectivity_urls are not checked.
	ConfigFile string
	// ProxyFile is as --proxy.file.
	ProxyFile string
	// ProxyFileIsOptional leaves out the warning that ProxyFile does not exist yet.
	ProxyFileIsOptional bool
	// AllowBadProxyFile lets detection start although the proxy file is bad.
	// Whatever needs the proxy then fails until the file is corrected.
	AllowBadProxyFile bool
	// CAFile has extra CA certificates for cloud APIs, sign-in and proxies.
	CAFile string
	// StateFile keeps the built-in result across restarts, as --state.file does.
	StateFile string

	// Tags are the keys of the tags to read, as --tags.allow.
	Tags []string
	// Notices has a collector poll for interruption and maintenance notices, as
	// --notices does. Polling changes how Azure and Compute Engine behave.
	Notices bool
	// NoticesInterval is the time between polls. The default is five seconds.
	NoticesInterval time.Duration

	Host
}

// Host is what detection takes from the operating system, apart from files. A
// nil field is the system's own.
type Host struct {
	// Getenv reads the environment. The cloud SDKs read their credentials' variables themselves.
	Getenv   func(name string) string
	Hostname func() (string, error)
	// Dial opens every connection, the cloud SDKs' included.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Transport gets every request in place of the network. It is for tests, since
	// the proxy and the CA certificates then have no effect.
	Transport http.RoundTripper
}
