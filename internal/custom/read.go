// Package custom turns what any provider.Detector says into a snapshot. The
// collector reads its detector this way, and package auto reads a registry this way.
package custom

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// Reader reads one detector. The zero value is ready to use.
type Reader struct {
	fetch.Guard
}

// answer is what a detector and its provider said.
type answer struct {
	name, cloud string
	values      fact.Values
	tags        fact.Tags
	// failed marks the fields whose method failed or gave a value that cannot be a label.
	failed [fact.NumFields]bool
	// builtIn is set if the provider is, or wraps, a result of package auto.
	builtIn *fact.Snapshot
	// detectErr is the error of Detect, as it was returned.
	detectErr error
}

// Read detects once, and keeps from last what fails. last may be nil.
//
// It always returns a new snapshot, which the caller may complete. The error
// says why the detector named no provider, and may be provider.ErrNotDetected.
func (r *Reader) Read(ctx context.Context, detector provider.Detector, last *fact.Snapshot) (*fact.Snapshot, error) {
	began := time.Now()
	a, err := fetch.Guarded(ctx, &r.Guard, func() (answer, error) { return readProvider(ctx, detector) })
	attempt := fact.NewAttempt(fact.Custom, a.name, began, err)
	failed := attempt.Outcome == fact.Failed
	if failed {
		attempt.Problem.Remedy = cmp.Or(attempt.Problem.Remedy,
			"Check the detector or provider that this program added. Its last values are kept.")
	}

	s := &fact.Snapshot{
		Attempts: []fact.Attempt{attempt}, Calls: []fact.Call{{Method: fact.ViaMetadata, Took: attempt.Took}},
		Memory: fact.Memory{}, At: time.Now(), Took: attempt.Took,
	}
	if a.name == "" {
		s.Provider = fact.Choice{Name: fact.Generic, Why: "the detector named no provider"}
		for source := range fact.NumSources {
			s.Memory[source] = fact.Entry{Kept: failed}
		}
		return s.Keeping(last), cmp.Or(a.detectErr, err)
	}
	if a.builtIn != nil {
		*s = *a.builtIn
		s.Memory = maps.Clone(s.Memory)
		if failed {
			s.Attempts = slices.Concat(s.Attempts, []fact.Attempt{attempt})
		}
	}
	a.addTo(s, failed, last == nil)
	return s.Keeping(last), nil
}

// addTo records as the source custom whatever the answer says differently from s.
func (a answer) addTo(s *fact.Snapshot, failed, first bool) {
	const why = "it comes from a provider that the program added"
	if a.builtIn == nil || a.name != s.Provider.Name {
		s.Provider = fact.Choice{Name: a.name, Why: why, Source: fact.Custom, Stale: s.Provider.Stale}
	}
	if a.builtIn == nil || a.cloud != s.Cloud.Name {
		s.Cloud = fact.Choice{Name: a.cloud, Why: why, Source: fact.Custom}
	}

	entry := s.Memory[fact.Custom] // a registry's provider may have filled it
	entry.Kept, entry.Claims = entry.Kept || failed, slices.Clone(entry.Claims)
	for f := range fact.NumFields {
		differs := a.builtIn == nil || a.values[f] != s.Fields[f].Value
		// A method that fails gives no claim, so that its last one is kept. With none, its label is empty.
		if differs && (!a.failed[f] || first) {
			entry.Claims = slices.DeleteFunc(entry.Claims, func(c fact.Claim) bool { return c.Field == f })
			entry.Claims = append(entry.Claims, fact.Claim{Field: f, Value: a.values[f], Seen: s.At})
		}
	}
	if !maps.Equal(a.tags.ByKey(), s.Tags.ByKey()) {
		entry.Tags = a.tags
	}
	if entry.Kept || !entry.IsEmpty() {
		s.Memory[fact.Custom] = entry
		s.FillFromMemory()
	}
}

