package auto

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/custom"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// addedProviders are those of WithRegistry.
type addedProviders struct {
	registry *provider.Registry
	reader   custom.Reader
	// last is the last result, built-in or not, without the overrides of an added provider.
	last atomic.Pointer[fact.Snapshot]
}

// addedThenBuiltIn asks the built-in providers only if no added one recognises
// the machine. An added one that fails might be the right one, so its error
// keeps the last result, or is returned if there is none.
func (d *Detector) addedThenBuiltIn(ctx context.Context, state config.State) (*fact.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, d.resolver.DetectionTimeout)
	defer cancel()
	forced, last := state.Provider, d.added.last.Load()
	var detector provider.Detector = d.added.registry
	limited := ctx
	if forced == "" {
		limited, cancel = fetch.HalfDeadline(ctx) // the built-in sources may be needed after it
		defer cancel()
	} else if detector, _ = d.added.registry.Lookup(forced); detector == nil {
		return d.builtIn(ctx, state, nil)
	}

	s, err := d.added.reader.Read(limited, detector, last)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	case err == nil:
	case forced != "":
		if s.Provider.Source == fact.NoSource {
			s.Provider = fact.Choice{Name: forced, Why: "it is forced by the configuration", Source: fact.Override}
		}
	case errors.Is(err, provider.ErrNotDetected):
		return d.builtIn(ctx, state, s)
	case last == nil:
		return nil, err
	}
	d.added.last.Store(s)
	return d.resolver.Complete(s, state), nil
}

// builtIn runs the built-in detection. declined is the registry's result, if it was asked.
func (d *Detector) builtIn(ctx context.Context, state config.State, declined *fact.Snapshot) (*fact.Snapshot, error) {
	s, err := d.resolver.Detect(ctx, state)
	if err != nil {
		return nil, err
	}
	if declined != nil {
		s.Attempts, s.Calls = slices.Concat(declined.Attempts, s.Attempts), slices.Concat(declined.Calls, s.Calls)
	}
	d.added.last.Store(new(*s))
	return s, nil
}
