package config

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// pollInterval is how often files are compared. Their content is compared, so it
// does not matter how they were replaced or what file system holds them.
const pollInterval = 500 * time.Millisecond

// Files holds a hash of each file that a load read, by path.
type Files map[string][sha256.Size]byte

func hashFile(path string) [sha256.Size]byte {
	data, err := ReadBytes(path)
	if err != nil {
		data = []byte(err.Error())
	}
	return sha256.Sum256(data)
}

// Add is called before a file is read, so that no change is missed.
func (f Files) Add(paths ...string) {
	for _, path := range paths {
		if path != "" {
			f[path] = hashFile(path)
		}
	}
}

// Changed reports whether a file differs from when it was added.
func (f Files) Changed() bool {
	for path, hash := range f {
		if hashFile(path) != hash {
			return true
		}
	}
	return false
}

// State is the settings in force. It is never changed once made.
type State struct {
	// Loaded is the same pointer until a reload changes something.
	*Loaded
	// Route sends requests with the proxy and the CA certificates of Loaded.
	Route    *fetch.Route
	LoadedAt time.Time
	// ModifiedAt is when a file had last been modified, at the start.
	ModifiedAt time.Time
	// Err is why the last reload failed, if it did.
	Err error
}

// Reloader keeps the last good settings.
type Reloader struct {
	state atomic.Pointer[State]

	// mu serialises reloads. Current does not take it.
	mu       sync.Mutex
	loader   Loader
	files    Files
	onReload func(before, after State)
}

// load is the result of reading every file once.
type load struct {
	loaded Loaded
	files  Files
	err    error
}

func (l load) sameResult(other load) bool {
	return reflect.DeepEqual(l.loaded, other.loaded) && fmt.Sprint(l.err) == fmt.Sprint(other.err)
}

// NewReloader loads the settings for the first time.
func NewReloader(loader Loader) (*Reloader, error) {
	r := &Reloader{loader: loader}
	first := r.loader.load()
	// An editor empties a file before it writes it, and an empty proxy file means "direct".
	if r.loader.hadProxyFile && first.loaded.Proxy == (fetch.Proxy{}) &&
		time.Since(modifiedAt(loader.ProxyFile)).Abs() < pollInterval {
		time.Sleep(pollInterval)
		first = r.loader.load()
	}
	state := State{Loaded: &first.loaded, Route: r.newRoute(first.loaded), LoadedAt: time.Now(), Err: first.err}
	if first.err != nil {
		if !loader.AllowBadProxyFile || !first.loaded.Proxy.Unknown {
			return nil, first.err
		}
		state.LoadedAt = time.Unix(0, 0)
	}
	for path := range first.files {
		if at := modifiedAt(path); at.After(state.ModifiedAt) {
			state.ModifiedAt = at
		}
	}
	r.files = first.files
	r.state.Store(&state)
	return r, nil
}

// modifiedAt returns the zero time for a file that is not there.
func modifiedAt(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (r *Reloader) newRoute(s Loaded) *fetch.Route {
	return fetch.NewRoute(s.Proxy, s.Roots, r.loader.Host)
}

// Current returns the settings in force.
func (r *Reloader) Current() State {
	return *r.state.Load()
}

// OnReload sets what is called after each reload, good or bad, and before the
// old route is closed.
func (r *Reloader) OnReload(reloaded func(before, after State)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.onReload = reloaded
}

// ReloadIfChanged has the debounce of Watch. It returns why the files are bad.
func (r *Reloader) ReloadIfChanged(ctx context.Context) error {
	if pending := r.poll(nil); pending != nil {
		select {
		case <-time.After(pollInterval):
			r.poll(pending)
		case <-ctx.Done():
		}
	}
	return r.Current().Err
}

// Reload reads the files. If one is bad, nothing changes.
func (r *Reloader) Reload() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.loader.load()
	r.apply(l)
	return l.err
}

func (r *Reloader) apply(l load) {
	before := r.Current()
	after := before
	r.files, after.Err = l.files, l.err
	if l.err == nil {
		after.LoadedAt = time.Now()
		if !reflect.DeepEqual(l.loaded, *before.Loaded) {
			after.Loaded = &l.loaded
		}
		if l.loaded.Proxy != before.Proxy || l.loaded.Roots != before.Roots {
			after.Route = r.newRoute(l.loaded)
			defer before.Route.Close()
		}
	}
	r.state.Store(&after)
	if r.onReload != nil {
		r.onReload(before, after)
	}
}

// Watch reloads on each signal and whenever a file changes, until ctx ends.
func (r *Reloader) Watch(ctx context.Context, signals <-chan os.Signal) {
	var ticks <-chan time.Time
	r.mu.Lock()
	if len(r.files) > 0 {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		ticks = ticker.C
	}
	r.mu.Unlock()
	var pending *load
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			_ = r.Reload() // onReload gets the error
		case <-ticks:
			pending = r.poll(pending)
		}
	}
}

// poll debounces changes: it applies one only if the poll before, pending, read
// the same settings. An editor empties a file before it writes it, and an empty
// proxy file means "direct".
func (r *Reloader) poll(pending *load) *load {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.files.Changed() {
		return nil
	}
	l := r.loader.load()
	if pending == nil || !pending.sameResult(l) {
		return &l
	}
	r.apply(l)
	return nil
}
