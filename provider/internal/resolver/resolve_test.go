package resolver

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// testRules have one cloud, on which every source gives what its candidates say.
func testRules(offered []platform.Candidate) rules {
	return rules{Tables: platform.Tables{Clouds: []platform.Cloud{{
		Name: "test", Firmware: platform.DMI(platform.SysVendor, "Test"),
		Candidates: func(*platform.Evidence) []platform.Candidate { return offered },
	}}}}
}

// round is one detection: words such as node.zone=a for a value, and metadata! for a source that fails.
func round(words string, past fact.Memory) decision {
	a := answers{at: noon, answeredBy: "test", apiValidity: longestValidity}
	a.Getenv, a.Firmware[platform.SysVendor] = func(string) string { return "" }, "Test"
	var offered []platform.Candidate
	for word := range strings.FieldsSeq(words) {
		var c platform.Candidate
		name, value, _ := strings.Cut(word, "=")
		source, field, _ := strings.Cut(strings.TrimSuffix(name, "!"), ".")
		fake.Must(0, c.Source.UnmarshalText([]byte(source)))
		f, gives := fact.FieldNamed(field)
		a.pending[c.Source], c.Values[f] = a.pending[c.Source] || !gives, value
		offered = append(offered, c)
	}
	return resolve(testRules(offered), a, past)
}

func TestPrecedence(t *testing.T) {
	order := []platform.Candidate{ // the winner first
		{Source: fact.Override}, {Source: fact.Metadata}, {Source: fact.Firmware, Rank: fact.BeatsNode}, {Source: fact.Node},
		{Source: fact.Token}, {Source: fact.Firmware}, {Source: fact.ClusterObject},
		{Source: fact.File}, {Source: fact.Environment}, {Source: fact.CloudAPI}, {Source: fact.Default},
		{Source: fact.Metadata, Rank: fact.Parsed}, {Source: fact.Node, Rank: fact.Parsed}, {Source: fact.File, Rank: fact.Parsed},
		{Source: fact.Metadata, Rank: fact.LastResort},
	}
	for i := range order {
		order[i].Values[fact.Cluster] = strconv.Itoa(i)
	}
	a := answers{at: noon}
	a.Firmware[platform.SysVendor] = "Test"
	for i, winner := range order {
		for _, loser := range order[i+1:] {
			got := resolve(testRules([]platform.Candidate{loser, winner}), a, nil).fields[fact.Cluster]
			if got.Value != winner.Values[fact.Cluster] || got.Source != winner.Source {
				t.Errorf("%v against %v gives %+v", winner, loser, got)
			}
		}
	}
}