// readProvider calls a detector, and then every method of its provider.
func readProvider(ctx context.Context, detector provider.Detector) (answer, error) {
	p, err := detector.Detect(ctx)
	switch {
	case errors.Is(err, provider.ErrNotDetected):
		return answer{detectErr: err}, fact.Absent("no added provider recognises this machine")
	case err != nil:
		return answer{detectErr: err}, problem("Detect", err)
	case p == nil:
		return answer{}, fact.Fail(fact.BadReply, "Detect returned neither a provider nor an error")
	}

	a := answer{name: p.Name()}
	if detected, ok := p.(provider.ResultProvider); ok && detected.Result().Detail != nil {
		a.builtIn = detected.Result().Detail
		a.cloud, a.values, a.tags = a.builtIn.Cloud.Name, a.builtIn.Values(), a.builtIn.Tags
	}
	if placed, ok := p.(interface{ Cloud() string }); ok { // provider.Provider documents this method
		a.cloud = placed.Cloud()
	}
	if a.name == "" || fact.CheckValue(a.name) != nil || fact.CheckValue(a.cloud) != nil {
		return answer{}, fact.Fail(fact.BadReply, "the provider's name or cloud cannot be a label")
	}
	methods := [fact.NumFields]func(context.Context) (string, error){fact.Cluster: p.ClusterName, fact.Region: p.Region}
	if x, ok := p.(provider.ExtendedProvider); ok {
		methods[fact.Zone] = x.AvailabilityZone
		methods[fact.InstanceType] = x.InstanceType
		methods[fact.AccountID] = x.AccountID
	}
	var first error
	for f := range fact.NumFields {
		if methods[f] != nil {
			value, err := methods[f](ctx)
			first = cmp.Or(first, a.set(f, value, err))
		}
	}
	if x, ok := p.(provider.InstanceProvider); ok {
		first = cmp.Or(first, a.setInstance(x.Instance()))
	}
	return a, first
}

func (a *answer) setInstance(i provider.Instance) error {
	allowed, err := fact.AllowTags(slices.Sorted(maps.Keys(i.Tags)))
	if err != nil {
		err = fact.Fail(fact.BadReply, "the provider's tags: %s", err)
	}
	a.tags = allowed.From(maps.All(i.Tags))
	return cmp.Or(a.set(fact.InstanceID, i.ID, nil), a.set(fact.CapacityType, i.CapacityType, nil),
		a.set(fact.NodePool, i.NodePool, nil), a.set(fact.ZoneID, i.ZoneID, nil),
		a.set(fact.ImageID, i.ImageID, nil), a.set(fact.FaultDomain, i.FaultDomain, nil), err)
}

// set stores what a provider's method returned, and returns its failure, if any.
func (a *answer) set(f fact.Field, value string, err error) error {
	a.values[f] = ""
	switch invalid := fact.CheckValue(value); {
	case errors.Is(err, provider.ErrNotAvailable):
	case err != nil:
		a.failed[f] = true
		return problem(f.String(), err)
	case invalid != nil:
		a.failed[f] = true
		return fact.Fail(fact.BadReply, "the value for %s %s", f, invalid)
	case !a.isPlaceholder(f, value):
		a.values[f] = value
	}
	return nil
}

// isPlaceholder recognises what a wrapped result of package auto says for a value that it does not know.
func (a *answer) isPlaceholder(f fact.Field, value string) bool {
	if a.builtIn != nil {
		return a.builtIn.Fields[f].Value == "" && value == fact.Placeholder(a.builtIn.Provider.Name, f)
	}
	return value == fact.Placeholder(a.name, f) || value == fact.Placeholder(fact.Generic, f)
}

// problem quotes the error, since only the provider's author can word its cause.
func problem(what string, err error) error {
	if p, ok := errors.AsType[*fact.Problem](err); ok { // from package auto
		return p
	}
	reason := fetch.Diagnose("", err).Reason
	if reason == fact.BadReply {
		reason = fact.ServerError
	}
	return fact.Fail(reason, "%s: %.200q", what, err.Error())
}
