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
	// Settings is the same pointer until a reload changes something.
	Settings *Loaded
	// Route sends requests with the proxy and the CA certificates of Loaded.
	Route    *fetch.Route
	LoadedAt time.Time
	// Err is why the last reload failed, if it did.
	Err error
	// Managed is set once Manage has been called.
	Managed bool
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
	settings Loaded
	files    Files
	err      error
}

func (l load) sameResult(other load) bool {
	return reflect.DeepEqual(l.settings, other.settings) && fmt.Sprint(l.err) == fmt.Sprint(other.err)
}

// NewReloader loads the settings for the first time.
func NewReloader(loader Loader) (*Reloader, error) {
	r := &Reloader{loader: loader}
	first := r.loader.load()
	state := State{Settings: &first.settings, Route: r.newRoute(first.settings), LoadedAt: time.Now(), Err: first.err}
	if first.err != nil {
		if !loader.Unattended || !first.settings.Proxy.Unknown {
			return nil, first.err
		}
		state.LoadedAt = time.Unix(0, 0)
	}
	r.files = first.files
	r.state.Store(&state)
	return r, nil
}

func (r *Reloader) newRoute(s Loaded) *fetch.Route {
	return fetch.NewRoute(s.Proxy, s.Roots, r.loader.Host)
}

// Current returns the settings in force.
func (r *Reloader) Current() State {
	return *r.state.Load()
}

// Manage says that the caller will reload, through Watch or Reload. onReload is
// called after each reload, good or bad, and before the old route is closed.
func (r *Reloader) Manage(onReload func(before, after State)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.Current()
	r.onReload, state.Managed = onReload, true
	r.state.Store(&state)
}

// ReloadIfUnmanaged reloads if a file has changed and Manage was never called.
func (r *Reloader) ReloadIfUnmanaged() {
	if !r.mu.TryLock() { // a reload is running already
		return
	}
	defer r.mu.Unlock()
	if r.onReload == nil && r.files.Changed() {
		r.apply(r.loader.load())
	}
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
		if !reflect.DeepEqual(l.settings, *before.Settings) {
			after.Settings = &l.settings
		}
		if l.settings.Proxy != before.Settings.Proxy || l.settings.Roots != before.Settings.Roots {
			after.Route = r.newRoute(l.settings)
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