func TestKeeping(t *testing.T) {
	const placed = "metadata.region=r1 metadata.zone=z1 metadata.instance_type=small node.instance_type=tiny"
	const withID = placed + " metadata.instance_id=i1 firmware.instance_id=i1 node.zone=z1"
	// A stale value has a question mark.
	for name, c := range map[string]struct{ before, now, want string }{
		"an answer replaces the entry":          {placed, "metadata.region=r1", "r1"},
		"a failure keeps the entry":             {placed, "metadata! node.instance_type=tiny", "r1? z1? small?"},
		"part of an answer keeps the rest":      {placed, "metadata! metadata.region=r1", "r1 z1? small?"},
		"another source confirms a value":       {placed, "metadata! node.region=r1", "r1 z1? small?"},
		"a changed value beats a stale one":     {placed, "metadata! node.instance_type=big", "r1? z1? big"},
		"a changed value yields to a fresh one": {placed, placed + " node.instance_type=big", "r1 z1 small"},
		"an API's value stays fresh":            {"cloud_api.cluster=c", "cloud_api!", "c"},
		"an override is never kept":             {"override.region=mine node.region=r1", "node!", "r1?"},
		"a value that cannot be a label":        {placed, "metadata.region=r1 metadata.zone=\x01", "r1 z1? small?"},
		"an added provider's failure":           {"custom.region=r1", "custom!", "r1?"},

		"a new variable shows no move":               {placed, "metadata! environment.region=r2", "r1? z1? small?"},
		"nor does a changed one":                     {placed + " environment.region=r1", "metadata! environment.region=r2", "r1? z1? small?"},
		"nor does a source's first zone":             {placed, "metadata! node.zone=rack", "r1? z1? small?"},
		"a source's other zone is another machine":   {placed + " node.zone=z1", "metadata! node.zone=z2", "z2"},
		"an equal ID settles it":                     {withID, "metadata! firmware.instance_id=I1 node.zone=z2", "r1? z2 small? i1?"},
		"another ID from any source is another one":  {withID, "metadata! firmware.instance_id=i1 node.instance_id=i2", "i2"},
		"two IDs that have always differed are none": {withID + " node.instance_id=n1", "metadata! node.instance_id=n1", "r1? z1? small? i1?"},
	} {
		var got []string
		for _, field := range round(c.now, round(c.before, nil).memory).fields {
			if field.Value != "" {
				got = append(got, field.Value+map[bool]string{true: "?"}[field.Stale])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

// randomAnswers returns what one EC2 instance's sources may say. They say the same for each variant.
func randomAnswers(variant int, failing [fact.NumSources]bool, at time.Time) answers {
	a := answers{at: at, pending: failing, apiValidity: longestValidity}
	a.Getenv = func(name string) string {
		return map[string]string{"AWS_REGION": "us-east-" + strconv.Itoa(variant%2+1)}[name]
	}
	a.Firmware[platform.SysVendor], a.Firmware[platform.BoardAssetTag], a.InPod = "Amazon EC2", "i-1", true
	if !failing[fact.Node] {
		pool := []string{"kops.k8s.io/instancegroup", "eks.amazonaws.com/nodegroup", "node.openshift.io/os_id", "other"}[variant%4]
		a.Node = platform.Node{Name: "a", Labels: map[string]string{pool: "pool", "topology.kubernetes.io/zone": "eu-west-1" + "ab"[variant%2:][:1]}}
	}
	if !failing[fact.ClusterObject] && variant%4 == 2 {
		a.Object = platform.Answer{Values: fact.Values{fact.Cluster: "ocp"}, Traits: fact.Traits{Object: "infrastructures cluster"}}
	}
	if !failing[fact.Metadata] {
		size := []string{"small", "large", "huge"}[variant%3]
		a.Metadata.Values = fact.Values{fact.Region: "eu-west-1", fact.Zone: "eu-west-1a", fact.InstanceType: size, fact.InstanceID: "i-1"}
		a.answeredBy = "aws"
	}
	if !failing[fact.CloudAPI] {
		a.API = platform.Answer{Values: fact.Values{fact.Cluster: []string{"", "shop"}[variant%2], fact.AccountID: "1"}}
		a.API.Proves = []string{"", "eks"}[variant%2]
	}
	return a
}

func TestRestartsAndFailuresChangeNothing(t *testing.T) {
	r := rules{Tables: builtin.Platforms()}
	labels := func(d decision) string {
		return fmt.Sprint(d.provider.Name, d.cloudChoice.Name, (&fact.Snapshot{Fields: d.fields}).Values())
	}
	for seed := range uint64(100) {
		random, now := rand.New(rand.NewPCG(seed, 0)), noon
		var memory fact.Memory
		var variant int
		var whole string
		for step := range 30 {
			now = now.Add([]time.Duration{time.Second, time.Hour, 25 * time.Hour, -time.Hour}[random.IntN(4)])
			var failing [fact.NumSources]bool
			changes := step == 0 || random.IntN(4) == 0
			if changes {
				variant = random.IntN(12)
			}
			for _, source := range []fact.Source{fact.Node, fact.Metadata, fact.ClusterObject, fact.CloudAPI} {
				failing[source] = random.IntN(3) == 0
			}
			a := randomAnswers(variant, failing, now)
			restarted := fake.Must(parseState(state{Version: stateVersion, Sources: memory}.encode())).Sources
			d, again := resolve(r, a, memory), resolve(r, a, restarted)
			if !reflect.DeepEqual(d.fields, again.fields) || d.provider != again.provider || d.cloudChoice != again.cloudChoice {
				t.Fatalf("seed %d, step %d: a restart makes\n%+v\nof\n%+v", seed, step, again.fields, d.fields)
			}
			switch {
			case !slices.Contains(failing[:], true):
				whole = labels(d)
			case changes:
				whole = ""
			case whole != "" && labels(d) != whole:
				t.Fatalf("seed %d, step %d: failures of %v make %s of %s", seed, step, failing, labels(d), whole)
			}
			memory = d.memory
		}
	}
}
