//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os/exec"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	apiURL     = "https://127.0.0.1:6443"
	adminToken = "admin"
)

// cluster is a real kube-apiserver with RBAC, and no kubelet or controller.
type cluster struct {
	t      *testing.T
	client *http.Client
}

func startCluster(t *testing.T, w *fake.World) cluster {
	start(t, exec.Command("etcd", "--data-dir="+w.Path("etcd"), "--listen-client-urls=http://127.0.0.1:2379",
		"--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380"))
	certificate := w.CA.Issue("")
	key := w.Write("api.key", fake.KeyPEM(certificate.PrivateKey))
	public := w.Write("api.crt", fake.CertificatePEM(certificate.Leaf))
	start(t, exec.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file="+public, "--tls-private-key-file="+key, "--service-account-key-file="+public, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://kubernetes.default.svc", "--token-auth-file="+w.Write("tokens.csv", adminToken+",admin,1,system:masters\n")))

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(w.CA.PEM()))
	c := cluster{t, &http.Client{Transport: &http.Transport{DialContext: fake.DialLoopback, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}}
	fake.Eventually(t, "the API server", func() bool { return c.do(adminToken, http.MethodGet, "/readyz", "").Status == http.StatusOK })
	return c
}

func (c cluster) do(token, method, path, yaml string) fetch.Reply {
	reply, _ := fetch.Send(c.t.Context(), c.client, fetch.Request{
		Method: method, URL: apiURL + path, Body: yaml, Header: http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/yaml"}},
	})
	return reply
}

// create fails the test if the object has an unknown field, or draws a warning.
func (c cluster) create(path, yaml string) []byte {
	c.t.Helper()
	reply := c.do(adminToken, http.MethodPost, path+"?fieldValidation=Strict", yaml)
	if reply.Status != http.StatusCreated || reply.Header.Get("Warning") != "" {
		c.t.Fatalf("POST %s: %d %s %s", path, reply.Status, reply.Header.Get("Warning"), reply.Body)
	}
	return reply.Body
}
