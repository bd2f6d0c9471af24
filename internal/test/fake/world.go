package fake

import (
	"crypto/tls"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// The names of the two services that are not among a Machine's Hosts.
const (
	MetadataService   = "metadata"
	KubernetesService = "kubernetes"
)

// World is a running Machine: its files in a directory, and its services on loopback.
type World struct {
	Machine
	Disk
	CA *CA
	// PlainAddress serves the metadata, and TLSAddress everything else.
	PlainAddress, TLSAddress string

	servers []*http.Server
	open    atomic.Int64

	mu       sync.Mutex
	services map[string]http.Handler
	broken   map[string]http.Handler
	aliases  map[string]string
	requests []Request
}

// Request is a request that a service has received.
type Request struct {
	Service, Method, URI, Proto string
	Header                      http.Header
}

// Start writes the machine's files into dir and starts its services.
func Start(m Machine, dir string) *World {
	w := &World{Machine: m, Disk: Disk{dir}, CA: NewCA(), broken: map[string]http.Handler{}, aliases: map[string]string{}}
	w.services = map[string]http.Handler{MetadataService: m.Metadata, KubernetesService: m.Kubernetes()}
	maps.Copy(w.services, m.Hosts)
	w.PlainAddress = w.Listen(nil, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.serve(MetadataService, rw, r) }))
	w.TLSAddress = w.Listen(w.CA.TLSConfig(), http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Host == w.TLSAddress || strings.HasPrefix(r.Host, "kubernetes.") {
			w.serve(KubernetesService, rw, r)
		} else {
			w.serve(r.Host, rw, r)
		}
	}))

	w.Write("ca.pem", w.CA.PEM())
	w.WriteMachine(m, w.CA.PEM())
	w.Env = map[string]string{}
	if m.Node != nil {
		w.Env["KUBERNETES_SERVICE_HOST"], w.Env["KUBERNETES_SERVICE_PORT"], _ = net.SplitHostPort(w.TLSAddress)
	}
	maps.Copy(w.Env, m.Env)
	w.Args = slices.Concat([]string{
		"--metadata.endpoint=http://" + w.PlainAddress, "--path.sysfs=" + w.Path("sys"), "--path.serviceaccount=" + w.Path("serviceaccount"),
	}, m.Args)
	if m.AzureJSON != "" {
		w.Args = append(w.Args, "--azure.config-file="+w.Write("azure.json", m.AzureJSON))
	}
	return w
}

// StartFor starts a world that lasts as long as a test.
func StartFor(t testing.TB, m Machine) *World {
	w := Start(m, t.TempDir())
	t.Cleanup(w.Close)
	return w
}

// Trust returns the flag that makes the exporter trust the machine's Hosts.
func (w *World) Trust() string {
	return "--tls.ca-file=" + w.Path("ca.pem")
}

// Listen serves handler on loopback until Close, with TLS unless config is nil.
func (w *World) Listen(config *tls.Config, handler http.Handler) (address string) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	server := &http.Server{Handler: handler, TLSConfig: config, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0)}
	w.servers = append(w.servers, server)
	if config == nil {
		go func() { _ = server.Serve(listener) }()
	} else {
		go func() { _ = server.ServeTLS(listener, "", "") }()
	}
	return listener.Addr().String()
}

// Close stops the services.
func (w *World) Close() {
	for _, server := range w.servers {
		_ = server.Close()
	}
}

// Break has handler answer in place of a service, until it is called with nil.
func (w *World) Break(service string, handler http.Handler) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.broken[service] = handler
}

// Requests returns what a service has received, or with "" what all have.
func (w *World) Requests(service string) []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.requests), func(r Request) bool { return service != "" && r.Service != service })
}

func (w *World) serve(service string, rw http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.requests = append(w.requests, Request{service, r.Method, r.URL.RequestURI(), r.Proto, r.Header})
	handler := w.broken[service]
	if handler == nil {
		handler = w.services[service]
	}
	w.mu.Unlock()
	if handler == nil {
		handler = http.NotFoundHandler()
	}
	handler.ServeHTTP(rw, r)
}

// Host returns the world as the exporter sees it.
func (w *World) Host() provider.Host {
	return provider.Host{
		Getenv:   func(name string) string { return w.Env[name] },
		Hostname: func() (string, error) { return w.Name, nil },
		Dial:     w.Dial,
	}
}

// Environ returns the environment for an exporter in a process of its own.
func (w *World) Environ() []string {
	environ := []string{"HOME=" + w.Dir, "NODE_NAME=" + w.Name}
	for name, value := range w.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}
