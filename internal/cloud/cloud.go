// Package cloud says what the exporter needs to know about a cloud, and holds
// the clouds that take only a request or two.
//
// A cloud's code fetches and parses. Precedence, validation, kept values,
// waits, logs and metrics are the resolver's.
package cloud

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Cloud describes one cloud. Only Name is required.
type Cloud struct {
	Name string

	// Firmware, ProviderID and File each name the cloud, in that order. The
	// groups of ProviderID that are named after a field give its value.
	Firmware   evidence.Marker
	ProviderID *regexp.Regexp
	File       evidence.Marker
	// RuledOut marks a machine that only imitates this cloud.
	RuledOut evidence.Marker

	// Variant is a second name for the cloud, used where IsVariant finds grounds.
	Variant   string
	IsVariant func(e *evidence.Evidence, provider string) string

	// Ask reads the metadata service. It returns a non-zero answer only after
	// seeing the cloud's own shape, and may return part of one with an error.
	Ask func(ctx context.Context, e *evidence.Evidence, session *fetch.Session) (evidence.Answer, error)
	// Variable is the vendor's variable that permits asking.
	Variable string
	// NoService marks a machine whose metadata service must not be asked.
	NoService evidence.Marker
	// Unblock is the remedy for a service that is silent, if it has a usual cause.
	Unblock string

	// Node returns the values that a Node gives, completed and spelled in this
	// cloud's way.
	Node func(node evidence.Node, values fact.Values) fact.Values
	// Claims returns what else the evidence says on this cloud.
	Claims func(e *evidence.Evidence, provider string) []fact.Claim

	API *API
}

// API is a cloud's management API, the source of last resort.
type API struct {
	Name string
	// Wanted reports whether the API could fill a gap in have.
	Wanted func(have fact.Values, provider string) bool
	// Lookup may return part of an answer with an error. An absence without an
	// HTTP status means that the API was not asked.
	Lookup func(ctx context.Context, q Query) (evidence.Answer, error)
}

// Query is what a Lookup has to go on.
type Query struct {
	Evidence *evidence.Evidence
	Provider string
	Cloud    string
	// Have is every value so far. Detected leaves out the overrides, which need
	// not be names that the API knows.
	Have     fact.Values
	Detected fact.Values

	// Outbound follows the proxy settings. Local never uses a proxy.
	Outbound fetch.Doer
	Local    fetch.Doer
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

// WithoutLastPart cuts a zone's name at its last dash, which on many clouds
// leaves the region.
func WithoutLastPart(zone string) string {
	return zone[:max(0, strings.LastIndexByte(zone, '-'))]
}
