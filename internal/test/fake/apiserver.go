package fake

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os/exec"
)

// The address of a real API server, and the token that may do anything there.
const (
	APIServerURL = "https://127.0.0.1:6443"
	AdminToken   = "admin"
)

// RealAPIServer returns the commands that run a real kube-apiserver with RBAC, and a client that trusts it.
// They use fixed ports, so they need a network namespace of their own.
func (w *World) RealAPIServer() (etcd, server *exec.Cmd, client *http.Client) {
	etcd = exec.Command("etcd", "--data-dir="+w.Path("etcd"), "--listen-client-urls=http://127.0.0.1:2379",
		"--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380")
	certificate := w.CA.Issue("")
	key, public := w.Write("api.key", KeyPEM(certificate.PrivateKey)), w.Write("api.crt", CertificatePEM(certificate.Leaf))
	server = exec.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--authorization-mode=RBAC",
		"--service-cluster-ip-range=10.96.0.0/16", "--tls-cert-file="+public, "--tls-private-key-file="+key,
		"--service-account-key-file="+public, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--token-auth-file="+w.Write("tokens.csv", AdminToken+",admin,1,system:masters\n"))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(w.CA.PEM()))
	return etcd, server, &http.Client{Transport: &http.Transport{
		DialContext: DialLoopback, TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 16,
	}}
}
