package simulation

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// breaker is a transport that can be made to fail.
type breaker struct {
	working http.RoundTripper
	fault   atomic.Pointer[http.RoundTripper]
}

func (b *breaker) RoundTrip(r *http.Request) (*http.Response, error) {
	if fault := b.fault.Load(); fault != nil {
		return (*fault).RoundTrip(r)
	}
	return b.working.RoundTrip(r)
}

// outages has one way to fail for each reason.
func outages() []http.RoundTripper {
	oneHop := fake.Instance()
	oneHop.OneHop = true
	var all []http.RoundTripper
	for _, h := range []http.Handler{fake.Hang(), oneHop, fake.Reply(403, ""), fake.Reply(429, ""), fake.Reply(500, ""), fake.Reply(200, "<html>")} {
		all = append(all, fake.InMemory{Handler: h})
	}
	for _, err := range []error{syscall.ECONNREFUSED, &tls.CertificateVerificationError{}} {
		all = append(all, roundTripper(func(*http.Request) (*http.Response, error) { return nil, err }))
	}
	return all
}

// history is a node whose sources can be broken, with all that it has said.
type history struct {
	*node
	breakers [3]*breaker
	log      fake.Log
	results  []*fact.Snapshot
}

func startHistory(t *testing.T, m fake.Machine, prepare func(*history)) *history {
	net := healthy(m)
	h := &history{breakers: [3]*breaker{{working: net.metadata}, {working: net.kubernetes}, {working: net.outside}}}
	prepare(h)
	h.node = startNode(disk(t, m), m, network{h.breakers[0], h.breakers[1], h.breakers[2]}, slog.NewTextHandler(&h.log, nil), auto.Settings{})
	h.wait(t)
	return h
}

// note adds the last result to the history. It is called before anything that
// starts a detection, so it misses none.
func (h *history) note() {
	synctest.Wait()
	if s := h.last(); s != nil && (h.results == nil || s != h.results[len(h.results)-1]) {
		h.results = append(h.results, s)
	}
}

func (h *history) scrape() {
	h.note()
	h.Collector.Refresh()
}

func (h *history) reload(t *testing.T, instanceType string) {
	h.note()
	h.node.reload(t, instanceType)
}

func (h *history) series(t *testing.T) []string {
	h.note()
	return h.node.series(t)
}

// scrapeFor scrapes every few seconds.
func (h *history) scrapeFor(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(3 * time.Second) {
		h.scrape()
	}
	h.note()
}

