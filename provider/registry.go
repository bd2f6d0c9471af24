package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Registry is an ordered list of named detectors, and is itself a Detector.
// The zero value is empty and ready to use. It is safe for concurrent use.
type Registry struct {
	mu        sync.RWMutex
	names     []string
	detectors []Detector
}

// Register adds a detector after those already there. Its name is the one that
// CLOUD_PROVIDER accepts, in any letter case, and must not be taken.
func (r *Registry) Register(name string, detector Detector) error {
	name = strings.TrimSpace(name)
	if name == "" || detector == nil {
		return errors.New("a provider needs a name and a detector")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index(name) >= 0 {
		return fmt.Errorf("provider %q is already registered", name)
	}
	r.names = append(r.names, name)
	r.detectors = append(r.detectors, detector)
	return nil
}

// Names returns the registered names, in order.
func (r *Registry) Names() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.names)
}

// Lookup returns the detector of that name, in any letter case.
func (r *Registry) Lookup(name string) (Detector, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if i := r.index(name); i >= 0 {
		return r.detectors[i], true
	}
	return nil, false
}

// Detect asks each detector in turn and returns the first answer that is not
// ErrNotDetected. An error ends the search too: a detector that cannot tell
// may be the right one, and a later match would then be a guess.
func (r *Registry) Detect(ctx context.Context) (Provider, error) {
	r.mu.RLock()
	detectors := slices.Clone(r.detectors)
	r.mu.RUnlock()
	for _, detector := range detectors {
		if p, err := detector.Detect(ctx); !errors.Is(err, ErrNotDetected) {
			return p, err
		}
	}
	return nil, ErrNotDetected
}

func (r *Registry) index(name string) int {
	return slices.IndexFunc(r.names, func(n string) bool { return strings.EqualFold(n, name) })
}
