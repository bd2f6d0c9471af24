package auto

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// Settings has a field for each detection flag of the exporter that has no
// Option of its own. A zero field leaves its setting as it is. Name the fields
// in a literal, because later releases may add some.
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

	// AzureEnvironmentFile is as --azure.environment-file.
	AzureEnvironmentFile string
	// AzureResourceManagerEndpoint is as --azure.resource-manager-endpoint.
	AzureResourceManagerEndpoint string
	// ConfigFile is as --config.file. Its connectivity_urls are not checked.
	ConfigFile string
	// ProxyFile is as --proxy.file.
	ProxyFile string
	// StateFile keeps the built-in result across restarts, as --state.file does.
	StateFile string
	// Tags are the keys of the tags to read, as --tags.allow.
	Tags []string
	// Notices has a collector poll for interruption and maintenance notices, as
	// --notices does. Polling changes how Azure and Compute Engine behave.
	Notices bool
	// NoticesInterval is the time between polls. The default is five seconds.
	NoticesInterval time.Duration
}

// WithSettings applies the fields of s that are not zero.
func WithSettings(s Settings) Option {
	return func(o *options) error {
		d, c := &o.detection, &o.config
		d.Probe = cmp.Or(resolver.Probe(strings.ToLower(s.MetadataProbe)), d.Probe)
		switch {
		case d.Probe != resolver.ProbeAuto && d.Probe != resolver.ProbeAlways && d.Probe != resolver.ProbeNever:
			return fmt.Errorf("MetadataProbe: %q is not one of auto, always and never", s.MetadataProbe)
		case s.DetectionTimeout < 0 || s.MetadataTimeout < 0:
			return errors.New("a timeout is negative")
		}
		if len(s.Tags) > 0 {
			var err error
			if d.Tags, err = fact.AllowTags(s.Tags); err != nil {
				return fmt.Errorf("--tags.allow: %w", err)
			}
		}
		d.Notices, d.NoticesInterval = s.Notices || d.Notices, cmp.Or(s.NoticesInterval, d.NoticesInterval)
		d.NodeName, d.StateFile = cmp.Or(s.NodeName, d.NodeName), cmp.Or(s.StateFile, d.StateFile)
		d.Timeout, d.MetadataTimeout = cmp.Or(s.DetectionTimeout, d.Timeout), cmp.Or(s.MetadataTimeout, d.MetadataTimeout)
		o.azure.EnvironmentFile = cmp.Or(s.AzureEnvironmentFile, o.azure.EnvironmentFile)
		o.azure.Endpoint = cmp.Or(s.AzureResourceManagerEndpoint, o.azure.Endpoint)
		c.Provider, c.ConfigFile, c.ProxyFile = cmp.Or(s.CloudProvider, c.Provider), cmp.Or(s.ConfigFile, c.ConfigFile), cmp.Or(s.ProxyFile, c.ProxyFile)
		c.Overrides = fact.Values{
			fact.Cluster: s.ClusterName, fact.Region: s.Region, fact.Zone: s.Zone, fact.InstanceType: s.InstanceType, fact.AccountID: s.AccountID,
		}.Or(c.Overrides)
		return nil
	}
}
