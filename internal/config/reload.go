package config

import (
	"cmp"
	"context"
	"crypto/sha256"
	"log/slog"
	"maps"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/metrics"
)

// pollInterval is how often files are compared. Their content is what counts,
// so it does not matter how they were replaced or what file system holds them.
const pollInterval = 500 * time.Millisecond

type fingerprint [sha256.Size]byte

func fingerprintOf(path string) fingerprint {
	data, err := ReadBytes(path)
	if err != nil {
		data = []byte(err.Error())
	}
	return sha256.Sum256(data)
}

// watch notes files before they are read, so that no change can go unseen.
func (l *Loader) watch(paths ...string) {
	for _, path := range paths {
		if path != "" {
			l.read[path] = fingerprintOf(path)
		}
	}
}

// Reloader keeps the last good Settings, and collects the metrics about them.
type Reloader struct {
	logger                          *slog.Logger
	successDesc, timeDesc, infoDesc *prometheus.Desc
	state                           atomic.Pointer[state]

	// mu serialises reloads.
	mu     sync.Mutex
	loader Loader
	apply  func(Settings)
}

type state struct {
	settings Settings
	loadedAt time.Time
	// err is why the last reload changed nothing.
	err error
}

// NewReloader loads the settings for the first time.
func NewReloader(loader Loader, logger *slog.Logger) (*Reloader, error) {
	const prefix = "cloud_provider_exporter_"
	r := &Reloader{
		loader: loader, logger: logger,
		successDesc: prometheus.NewDesc(prefix+"config_last_reload_successful", "Whether the last reload of the settings succeeded.", nil, nil),
		timeDesc: prometheus.NewDesc(prefix+"config_last_reload_success_timestamp_seconds",
			"When the settings were last loaded, in seconds since the epoch.", nil, nil),
		infoDesc: prometheus.NewDesc(prefix+"proxy_info", "The HTTPS proxy in force.", []string{"proxy"}, nil),
	}
	settings, err := r.loader.Load()
	if err != nil {
		return nil, err
	}
	if loader.ProxyFile != "" && !r.loader.hadProxyFile {
		logger.Warn("The proxy file does not exist; it will be read when it appears", "file", loader.ProxyFile, "proxy_from", settings.ProxyFrom)
	}
	r.state.Store(&state{settings: settings, loadedAt: time.Now()})
	return r, nil
}

// Start calls apply with the settings now, and again whenever a reload changes them.
func (r *Reloader) Start(apply func(Settings)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.apply = apply
	settings, _ := r.Current()
	apply(settings)
}

// Current returns the settings in force, and why the last reload failed if it did.
func (r *Reloader) Current() (Settings, error) {
	s := r.state.Load()
	return s.settings, s.err
}

// Reload reads the files. If one is bad, nothing changes.
func (r *Reloader) Reload() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.state.Load()
	settings, err := r.loader.Load()
	if err != nil {
		if old.err == nil || old.err.Error() != err.Error() {
			r.logger.Error("Reload failed; the last good settings stay", "err", err)
		}
		r.state.Store(&state{old.settings, old.loadedAt, err})
		return err
	}
	changed := !reflect.DeepEqual(settings, old.settings)
	if changed {
		r.apply(settings)
	}
	r.state.Store(&state{settings: settings, loadedAt: time.Now()})
	if changed || old.err != nil {
		r.logger.Info("Reloaded", "changed", changed, "proxy", cmp.Or(settings.Proxy.Label(), "none"), "proxy_from", settings.ProxyFrom)
	}
	return nil
}

// Watch reloads on each signal and whenever a file changes, until ctx ends.
func (r *Reloader) Watch(ctx context.Context, signals <-chan os.Signal) {
	var ticks <-chan time.Time
	before, _ := r.poll()
	if len(before) > 0 {
		ticker := time.NewTicker(pollInterval)
		defer ticker.Stop()
		ticks = ticker.C
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			_ = r.Reload() // it logs
		case <-ticks:
			// An editor empties a file before it writes it, and an empty proxy file
			// means "direct". So a change counts once it has stood for a whole poll.
			now, changed := r.poll()
			if changed && maps.Equal(now, before) {
				_ = r.Reload()
			}
			before = now
		}
	}
}

// poll returns the files as they are, and whether the last load found them otherwise.
func (r *Reloader) poll() (now map[string]fingerprint, changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now = map[string]fingerprint{}
	for path := range r.loader.read {
		now[path] = fingerprintOf(path)
	}
	return now, !maps.Equal(now, r.loader.read)
}

// Describe implements prometheus.Collector.
func (r *Reloader) Describe(ch chan<- *prometheus.Desc) {
	ch <- r.successDesc
	ch <- r.timeDesc
	ch <- r.infoDesc
}

// Collect implements prometheus.Collector.
func (r *Reloader) Collect(ch chan<- prometheus.Metric) {
	s := r.state.Load()
	ch <- metrics.Gauge(r.successDesc, metrics.Bool(s.err == nil))
	ch <- metrics.Gauge(r.timeDesc, metrics.Timestamp(s.loadedAt))
	if proxy := s.settings.Proxy.Label(); proxy != "" {
		ch <- metrics.Gauge(r.infoDesc, 1, proxy)
	}
}
