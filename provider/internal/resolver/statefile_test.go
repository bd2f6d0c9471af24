package resolver

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func FuzzStateFile(f *testing.F) {
	fixture, err := os.ReadFile("testdata/state-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(fixture)
	f.Add([]byte(`{"version":1,"provider":{"name":"\u0000","source":"node"},"values":[{"field":"zone","value":"a","source":"node","rank":"parsed"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, err := parseState(text)
		if err != nil {
			return
		}
		d := &detection{resolver: New(Options{}), settings: &config.Loaded{}, state: state{saved: saved{document: doc}}}
		for _, c := range d.savedCandidates(identity{}) {
			if c.Values.DropInvalid() != nil || c.Source >= fact.Custom {
				t.Errorf("%+v cannot be restored", c)
			}
		}
		if written, err := json.Marshal(doc); err == nil {
			if again, err := parseState(written); err != nil || !doc.sameAs(again) {
				t.Errorf("%s reads back as %+v, %v", written, again, err)
			}
		}
	})
}
