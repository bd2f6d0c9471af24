// Package resolver turns evidence into a snapshot. All policy lives here: what
// may be asked, which source wins, what is kept through an outage, and how long
// to back off from a cloud API. Each step of a detection has its own file.
package resolver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Probe says when a metadata service may be asked.
type Probe string

// The values of Probe.
const (
	ProbeAuto   Probe = "auto"
	ProbeAlways Probe = "always"
	ProbeNever  Probe = "never"
)

// Options are the platforms and the sources of a Resolver. No reload changes them.
type Options struct {
	Clouds        []platform.Cloud
	Distributions []platform.Distribution
	// PlainObject is read in a cluster that matches no distribution.
	PlainObject *platform.Object

	Getenv func(string) string
	Sysfs  fs.FS
	// SMBIOS is what the firmware's table says, for a machine with no DMI files.
	SMBIOS         platform.Firmware
	ServiceAccount fs.FS
	// NodeName was given by the user. Hostname is the fallback.
	NodeName, Hostname string
	// Kube is nil if there is no Kubernetes API to call.
	Kube *kube.API
	// CurrentContext returns the name of the kubeconfig's context.
	CurrentContext func() string

	// Local carries requests that never use a proxy.
	Local http.RoundTripper
	// Endpoint, if not nil, receives every request to a metadata service.
	Endpoint *url.URL
	Probe    Probe
	CloudAPI bool
	// Tags are the allowed tags, with no values.
	Tags fact.Tags
	// Notices has each snapshot carry the way to poll its cloud.
	Notices         bool
	NoticesInterval time.Duration
	// StateFile, if not empty, keeps the result across restarts.
	StateFile       string
	Timeout         time.Duration
	MetadataTimeout time.Duration
}

// Resolver detects, and keeps what it needs from one detection to the next.
type Resolver struct {
	Options
	// idle holds the state while no detection runs, so it also serves as the lock.
	idle chan state
	// stateFile is nil without Options.StateFile.
	stateFile *stateFile

	kubeGuard, metadataGuard, apiGuard fetch.Guard
}

// New returns a Resolver that has not detected yet.
func New(options Options) *Resolver {
	r := &Resolver{Options: options, idle: make(chan state, 1)}
	r.idle <- state{}
	if options.StateFile != "" {
		r.stateFile = &stateFile{path: options.StateFile}
	}
	return r
}

// Names returns every name that can be forced.
func (r *Resolver) Names() []string {
	names := []string{fact.Generic}
	for _, d := range r.Distributions {
		names = append(names, d.Name)
	}
	for _, c := range r.Clouds {
		if names = append(names, c.Name); c.Variant != "" {
			names = append(names, c.Variant)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Detect runs one detection, after any that is already running. What goes
// wrong is in the snapshot; the only error is that of ctx.
func (r *Resolver) Detect(ctx context.Context, current config.State) (*fact.Snapshot, error) {
	var before state
	select {
	case before = <-r.idle:
		defer func() { r.idle <- before }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	d := newDetection(r, before, current)
	snapshot := d.run(limited)
	if errors.Is(ctx.Err(), context.Canceled) {
		// Its failures mean nothing, so its state is dropped. An API's answer is still good.
		if before.answeredBy == d.state.answeredBy {
			before.api = d.state.api
		}
		return nil, ctx.Err()
	}
	snapshot.First = d.first
	if r.stateFile != nil {
		snapshot.Warnings = append(snapshot.Warnings, r.stateFile.write(d.document(snapshot))...)
	}
	before = d.state
	return snapshot, nil
}

// Complete returns the result of a provider that a Go program added, with the
// node's name and the overrides.
func (r *Resolver) Complete(added *fact.Snapshot, state config.State) *fact.Snapshot {
	s := *added
	token, _ := platform.ReadToken(r.ServiceAccount) // only for the node's name
	s.Node, s.Warnings = cmp.Or(r.nameNode(token, r.Getenv("KUBERNETES_SERVICE_HOST") != ""), s.Node), slices.Clone(state.Settings.Warnings)
	for f, value := range state.Settings.Overrides {
		if value != "" {
			s.Fields[f] = fact.Value{Value: value, Source: fact.Override, Seen: s.At}
		}
	}
	return &s
}
