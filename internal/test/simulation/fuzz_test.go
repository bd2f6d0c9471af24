package simulation

import (
	"bytes"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// checkLabels detects once. Whatever the sources say, there is a result, and
// every part of it can be a label.
func checkLabels(t *testing.T, m fake.Machine, net network) *fact.Snapshot {
	n := startNode(disk(t, m), m, net, slog.DiscardHandler, auto.Settings{})
	defer n.Close()
	n.wait(t)
	s := n.last()
	for _, value := range s.Values() {
		if fact.CheckValue(value) != nil {
			t.Errorf("%q cannot be a label", value)
		}
	}
	for _, a := range s.Attempts {
		if strings.Contains(a.Problem.Cause, "panicked") || a.Outcome == fact.Failed && a.Problem.Remedy == "" {
			t.Errorf("the attempt is %+v", a)
		}
	}
	if len(n.series(t)) == 0 {
		t.Error("there are no series")
	}
	return s
}

// FuzzNode covers the parsers of providerIDs, issuers, node names and zones.
func FuzzNode(f *testing.F) {
	for _, m := range fake.Platforms() {
		if m.Node != nil {
			f.Add(m.Node.ProviderID, m.Issuer, m.Name, m.Node.Labels["topology.kubernetes.io/zone"], "kubernetes.azure.com/mode")
		}
	}
	f.Fuzz(func(t *testing.T, providerID, issuer, name, zone, label string) {
		m := fake.Machine{Name: name, Issuer: issuer, Metadata: fake.Files{}}.
			Joined(fake.Node{ProviderID: providerID, Labels: fake.Labels{label: name}.Placed("", zone, "")}, nil)
		s := checkLabels(t, m, healthy(m))
		given := strings.ToLower(strings.Join([]string{providerID, issuer, name, zone, "local spot on-demand"}, " "))
		for f, value := range s.Values() {
			respelled := slices.Contains([]string{"oracle", "scaleway", "openstack", "ovh", "huawei", "samsung"}, s.Cloud.Name) && f <= int(fact.Zone)
			if !respelled && !strings.Contains(strings.ReplaceAll(given, " ", ""), strings.ReplaceAll(strings.ToLower(value), " ", "")) {
				t.Errorf("%q is in none of the sources", value)
			}
		}
	})
}

// FuzzReplies replaces one reply in the conversation of one platform.
func FuzzReplies(f *testing.F) {
	platforms := fake.Platforms()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(platforms)), func(name string) bool { return name == "eks-hop-limit" })
	tamper := func(m fake.Machine, change func(turn uint8, body []byte) []byte) network {
		if m.Metadata == nil {
			m.Metadata = fake.Files{}
		}
		var turns atomic.Uint32
		over := func(next http.RoundTripper) http.RoundTripper {
			return roundTripper(func(r *http.Request) (*http.Response, error) {
				resp, err := next.RoundTrip(r)
				if err == nil {
					body, _ := io.ReadAll(resp.Body)
					resp.Body = io.NopCloser(bytes.NewReader(change(uint8(turns.Add(1)), body)))
				}
				return resp, err
			})
		}
		net := healthy(m)
		return network{over(net.metadata), over(net.kubernetes), over(net.outside)}
	}
	for i, name := range names { // every real reply is a seed
		n := startNode(disk(f, platforms[name]), platforms[name], tamper(platforms[name], func(turn uint8, body []byte) []byte {
			f.Add(uint8(i), turn, body)
			return body
		}), slog.DiscardHandler, auto.Settings{})
		n.wait(f)
		n.Close()
	}
	f.Fuzz(func(t *testing.T, platform, replaced uint8, reply []byte) {
		m := platforms[names[int(platform)%len(names)]]
		checkLabels(t, m, tamper(m, func(turn uint8, body []byte) []byte {
			if turn == replaced {
				return reply
			}
			return body
		}))
	})
}
