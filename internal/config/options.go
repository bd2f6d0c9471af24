package config

import (
	"context"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Option is auto.Option.
type Option func(*Options) error

// Options are the settings of a detector.
type Options struct {
	provider.Settings
	Registry *provider.Registry
	// Parts, if not nil, is filled in. Detect then leaves reloads to the caller.
	Parts *Parts
}

// Parts are what the server needs of a detector beside its results.
type Parts struct {
	Reloader *Reloader
	// FollowNodes is that of the resolver.
	FollowNodes func(ctx context.Context, publish func(*fact.Nodes))
}

// WithParts returns the option that fills in parts. A program outside this module cannot have it.
func WithParts(parts *Parts) Option {
	return func(o *Options) error {
		o.Parts = parts
		return nil
	}
}
