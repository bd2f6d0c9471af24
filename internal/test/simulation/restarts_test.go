package simulation

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"
	"testing/synctest"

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
		n.Wait(t.Context())
		return n.Last()
	}
	truths := [2]*fact.Snapshot{run(0, healthy(machines[0]), auto.Settings{}), run(1, healthy(machines[1]), auto.Settings{})}

	var known fact.Values
	current, identified := 0, false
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
		identified = right
		for f, value := range s.Values() {
			if value != "" && value != truth.Fields[f].Value || value == "" && known[f] != "" {
				t.Fatalf("%s is %q, was %q, and is %q on this machine: %+v\n%s", fact.Field(f), value, known[f], truth.Fields[f].Value, s.Attempts, file)
			}
		}
		known = s.Values()
	}
}
