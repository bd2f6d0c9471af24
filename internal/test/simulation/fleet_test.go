package simulation

import (
	"flag"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

const (
	scrapeInterval = 15 * time.Second
	namedWithin    = 15 * time.Minute
	tagsFor        = 3 * time.Hour
	steadyFor      = 2 * fact.DefaultTTL
)

// fleet counts what its nodes send, by the second since they all started.
type fleet struct {
	start time.Time
	mu    sync.Mutex
	// ec2 and nodeGets are indexed by the second.
	ec2, nodeGets [tagsFor/time.Second + 60]int
	uncached      int
	named         int
	lastNamed     time.Duration
}

func (f *fleet) count(change func(second int)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(int(time.Since(f.start) / time.Second))
}

func (f *fleet) network(m fake.Machine) network {
	limit := rate.NewLimiter(20, 100)
	throttle := fake.InMemory{Handler: fake.EC2Error(http.StatusServiceUnavailable, "RequestLimitExceeded")}
	net := healthy(m)
	return network{
		metadata: net.metadata,
		kubernetes: roundTripper(func(r *http.Request) (*http.Response, error) {
			f.count(func(second int) {
				f.nodeGets[second]++
				if r.URL.RequestURI() != "/api/v1/nodes/"+m.Name+"?resourceVersion=0" {
					f.uncached++
				}
			})
			return net.kubernetes.RoundTrip(r)
		}),
		outside: roundTripper(func(r *http.Request) (*http.Response, error) {
			if f.count(func(second int) { f.ec2[second]++ }); !limit.Allow() {
				return throttle.RoundTrip(r)
			}
			return net.outside.RoundTrip(r)
		}),
	}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

var large = flag.Bool("large", false, "simulate 5,000 nodes, which takes minutes: make bench-fleet")

func fleetSize(usual int) int {
	if *large {
		return 5000
	}
	return usual
}

func TestFleetStartsTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { runFleet(t, fleetSize(500)) })
}

func runFleet(t *testing.T, size int) {
	f, m := &fleet{start: time.Now()}, fake.Tagged().EKS()
	shared, net, nodes := disk(t, m), f.network(m), make([]*node, size)
	var scraping sync.WaitGroup
	for i := range nodes {
		var once sync.Once
		named := func(at time.Time) {
			once.Do(func() { f.count(func(int) { f.named, f.lastNamed = f.named+1, max(f.lastNamed, at.Sub(f.start)) }) })
		}
		nodes[i] = startNode(shared, m, net, slog.DiscardHandler, auto.Settings{})
		scraping.Go(func() {
			defer nodes[i].Close()
			// Prometheus spreads its targets over the interval.
			time.Sleep(scrapeInterval * time.Duration(i) / time.Duration(size))
			for ; time.Since(f.start) < namedWithin+steadyFor; time.Sleep(scrapeInterval) {
				if s := nodes[i].last(); s != nil && s.Fields[fact.Cluster].Value == "Payments" {
					named(s.At)
				}
				nodes[i].Collector.Refresh()
			}
		})
	}
	scraping.Wait()

	series := 0
	for _, n := range nodes {
		series += len(n.series(t)) - 1 // the proxy
	}
	steady := f.nodeGets[namedWithin/time.Second:]
	perTTL := float64(sum(steady)) / float64(size) / float64(steadyFor/fact.DefaultTTL)
	late := sum(f.ec2[f.lastNamed/time.Second+1:])
	t.Logf("named %d of %d in %s; EC2 calls %d, and %d afterwards; Node GETs a node a TTL %.2f, at most %d in a second; series %d",
		f.named, size, f.lastNamed.Round(time.Second), sum(f.ec2[:]), late, perTTL, slices.Max(steady), series)
	if series < 30*size || series > 40*size {
		t.Errorf("the fleet has %d series, want 30 to 40 for each of %d nodes", series, size)
	}
	if f.named != size || f.lastNamed > namedWithin || late != 0 {
		t.Error("every node must be named in time, and EC2 then get no more calls")
	}
	if perTTL < 0.9 || perTTL > 1.12 || f.uncached != 0 {
		t.Errorf("want one Node GET a TTL, from the cache; %d were not", f.uncached)
	}
	// In step, the whole fleet would refresh within one scrape interval.
	for window := range slices.Chunk(steady, int(scrapeInterval/time.Second)) {
		if sum(window) > size/2 {
			t.Errorf("%d nodes refreshed together", sum(window))
		}
	}
}

func TestFleetWithTagsAsksEC2AboutHourly(t *testing.T) {
	size := fleetSize(100)
	synctest.Test(t, func(t *testing.T) {
		f, m := &fleet{start: time.Now()}, fake.Tagged().Machine()
		shared, net := disk(t, m), f.network(m)
		var scraping sync.WaitGroup
		for i := range size {
			n := startNode(shared, m, net, slog.DiscardHandler, auto.Settings{Tags: []string{"team"}})
			scraping.Go(func() {
				defer n.Close()
				for time.Sleep(time.Minute * time.Duration(i) / time.Duration(size)); time.Since(f.start) < tagsFor; time.Sleep(time.Minute) {
					n.Collector.Refresh()
				}
			})
		}
		scraping.Wait()

		const window = 600
		settled, busiest := f.ec2[30*60:tagsFor/time.Second], 0
		for calls := range slices.Chunk(settled, window) {
			busiest = max(busiest, sum(calls))
		}
		scale := 5000 / float64(size)
		mean, peak := scale*float64(sum(settled))/float64(len(settled)), scale*float64(busiest)/window
		// In a small fleet, chance decides the busiest window.
		if t.Logf("for 5,000 nodes, EC2 calls a second after 30 minutes: %.2f, and %.2f in the busiest 10 minutes", mean, peak); mean < 0.3 || mean > 2 || peak > 2 && *large {
			t.Error("want tags to be read again, with at most 2 calls a second")
		}
	})
}
