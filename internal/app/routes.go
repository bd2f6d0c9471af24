package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var plainPath = fact.NewPattern(`^/([\w~-][\w.~-]*/?)*$`)

// scrapeMargin is left of a scrape's timeout for the answer to travel in.
const scrapeMargin = 500 * time.Millisecond

// RouteOptions configures the routes.
type RouteOptions struct {
	// TelemetryPath has passed CheckTelemetryPath.
	TelemetryPath          string
	DisableExporterMetrics bool
	EnableLifecycle        bool
}

// CheckTelemetryPath says why the metrics cannot be served at a path.
func CheckTelemetryPath(path string) error {
	switch {
	case !plainPath.Matches(path):
		return errors.New("want a path such as /metrics")
	case path == "/explain", path == "/targets", strings.HasPrefix(path, "/-/"):
		return errors.New("the path is taken by another route")
	}
	return nil
}

// Handler returns all the routes.
func Handler(e *Exporter, o RouteOptions, logger *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	metrics := promhttp.HandlerFor(e.gatherer(!o.DisableExporterMetrics), promhttp.HandlerOpts{
		// What is left for this log is a client that has gone.
		ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelDebug), ErrorHandling: promhttp.ContinueOnError,
		// One machine's scrape is about 6 kB. A compressor would hold more memory than all the rest of the heap.
		DisableCompression: !e.flags.WholeCluster,
	})
	if e.flags.WholeCluster {
		metrics = compressInTurn(metrics)
	}
	mux.Handle("GET "+exactly(o.TelemetryPath), afterFirstResult(e, metrics))
	mux.Handle("GET /explain", afterFirstResult(e, explain.Handler(func() explain.Report {
		e.checker.Refresh() // a site may have no Prometheus yet
		return e.Report()
	})))
	mux.HandleFunc("GET /targets", e.serveTargets)
	// Neither depends on detection: a pod that is not ready is not scraped, and
	// could then not report that detection fails.
	for _, path := range []string{"/-/healthy", "/-/ready"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "OK") })
	}
	mux.HandleFunc("POST /-/reload", func(w http.ResponseWriter, _ *http.Request) {
		if !o.EnableLifecycle {
			http.Error(w, "Reloading over HTTP needs --web.enable-lifecycle.", http.StatusForbidden)
		} else if err := e.Reload(); err != nil {
			http.Error(w, "The last good settings stay: "+err.Error(), http.StatusInternalServerError)
		}
	})
	if o.TelemetryPath == "/" {
		return mux
	}
	mux.Handle("GET /{$}", landingPage(o.TelemetryPath))
	return mux
}

// landingPage is made on first use, which keeps its templates out of the start.
func landingPage(telemetryPath string) http.HandlerFunc {
	page := sync.OnceValues(func() (*web.LandingPageHandler, error) {
		return web.NewLandingPage(web.LandingConfig{
			Name: "Cloud Provider Exporter", Description: "Says where this node runs, and how it knows.",
			Version: version.Info(), Profiling: "false",
			Links: []web.LandingLinks{
				{Address: telemetryPath, Text: "Metrics"},
				{Address: "/explain", Text: "Explain",
					Description: "where each label came from, and how to fill an empty one"},
			},
		})
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if handler, err := page(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			handler.ServeHTTP(w, r)
		}
	}
}

// exactly returns a pattern that matches path and nothing below it.
func exactly(path string) string {
	if strings.HasSuffix(path, "/") {
		return path + "{$}"
	}
	return path
}

// afterFirstResult holds a request while there is no result yet, but not past
// the time that Prometheus gives a scrape.
func afterFirstResult(e *Exporter, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		limit, err := time.ParseDuration(r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds") + "s")
		if err == nil && limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, limit-scrapeMargin)
			defer cancel()
		}
		if e.Snapshot() == nil {
			release, ok := protect(r)
			if !ok {
				http.Error(w, "Too many requests are waiting for the first detection.", http.StatusServiceUnavailable)
				return
			}
			e.Collector.Wait(ctx)
			release()
		}
		next.ServeHTTP(w, r)
	})
}
