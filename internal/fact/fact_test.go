package fact_test

import (
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func TestEverySourceAndFieldHasItsOwnName(t *testing.T) {
	seen := map[string]bool{"": true}
	for s := fact.NoSource + 1; s < fact.NumSources; s++ {
		if seen[s.String()] {
			t.Errorf("source %d is named %q", s, s)
		}
		seen[s.String()] = true
	}
	for f := range fact.NumFields {
		if got, _ := fact.FieldNamed(f.String()); got != f || f.String() == "" {
			t.Errorf("field %d is named %q", f, f)
		}
	}
	if fact.Override != fact.NumSources-1 {
		t.Error("a source beats overrides")
	}
}
