// Package resolver turns evidence into a snapshot. It decides what may be asked,
// what the machine is, and how long to back off from a cloud API. Each step of a
// detection has its own file.
package resolver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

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

	kubeGuard, metadataGuard, apiGuard fetch.Guard
}

// history is what outlives a detection. A cancelled detection leaves it as it was.
type history struct {
	state
	firmware platform.Firmware
	// config is that of the last detection, or nil before the first.
	config *config.Loaded
	// fileRead is set once the state file has nothing more to give, and fileOwned
	// while it is about this machine.
	fileRead, fileOwned bool
}

// New checks the settings, whose defaults have been filled in. It sends nothing.
func New(s provider.Settings, tables platform.Tables) (*Resolver, error) {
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
		Settings: s, Tables: tables, idle: make(chan history, 1),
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
	names := []string{fact.Generic}
	for _, d := range r.Distributions {
		names = append(names, d.Name)
	}
	for _, c := range r.Clouds {
		names = append(names, c.Name, cmp.Or(c.Variant, c.Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Detect runs one detection, after any that is already running. What goes
// wrong is in the snapshot; the only error is that of ctx.
func (r *Resolver) Detect(ctx context.Context, current config.State) (*fact.Snapshot, error) {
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
	for wait := firstRetryWait; ; wait *= 2 {
		d := newDetection(r, past, current)
		if snapshot != nil {
			d.endOutageWait()
		}
		d.askSources(limited)
		if errors.Is(ctx.Err(), context.Canceled) {
			// Its requests failed because they were cancelled, which says nothing about the sources.
			return nil, ctx.Err()
		}
		if snapshot != nil && limited.Err() != nil { // a retry that was cut off knows less
			return snapshot, nil
		}
		snapshot = d.snapshot()
		past = d.save(limited, snapshot)
		if !r.OneShot || !worthRetrying(snapshot) || !sleepWithin(limited, wait) {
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
	if len(d.past.Sources) == 0 || d.moved {
		return nil
	}
	snapshot := d.snapshot()
	snapshot.Restored = true
	return snapshot
}

// Complete returns the result of a provider that a Go program added, with the
// node's name and the overrides.
func (r *Resolver) Complete(added *fact.Snapshot, current config.State) *fact.Snapshot {
	s := *added
	token, _ := platform.ReadToken(os.DirFS(r.ServiceAccount)) // only for the node's name
	s.Node = cmp.Or(r.nameNode(token, r.Getenv("KUBERNETES_SERVICE_HOST") != ""), s.Node)
	s.Warnings, s.HasHistory = slices.Clone(current.Warnings), true

	custom := s.Memory[fact.Custom]
	custom.Claims = slices.DeleteFunc(slices.Clone(custom.Claims), func(c fact.Claim) bool {
		return current.Overrides[c.Field] != ""
	})
	s.Memory = maps.Clone(s.Memory)
	s.Memory[fact.Custom] = custom
	s.Memory[fact.Override] = withClaims(fact.Entry{}, platform.Candidate{Values: current.Overrides}, s.At)
	s.FillFromMemory()
	return &s
}
