package platform

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Cloud describes one cloud. Only Name is required.
type Cloud struct {
	Name string

	// Base is the cloud that this one is a brand of. The brand wins where both match.
	Base string

	// Firmware, ProviderID, NodeMarker and ConfigMarker each name the cloud, in
	// that order. The groups of ProviderID that are named after a field give its value.
	Firmware     Marker
	ProviderID   *fact.Pattern
	NodeMarker   Marker
	ConfigMarker Marker
	// RuledOut marks a machine that only imitates this cloud.
	RuledOut Marker

	// Variant is a second name for the cloud, used where IsVariant is found.
	Variant   string
	IsVariant Marker

	// Ask reads the metadata service.
	Ask AskFunc
	// IPv6 is the address of that service on a machine that has no IPv4, if it has one.
	IPv6 string
	// MayAsk permits asking the service although nothing names the cloud.
	MayAsk Marker
	// AskOnlyIfNamed is for a service whose replies look like another cloud's.
	AskOnlyIfNamed bool
	// MayLackService marks a machine on which a service that has never answered is no failure.
	MayLackService Marker
	// NoService marks a machine whose metadata service must not be asked.
	NoService Marker
	// UnreachableHint is the remedy for a service that does not answer, or "" for the usual one.
	UnreachableHint func(e *Evidence) string

	// NodeKinds are the special kinds of Node that this cloud's markers look for.
	NodeKinds []NodeKind
	// NodeValues completes the values that a Node gives.
	NodeValues func(node Node, values fact.Values) fact.Values
	// Normalize is applied to the values of every source but overrides. It gives
	// each value one spelling, and drops placeholders.
	Normalize func(e *Evidence, values *fact.Values)
	// Candidates returns what else the evidence says on this cloud.
	Candidates func(e *Evidence) []Candidate

	// Has lists which of the fields ZoneID, ImageID and FaultDomain this cloud can give.
	Has []fact.Field

	API *API
	// Notices is nil on a cloud that has none.
	Notices *Notices
}

// AskFunc reads a metadata service. It returns a non-zero answer only after
// seeing the service's own shape, and may return part of one with an error.
type AskFunc func(ctx context.Context, e *Evidence, session *fetch.Session) (Answer, error)

// API is a cloud's management API, the source of last resort.
type API struct {
	Name string
	// Wanted reports whether the API could fill a gap in have.
	Wanted func(have fact.Values, provider string) bool
	// ConfirmsStale is set if a value that is stale counts as a gap.
	ConfirmsStale bool
	// HasTags is set if Lookup returns tags.
	HasTags bool
	// Lookup may return part of an answer with an error. An absence without an
	// HTTP status means that the API was not asked.
	Lookup func(ctx context.Context, q Query) (Answer, error)
}

// Query is the input of a Lookup.
type Query struct {
	Evidence *Evidence
	// Cloud is the label's value, which may be the name of a variant.
	Cloud string
	// Have is every value so far. Detected leaves out the overrides, which need
	// not be names that the API knows.
	Have     fact.Values
	Detected fact.Values

	// Outbound follows the proxy settings. Local never uses a proxy.
	Outbound fetch.Doer
	Local    fetch.Doer
	// OutboundTrusting is Outbound with more CA certificates, given as PEM.
	OutboundTrusting func(roots string) fetch.Doer
	// LocalWithTLS is Local for a server that has a CA or a name of its own.
	LocalWithTLS func(config *tls.Config) fetch.Doer
	// Metadata is nil if the metadata service may not be asked.
	Metadata       *fetch.Session
	MetadataFailed bool
}

// NoIdentity reports whether a problem with getting credentials from the
// metadata service just means that there are none to be had. A service that is
// down has been counted already.
func (q Query) NoIdentity(p *fact.Problem) bool {
	return q.Metadata == nil || q.MetadataFailed ||
		p.Status == http.StatusBadRequest || p.Status == http.StatusForbidden || p.Status == http.StatusNotFound
}

// ReadTags reads tags from a service that lists their keys, one to a line, and
// has each value at the path that pathOf gives. It returns nil if there is no list, or a read fails.
func ReadTags(r *fetch.KeyReader, list string, pathOf func(key string) string, allowed fact.Tags) fact.Tags {
	tags := allowed.From(func(yield func(key, value string) bool) {
		for line := range strings.Lines(list) {
			if key := strings.TrimSpace(line); allowed.Allows(key) && !yield(key, r.Want(pathOf(key), nil)) {
				return
			}
		}
	})
	if list == "" || r.Err() != nil {
		return nil
	}
	return tags
}

// WithoutLastPart cuts a zone's name at its last dash, which on many clouds
// leaves the region.
func WithoutLastPart(zone string) string {
	return zone[:max(0, strings.LastIndexByte(zone, '-'))]
}
