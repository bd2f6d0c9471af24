// Command custom-provider adds a provider of its own to the built-in ones, and
// serves the collector from its own registry.
//
//	RACK_SITE=lisbon go run ./examples/custom-provider
package main

import (
	"context"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// rack is a machine in one of the company's own sites.
type rack struct{ site string }

func (rack) Name() string                                { return "rack" }
func (r rack) Region(context.Context) (string, error)    { return r.site, nil }
func (rack) ClusterName(context.Context) (string, error) { return "", provider.ErrNotAvailable }

func detectRack(context.Context) (provider.Provider, error) {
	if site := os.Getenv("RACK_SITE"); site != "" {
		return rack{site}, nil
	}
	return nil, provider.ErrNotDetected // the built-in providers are tried next
}

func newRegistry(options ...auto.Option) (*prometheus.Registry, error) {
	var providers provider.Registry
	if err := providers.Register("rack", provider.DetectorFunc(detectRack)); err != nil {
		return nil, err
	}
	detector, err := auto.NewDetector(append(options, auto.WithRegistry(&providers))...)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	return registry, registry.Register(collector.New(detector, collector.WithLogger(slog.Default())))
}

func main() {
	registry, err := newRegistry()
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{
		Addr:              "localhost:19637",
		Handler:           promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		ReadHeaderTimeout: 5 * time.Second,
	}
	log.Printf("serving http://%s/metrics", server.Addr)
	log.Fatal(server.ListenAndServe())
}