func TestRandomOutages(t *testing.T) {
	names := []string{"eks", "eks-api", "gke", "aks", "aks-tag", "k3s", "openshift", "aks-edge", "kind-on-cloud", "doks", "ecs-ec2", "ecs-fargate"}
	for seed := range uint64(60) {
		name := names[seed%uint64(len(names))]
		t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { randomOutages(t, fake.Platforms()[name], rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func randomOutages(t *testing.T, m fake.Machine, random *rand.Rand) {
	reference := startHistory(t, m, func(*history) {})
	reference.Close()
	truth := reference.last()

	all := outages()
	breakOne := func(h *history) { h.breakers[random.IntN(3)].fault.Store(&all[random.IntN(len(all))]) }
	h := startHistory(t, m, func(h *history) {
		for range random.IntN(3) {
			breakOne(h)
		}
	})
	defer h.Close()
	for step := range 30 {
		switch random.IntN(5) {
		case 0, 1:
			breakOne(h)
		case 2, 3:
			h.breakers[random.IntN(3)].fault.Store(nil)
		default:
			h.reload(t, []string{"", "forced"}[step%2])
		}
		h.scrapeFor(time.Duration(random.IntN(400)) * time.Second)
		series := h.series(t)
		if n := len(slices.DeleteFunc(slices.Clone(series), func(s string) bool { return !strings.HasPrefix(s, "cloud_provider_info{") })); n != 1 || len(series) > 64 {
			t.Fatalf("%d info series among %d", n, len(series))
		}
	}

	h.reload(t, "")
	h.scrapeFor(time.Duration(random.IntN(900)) * time.Second)
	for _, b := range h.breakers {
		b.fault.Store(nil)
	}
	// One back-off period is the TTL at most, or the back-off of an API.
	h.scrapeFor(fact.DefaultTimeout)
	period := fact.DefaultTTL
	for _, a := range h.last().Attempts {
		period = max(period, time.Until(a.RetryAt))
	}
	h.scrapeFor(period + 3*time.Second)
	if got := h.last(); !got.Success() || got.Values() != truth.Values() || got.Provider.Name != truth.Provider.Name || got.Cloud.Name != truth.Cloud.Name {
		t.Errorf("not healed: %+v", got)
	}
	h.Close()
	h.checkValues(t, truth)
	h.checkLog(t)
}

func (h *history) checkValues(t *testing.T, truth *fact.Snapshot) {
	var known fact.Values
	identified := false
	for _, s := range h.results {
		right := s.Provider.Name == truth.Provider.Name && s.Cloud.Name == truth.Cloud.Name
		if identified && !right {
			t.Fatalf("an outage made it %s on %s", s.Provider.Name, s.Cloud.Name)
		}
		// Only the Node can tell that the host is hidden, and until then the host's values are true.
		if identified = right; !right && truth.Cloud.Name == "" {
			continue
		}
		for f := range fact.NumFields {
			switch field := s.Fields[f]; {
			case field.Source == fact.Override:
			case field.Value != "" && field.Value != truth.Fields[f].Value:
				t.Fatalf("%s is %q, which no source gave", f, field.Value)
			case field.Value == "" && known[f] != "":
				t.Fatalf("%s was lost in %+v", f, s.Attempts)
			default:
				known[f] = field.Value
			}
		}
	}
}

func (h *history) checkLog(t *testing.T) {
	// Each state is a string, and each change of one is worth a line.
	states := map[string]string{"success": "true", "unnamed": "false"}
	changes := 0
	set := func(key, state string) {
		if states[key] != state {
			states[key] = state
			changes++
		}
	}
	for _, s := range h.results {
		set("labels", fmt.Sprint(s.Provider.Name, s.Cloud.Name, s.Values()))
		set("success", strconv.FormatBool(s.Success()))
		if unnamed := s.Managed && s.Fields[fact.Cluster].Value == ""; unnamed {
			set("unnamed", "true")
		} else {
			states["unnamed"] = "false" // the line with the new labels says so
		}
		reasons := map[fact.Source]fact.Reason{} // of each source's first failure
		for _, a := range s.Attempts {
			if a.Outcome != fact.Skipped {
				reasons[a.Source] = cmp.Or(reasons[a.Source], a.Problem.Reason)
			}
		}
		for source, reason := range reasons {
			set(source.String(), string(reason))
		}
	}
	if lines := strings.Count(h.log.String(), "\n") - h.reloads; lines != changes {
		t.Errorf("%d log lines for %d changes:\n%s", lines, changes, &h.log)
	}
}

func TestSeriesBudgetWithEverySourceFailingInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := fake.Tagged().EKS()
		proxyDown := http.RoundTripper(roundTripper(func(*http.Request) (*http.Response, error) { return nil, fact.Fail(fact.Proxy, "down") }))
		h := startHistory(t, m, func(h *history) { h.breakers[2].fault.Store(&proxyDown) })
		defer h.Close()
		for i := 2; i >= 0; i-- { // the API first, since it is not asked once it has answered
			for _, outage := range append(outages(), nil) {
				if h.breakers[i].fault.Store(&outage); outage == nil {
					h.breakers[i].fault.Store(nil)
				}
				h.reload(t, "")
				h.scrapeFor(time.Minute)
			}
		}
		series := h.series(t)
		failures := strings.Count(strings.Join(series, ""), "failures_total")
		if t.Logf("%d series, %d of them failures", len(series), failures); len(series) > 64 || failures < 23 {
			t.Errorf("got:\n%s", series)
		}
	})
}

func TestTagsThatArriveAfterBootAreAskedForOnceMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		untagged := fake.Tagged()
		untagged.Tags = nil
		h := startHistory(t, untagged.EKS(), func(*history) {})
		defer h.Close()
		wait := func() time.Duration {
			a := h.last().Attempts[len(h.last().Attempts)-1]
			return a.RetryAt.Sub(a.At)
		}
		if first := wait(); first < 15*time.Second || first > 30*time.Second {
			t.Errorf("the first wait is %s", first)
		}
		if h.scrapeFor(time.Minute); wait() != 10*time.Minute {
			t.Errorf("the second wait is %s", wait())
		}
	})
}

func TestRefusedAPIBacksOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusal := http.RoundTripper(fake.InMemory{Handler: fake.EC2Error(http.StatusForbidden, "UnauthorizedOperation")})
		h := startHistory(t, fake.Tagged().EKS(), func(h *history) { h.breakers[2].fault.Store(&refusal) })
		for range 4 * 24 * 12 {
			time.Sleep(5 * time.Minute)
			h.scrape()
		}
		h.note()
		h.Close()
		var waits []int
		for _, s := range h.results {
			if a := s.Attempts[len(s.Attempts)-1]; !a.Repeated {
				waits = append(waits, int(a.RetryAt.Sub(a.At).Minutes()))
			}
		}
		if want := []int{10, 20, 40, 80, 160, 320, 640, 1280, 1440, 1440, 1440}; !slices.Equal(waits, want) {
			t.Errorf("the waits are %v minutes, want %v", waits, want)
		}
	})
}
