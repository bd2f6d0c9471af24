//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	apiURL     = fake.APIServerURL
	adminToken = fake.AdminToken
)

// cluster is a real kube-apiserver with RBAC, and no kubelet or controller.
type cluster struct {
	t      *testing.T
	client *http.Client
}

func startCluster(t *testing.T, w *fake.World) cluster {
	etcd, server, client := w.RealAPIServer()
	start(t, etcd)
	start(t, server)
	t.Cleanup(client.CloseIdleConnections)
	c := cluster{t, client}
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
