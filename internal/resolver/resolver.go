// Package resolver turns evidence into a snapshot. All policy lives here: what
// may be asked, which source wins, what is kept through an outage, how long a
// cloud API is left alone, and when a detection has failed.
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

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/distro"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
)

// Probe says when a metadata service may be asked.
type Probe string

// The values of Probe.
const (
	ProbeAuto   Probe = "auto"
	ProbeAlways Probe = "always"
	ProbeNever  Probe = "never"
)

// Options is the world that a Resolver looks at, and what does not change
// while it runs.
type Options struct {
	Clouds []cloud.Cloud

	Getenv         func(string) string
	Sysfs          fs.FS
	ServiceAccount fs.FS
	// NodeName was given by the user. Hostname stands in if nothing else names the node.
	NodeName, Hostname string
	// Kube is nil if there is no Kubernetes API to call.
	Kube *kube.API
	// CurrentContext returns the name of the kubeconfig's context.
	CurrentContext func() string

	// Local carries requests that never use a proxy.
	Local http.RoundTripper
	// Endpoint, if not nil, receives every request to a metadata service.
	Endpoint        *url.URL
	Probe           Probe
	CloudAPI        bool
	Timeout         time.Duration
	MetadataTimeout time.Duration
}

// Resolver detects, and remembers what it needs from one detection to the next.
type Resolver struct {
	Options
	distros []distro.Distro
	// idle holds the memory while no detection runs.
	idle chan memory

	kubeGuard, apiGuard fetch.Guard
}

// memory is what outlives a detection. It holds no pointer that a detection
// writes through, so a cancelled one leaves no trace.
type memory struct {
	kept knowledge
	// lastClaims and seen are the last valid claims, and when each value was last given.
	lastClaims []fact.Claim
	seen       map[sighting]time.Time
	wait       apiWait
	// settings are those of the last detection.
	settings *config.Settings
}

// knowledge is evidence, with a note of whose it is.
type knowledge struct {
	evidence.Evidence
	// host is the cloud that gave Metadata and API.
	host string
	// object is the Kubernetes object that gave Object.
	object  kube.Ref
	hasNode bool
}

// New returns a Resolver with empty Settings.
func New(options Options) *Resolver {
	r := &Resolver{Options: options, distros: distro.All(), idle: make(chan memory, 1)}
	r.idle <- memory{}
	return r
}

// Names returns every name that can be forced.
func (r *Resolver) Names() []string {
	names := []string{fact.Generic}
	for _, d := range r.distros {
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
func (r *Resolver) Detect(ctx context.Context, state config.State) (*fact.Snapshot, error) {
	var before memory
	select {
	case before = <-r.idle:
		defer func() { r.idle <- before }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	d := &detection{Resolver: r, memory: before, outbound: state.Route, began: time.Now()}
	if d.settings = state.Settings; d.settings != before.settings {
		d.wait = apiWait{}
	}
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	snapshot := d.run(limited)
	if errors.Is(ctx.Err(), context.Canceled) {
		// What failed did so because it was cut off. An API's answer stays good.
		if before.kept.host == d.kept.host {
			before.kept.API = d.kept.API
		}
		return nil, ctx.Err()
	}
	snapshot.First = before.settings == nil
	before = d.memory
	return snapshot, nil
}

// Complete returns the result of a provider that a Go program added, with the
// node's name and the overrides.
func (r *Resolver) Complete(added *fact.Snapshot, state config.State) *fact.Snapshot {
	s := *added
	token, _ := evidence.ReadToken(r.ServiceAccount) // only for the node's name
	s.Node, s.Warnings = cmp.Or(r.NodeName, token.NodeName, s.Node, r.Hostname), slices.Clone(state.Settings.Warnings)
	for f, value := range state.Settings.Overrides {
		if value != "" {
			s.Fields[f] = fact.Value{Value: value, Source: fact.Override, Seen: s.At}
		}
	}
	return &s
}
