// Package kube reads named objects from the Kubernetes API, and lists and watches its Nodes.
// It does without client-go's Clientset, which would double the size of the binary.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// API is the address of, and the credentials for, a Kubernetes API server.
type API struct {
	// URL is the server's base URL.
	URL string
	// Connect returns an authenticated transport. It is called for every
	// request, so a rotated token or CA is always the current one.
	Connect func() (http.RoundTripper, error)
}

// InCluster returns the API of the pod that the process runs in, or nil
// outside a pod. Unlike rest.InClusterConfig it takes its files from dir and
// ignores the proxy variables.
func InCluster(host provider.Host, dir string) *API {
	server := host.Getenv("KUBERNETES_SERVICE_HOST")
	if server == "" {
		return nil
	}
	config := &rest.Config{
		Host:            "https://" + net.JoinHostPort(server, cmp.Or(host.Getenv("KUBERNETES_SERVICE_PORT"), "443")),
		BearerTokenFile: filepath.Join(dir, "token"),
		TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(dir, "ca.crt")},
	}
	return &API{URL: config.Host, Connect: func() (http.RoundTripper, error) {
		if _, err := os.Stat(config.BearerTokenFile); errors.Is(err, fs.ErrNotExist) {
			return nil, fact.Absent("the pod has no service account token").
				WithRemedy("Set automountServiceAccountToken: true, so that the Node can be read.")
		}
		return transportFor(config, host)
	}}
}

// FromKubeconfig returns the API of the current context in a kubeconfig file, or in a list of them as in KUBECONFIG.
func FromKubeconfig(path string, host provider.Host) (*API, error) {
	config, err := loadRESTConfig(path)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("%s: the server's address is not a URL", path)
	}
	return &API{URL: strings.TrimSuffix(server.String(), "/"), Connect: func() (http.RoundTripper, error) {
		// Whoever wrote the file may have renewed the credentials in it.
		if renewed, err := loadRESTConfig(path); err == nil && renewed.Host == config.Host {
			return transportFor(renewed, host)
		}
		return transportFor(config, host)
	}}, nil
}

func transportFor(config *rest.Config, host provider.Host) (http.RoundTripper, error) {
	// client-go would read a file of any size, and wait for ever on a pipe.
	for _, path := range []string{config.CAFile, config.CertFile, config.KeyFile, config.BearerTokenFile} {
		if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 1<<20) {
			return nil, fact.Fail(fact.Denied, "%s is not a regular file of at most 1 MiB", path).
				WithRemedy("Check --path.serviceaccount, or the files that --kubeconfig names.")
		}
	}
	transport := fetch.NewTransport(host.Dial)
	transport.Proxy = config.Proxy // set only by a kubeconfig's own proxy-url
	var err error
	if transport.TLSClientConfig, err = rest.TLSConfigFor(config); err != nil {
		return nil, fact.Fail(fact.TLS, "the CA or client certificate for the Kubernetes API cannot be read").
			WithRemedy("Check ca.crt under --path.serviceaccount, or the files that --kubeconfig names.").WithDetail(err)
	}
	authenticated, err := rest.HTTPWrappersForConfig(config, fetch.OrHostTransport(transport, host))
	if err != nil {
		return nil, fact.Fail(fact.Denied, "the credentials for the Kubernetes API cannot be read").
			WithRemedy("Check the token under --path.serviceaccount, or the user in --kubeconfig.").WithDetail(err)
	}
	return authenticated, nil
}
