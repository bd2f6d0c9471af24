package simulation

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// A disk moves between two machines, through random outages and restarts.
func TestRandomRestarts(t *testing.T) {
	other := fake.Tagged()
	other.ID, other.Account, other.Region, other.Zone = "i-0ffffffffffffffff", "999999999999", "us-east-2", "us-east-2c"
	other.Tags = fake.Labels{"aws:eks:cluster-name": "Other"}
	p := fake.Platforms()
	pairs := [][2]fake.Machine{
		{p["eks-api"], other.EKS()}, // the same name, and other firmware
		{p["gke"], p["gke-zonal"].Named("other")},
		{p["aks"], p["aks-edge"]},
		{p["openshift"], p["k3s"]},
		{p["ecs-ec2"], p["doks"]},
	}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { randomRestarts(t, pairs[seed%uint64(len(pairs))], rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func randomRestarts(t *testing.T, machines [2]fake.Machine, random *rand.Rand) {
	settings, all := auto.Settings{StateFile: t.TempDir() + "/state.json"}, outages()
	disks := [2]fake.Disk{disk(t, machines[0]), disk(t, machines[1])}
	run := func(i int, net network, settings auto.Settings) *fact.Snapshot {
		n := startNode(disks[i], machines[i], net, slog.DiscardHandler, settings)
		defer n.Close()
		n.wait(t)
		return n.last()
	}
	truths := [2]*fact.Snapshot{run(0, healthy(machines[0]), auto.Settings{}), run(1, healthy(machines[1]), auto.Settings{})}

	var known fact.Values
	current, owner, identified := 0, -1, false
	for range 25 {
		if random.IntN(5) == 0 {
			current, known, identified = 1-current, fact.Values{}, false
		}
		net, truth := healthy(machines[current]), truths[current]
		for _, way := range []*http.RoundTripper{&net.metadata, &net.kubernetes, &net.outside} {
			if random.IntN(2) == 0 {
				*way = all[random.IntN(len(all))]
			}
		}
		s := run(current, net, settings)
		file, _ := os.ReadFile(settings.StateFile)
		right := s.Provider.Name == truth.Provider.Name && s.Cloud.Name == truth.Cloud.Name
		if identified && !right {
			t.Fatalf("a restart made it %s on %s:\n%s", s.Provider.Name, s.Cloud.Name, file)
		}
		// The other machine's file is replaced only by a detection that succeeds.
		if s.Success() {
			owner = current
		}
		identified = right && owner == current
		for f, value := range s.Values() {
			if value != "" && value != truth.Fields[f].Value || value == "" && known[f] != "" {
				t.Fatalf("%s is %q, was %q, and is %q on this machine: %+v\n%s", fact.Field(f), value, known[f], truth.Fields[f].Value, s.Attempts, file)
			}
		}
		if known = (fact.Values{}); owner == current {
			known = s.Values()
		}
	}
}

// shown is what a user sees of a result.
type shown struct {
	provider, cloud, node string
	success               bool
	values, sources       fact.Values
	stale                 [fact.NumFields]bool
	tags                  string
}

func shownBy(s *fact.Snapshot) shown {
	v := shown{provider: s.Provider.Name, cloud: s.Cloud.Name, node: s.Node, success: s.Success(), values: s.Values(), tags: fmt.Sprint(s.Tags)}
	for f, field := range s.Fields {
		v.sources[f], v.stale[f] = field.Source.String(), field.Stale
	}
	return v
}

// Two exporters meet the same outages and edits of their Node. One of them is restarted at random.
func TestRestartsChangeNothing(t *testing.T) {
	platforms := fake.Platforms()
	platforms["only tags prove eks"] = fake.Tagged().Machine()
	for i, name := range slices.Sorted(maps.Keys(platforms)) {
		for seed := range uint64(2) {
			t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { compareWithRestarts(t, platforms[name], rand.New(rand.NewPCG(seed, uint64(i)))) })
			})
		}
	}
}

func compareWithRestarts(t *testing.T, m fake.Machine, random *rand.Rand) {
	if m.Metadata == nil {
		m.Metadata = fake.Files{}
	}
	net, faults, d := healthy(m), outages(), disk(t, m)
	breakers := [3]*breaker{{working: net.metadata}, {working: net.kubernetes}, {working: net.outside}}
	start := func(file string) *node {
		settings := auto.Settings{StateFile: d.Path(file)}
		return startNode(d, m, network{breakers[0], breakers[1], breakers[2]}, slog.DiscardHandler, settings)
	}
	change := func() {
		switch b := breakers[random.IntN(3)]; random.IntN(5) {
		case 0, 1:
			b.fault.Store(&faults[random.IntN(len(faults))])
		case 2, 3:
			b.fault.Store(nil)
		default:
			if m.Node != nil {
				edited := *m.Node
				edited.Labels = maps.Clone(edited.Labels.Placed("", "", ""))
				edited.Labels["node.kubernetes.io/instance-type"] = fmt.Sprint("size-", random.IntN(2))
				breakers[1].fault.Store(new(healthy(m.Joined(edited, m.Objects)).kubernetes))
			}
		}
	}

	change()
	steady, restarted := start("steady.json"), start("restarted.json")
	defer func() { steady.Close(); restarted.Close() }()
	for step := range 20 {
		// Each pause outlasts the waits that have jitter, or falls well short of them.
		time.Sleep([]time.Duration{11 * time.Minute, 11 * time.Minute, 25 * time.Hour}[random.IntN(3)])
		if got, want := shownBy(restarted.last()), shownBy(steady.last()); got != want {
			t.Fatalf("step %d: with restarts the result is\n%+v\nand without\n%+v", step, got, want)
		}
		change()
		steady.Collector.Restart()
		if random.IntN(2) == 0 {
			restarted.Close()
			restarted = start("restarted.json")
		} else {
			restarted.Collector.Restart()
		}
	}
}

func TestSavedLabelsAreServedWhileTheFirstDetectionIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := fake.Platforms()["gke"]
		d, net := disk(t, m), healthy(m)
		settings := auto.Settings{StateFile: d.Path("state.json")}
		before := startNode(d, m, net, slog.DiscardHandler, settings)
		before.wait(t)
		before.Close()

		net.kubernetes = fake.InMemory{Handler: fake.Hang()}
		began, n := time.Now(), startNode(d, m, net, slog.DiscardHandler, settings)
		defer n.Close()
		n.Collector.Wait(t.Context())
		if took, got := time.Since(began), n.last().Values(); took > 2*time.Second || got != before.last().Values() {
			t.Errorf("after %s the labels are %v, want %v within 2s", took, got, before.last().Values())
		}
		if series := strings.Join(n.series(t), ""); !strings.Contains(series, `success="false"} 0`) {
			t.Errorf("the saved result was counted as a detection:\n%s", series)
		}
	})
}
