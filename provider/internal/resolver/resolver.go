// Package resolver turns evidence into a snapshot. A detection asks the sources, with a file for each step.
// resolve, which is pure, turns their answers and the memory into the labels and the next memory.
package resolver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// The values of Settings.MetadataProbe.
const (
	probeAuto   = "auto"
	probeAlways = "always"
	probeNever  = "never"
)

// Resolver detects, and remembers what each source gave.
type Resolver struct {
	provider.Settings
	platform.Tables

	// registry has the providers that a program has added.
	registry *provider.Registry
	// endpoint, if not nil, receives every request to a metadata service.
	endpoint *url.URL
	// allowedTags have no values.
	allowedTags fact.Tags
	// smbios is what the firmware's table says, for a machine with no DMI files.
	smbios platform.Firmware
	// kube is nil if there is no Kubernetes API to call.
	kube *kube.API
	// file is nil without Settings.StateFile.
	file *stateFile
	// idle holds the history while no detection runs, so it also serves as the lock.
	idle chan history

	// own is the last detection, for the cluster scope. changed wakes that.
	own     atomic.Pointer[ownMachine]
	changed chan struct{}

	addedGuard, kubeGuard, metadataGuard, apiGuard fetch.Guard
}

// history is what outlives a detection. A cancelled detection leaves it as it was.
type history struct {
	state
	firmware platform.Firmware
	// config is that of the last detection, or nil before the first.
	config *config.Loaded
	file   fileStatus
}

// New checks the settings, whose defaults have been filled in. It sends nothing. added may be nil.
func New(s provider.Settings, tables platform.Tables, added *provider.Registry) (*Resolver, error) {
	s.MetadataProbe = strings.ToLower(s.MetadataProbe)
	s.NodeName = cmp.Or(strings.TrimSpace(s.NodeName), strings.TrimSpace(s.Getenv("NODE_NAME")))
	if !slices.Contains([]string{probeAuto, probeAlways, probeNever}, s.MetadataProbe) {
		return nil, fmt.Errorf("MetadataProbe: %q is not one of auto, always and never", s.MetadataProbe)
	}
	if s.DetectionTimeout < 0 || s.MetadataTimeout < 0 {
		return nil, errors.New("a timeout is negative")
	}
	if err := fact.CheckValue(s.NodeName); err != nil {
		return nil, fmt.Errorf("--node-name or NODE_NAME %w", err)
	}

	r := &Resolver{
		Settings: s, Tables: tables, registry: cmp.Or(added, &provider.Registry{}),
		idle: make(chan history, 1), changed: make(chan struct{}, 1),
		smbios: platform.ParseSMBIOS(platform.SystemSMBIOS()),
		kube:   kube.InCluster(s.Host, s.ServiceAccount),
	}
	r.idle <- history{}
	var err error
	if r.allowedTags, err = fact.AllowTags(s.Tags); err != nil {
		return nil, fmt.Errorf("--tags.allow: %w", err)
	}
	if strings.TrimSpace(s.MetadataEndpoint) != "" {
		if r.endpoint, err = fetch.ParseEndpoint(s.MetadataEndpoint); err != nil {
			return nil, err
		}
	}
	if s.Kubeconfig != "" {
		if r.kube, err = kube.FromKubeconfig(s.Kubeconfig, s.Host); err != nil {
			return nil, err
		}
	}
	if s.StateFile != "" {
		r.file = &stateFile{path: s.StateFile, write: config.WritePrivateFile}
	}
	return r, nil
}

// Names returns every name that can be forced.
func (r *Resolver) Names() []string {
	names := append(r.registry.Names(), fact.Generic)
	for _, d := range r.Distributions {
		names = append(names, d.Name)
	}
	for _, c := range r.Clouds {
		names = append(names, c.Name, cmp.Or(c.Variant, c.Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Detect runs one detection, after any that is already running. What goes wrong is in the snapshot, after the
// given warnings. The error is that of ctx, or of an added provider.
func (r *Resolver) Detect(ctx context.Context, current config.State, warnings ...string) (*fact.Snapshot, error) {
	var past history
	select {
	case past = <-r.idle:
		defer func() { r.idle <- past }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	limited, cancel := context.WithTimeout(ctx, r.DetectionTimeout)
	defer cancel()
	var snapshot *fact.Snapshot
	for try := 1; ; try++ {
		if try > 1 {
			past.Sources = withoutOutageWait(past.Sources, r.DetectionTimeout)
		}
		d := newDetection(r, past, current)
		d.warnings = append(d.warnings, warnings...)
		askBuiltIn, err := d.askAdded(limited)
		if askBuiltIn {
			d.askBuiltIn(limited)
		}
		switch {
		case errors.Is(ctx.Err(), context.Canceled):
			// Its requests failed because they were cancelled, which says nothing about the sources.
			return nil, ctx.Err()
		case err != nil:
			return nil, err
		case try > 1 && limited.Err() != nil: // a retry that was cut off knows less
			return snapshot, nil
		}
		past, snapshot = d.finish(limited)
		r.tellCluster(d, snapshot)
		if !r.OneShot || !worthRetrying(snapshot) || !sleepWithin(limited, try) {
			return snapshot, nil
		}
	}
}

// local returns a transport that never uses a proxy. ipv6 is as in platform.Cloud, and config may be nil.
func (r *Resolver) local(ipv6 string, config *tls.Config) http.RoundTripper {
	transport := fetch.NewTransport(r.Dial)
	transport.DialContext, transport.TLSClientConfig = fetch.WithIPv6Fallback(transport.DialContext, ipv6), config
	return fetch.OrHostTransport(transport, r.Host)
}

// Saved returns the result that the state file and the local sources give, or nil
// if the file has nothing about this machine. It can run beside a detection.
func (r *Resolver) Saved(current config.State) *fact.Snapshot {
	if r.file == nil {
		return nil
	}
	d := newDetection(r, history{}, current)
	decided, file := d.decide()
	if file != ours || d.saved.Version == 0 {
		return nil
	}
	snapshot := d.snapshot(decided)
	snapshot.Restored = true
	return snapshot
}
