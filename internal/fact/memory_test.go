package fact_test

import (
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func says(region, zone string) fact.Entry {
	var entry fact.Entry
	for f, value := range (fact.Values{fact.Region: region, fact.Zone: zone}) {
		if value != "" {
			entry.Claims = append(entry.Claims, fact.Claim{Field: fact.Field(f), Value: value})
		}
	}
	return entry
}

func failsAfter(entry fact.Entry) fact.Entry {
	entry.Kept = true
	return entry
}

func TestUpdate(t *testing.T) {
	type field struct {
		value string
		stale bool
	}
	past := fact.Memory{fact.Metadata: says("r1", "z1"), fact.Node: says("", "z0")}.Aged(time.Now())
	for name, c := range map[string]struct {
		metadata, node fact.Entry
		region, zone   field
	}{
		"an answer replaces the entry":          {says("r2", ""), says("", ""), field{"r2", false}, field{}},
		"a failure keeps the entry":             {failsAfter(says("", "")), says("", "z0"), field{"r1", true}, field{"z1", true}},
		"part of an answer keeps the rest":      {failsAfter(says("r2", "")), says("", "z0"), field{"r2", false}, field{"z1", true}},
		"another source confirms a value":       {failsAfter(says("", "")), says("r1", "z0"), field{"r1", false}, field{"z1", true}},
		"a changed value beats a stale one":     {failsAfter(says("", "")), says("", "z2"), field{"r1", true}, field{"z2", false}},
		"a changed value yields to a fresh one": {says("r1", "z1"), says("", "z2"), field{"r1", false}, field{"z1", false}},
	} {
		t.Run(name, func(t *testing.T) {
			fields := past.Update(fact.Memory{fact.Metadata: c.metadata, fact.Node: c.node}).Fields()
			for f, want := range map[fact.Field]field{fact.Region: c.region, fact.Zone: c.zone} {
				if got := (field{fields[f].Value, fields[f].Stale}); got != want {
					t.Errorf("%s is %+v, want %+v", f, got, want)
				}
			}
		})
	}
}
