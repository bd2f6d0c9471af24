package resolver

import (
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func TestRecordUpdate(t *testing.T) {
	before := fact.Values{fact.Region: "old", fact.Zone: "old"}
	for name, c := range map[string]struct {
		value       fact.Values
		failed      bool
		kept, fresh fact.Values
	}{
		"an answer replaces everything": {fact.Values{fact.Region: "new"}, false, fact.Values{fact.Region: "new"}, fact.Values{fact.Region: "new"}},
		"an empty answer is an answer":  {fact.Values{}, false, fact.Values{}, fact.Values{}},
		"a failure keeps everything":    {fact.Values{}, true, before, fact.Values{}},
		"part of an answer keeps the rest": {
			fact.Values{fact.Region: "new"}, true, fact.Values{fact.Region: "new", fact.Zone: "old"}, fact.Values{fact.Region: "new"},
		},
	} {
		var r record[fact.Values]
		r.update(before, false)
		if r.update(c.value, c.failed); r.kept != c.kept || r.fresh != c.fresh || !r.answered {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
