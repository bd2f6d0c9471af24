package kube

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

func TestLargeKubeconfigs(t *testing.T) {
	const head = "apiVersion: v1\nkind: Config\ncurrent-context: c\nusers: [{name: u, user: {token: t}}]\n"
	const context = "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
	var many strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&many, "- name: k%d\n  cluster:\n    server: https://other.example\n    certificate-authority-data: %s\n", i, strings.Repeat("A", 2000))
	}
	for name, c := range map[string]struct{ text, want string }{
		"4 MiB": {head + context + "clusters:\n" + many.String() + "- {name: k, cluster: {server: 'https://k.example'}}\n", "https://k.example"},
		"anchors": {
			head + "x: &base {server: 'https://k.example'}\ny: &names {user: u, cluster: k}\ncontexts: [{name: c, context: {<<: *names}}]\nclusters: [{name: k, cluster: {<<: *base}}]\n",
			"https://k.example",
		},
		"9 MiB": {head + "#" + strings.Repeat("x", 9<<20), "larger than 8 MiB"},
	} {
		api, err := FromKubeconfig(fake.Disk{Dir: t.TempDir()}.Write("kubeconfig", c.text), provider.Host{})
		got := fmt.Sprint(err)
		if err == nil {
			got = api.URL
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
