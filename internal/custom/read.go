// Package custom turns what a provider.Detector says into a snapshot, and keeps
// the earlier values when it fails. The collector reads every detector this
// way, and package auto reads a registry this way.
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
	// snapshot is the whole result of a built-in detection.
	snapshot *fact.Snapshot
	// detectErr is the error of Detect, as it was returned.
	detectErr error
}

type labelsKey struct{}

// ForLabels reports whether a provider's method is being called to fill a
// label, which must never get a placeholder.
func ForLabels(ctx context.Context) bool {
	return ctx.Value(labelsKey{}) != nil
}

// Read detects once. last is the result before this one, or nil.
//
// It always returns a new snapshot, which the caller may complete. The error
// says why the detector named no provider, and may be provider.ErrNotDetected.
func (r *Reader) Read(ctx context.Context, detector provider.Detector, last *fact.Snapshot) (*fact.Snapshot, error) {
	began := time.Now()
	a, err := fetch.Guarded(ctx, &r.Guard, func() (answer, error) {
		return readProvider(context.WithValue(ctx, labelsKey{}, true), detector)
	})
	if a.snapshot != nil {
		s := *a.snapshot
		if s.First && last != nil { // as from a detector that calls auto.DetectProvider each time
			keep(&s, last, s.Failed)
		}
		return &s, nil
	}

	const why = "it comes from a provider that the program added"
	s := &fact.Snapshot{
		Provider: fact.Choice{Name: a.name, Why: why, Source: fact.Custom}, Cloud: fact.Choice{Name: a.cloud, Why: why, Source: fact.Custom},
		Attempts: []fact.Attempt{fact.NewAttempt(fact.Custom, a.name, began, err)},
		Calls:    []fact.Call{{Method: fact.ViaMetadata, Took: time.Since(began)}},
		Tags:     a.tags,
		First:    last == nil, At: time.Now(), Took: time.Since(began),
	}
	if p := &s.Attempts[0].Problem; p.Failed() {
		p.Remedy = cmp.Or(p.Remedy, "Check the detector or provider that this program added. Its last values are kept.")
	}
	for f, value := range a.values {
		switch {
		case value != "":
			s.Fields[f] = fact.Value{Value: value, Source: fact.Custom, Seen: s.At}
		case a.failed[f] && last != nil && last.Provider.Name == a.name:
			s.Fields[f] = kept(last.Fields[f])
		}
	}
	if a.name != "" {
		return s, nil
	}
	s.Provider, s.Cloud = fact.Choice{Name: fact.Generic, Why: "the detector named no provider"}, fact.Choice{}
	if s.Failed(fact.Custom) && last != nil {
		s.Node = last.Node
		keep(s, last, func(fact.Source) bool { return true })
	}
	return s, cmp.Or(a.detectErr, err)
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
	if builtIn, ok := p.(interface{ Snapshot() *fact.Snapshot }); ok {
		return answer{snapshot: builtIn.Snapshot()}, nil
	}

	a := answer{name: p.Name()}
	if placed, ok := p.(interface{ Cloud() string }); ok {
		a.cloud = placed.Cloud()
	}
	if a.name == "" || fact.CheckValue(a.name) != nil || fact.CheckValue(a.cloud) != nil {
		return answer{}, fact.Fail(fact.BadReply, "the provider's name or cloud cannot be a label")
	}
	methods := [fact.NumFields]func(context.Context) (string, error){fact.Cluster: p.ClusterName, fact.Region: p.Region}
	if x, ok := p.(provider.ExtendedProvider); ok {
		methods[fact.Zone], methods[fact.InstanceType], methods[fact.AccountID] = x.AvailabilityZone, x.InstanceType, x.AccountID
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
	if a.tags = allowed.From(maps.All(i.Tags)); err != nil {
		err = fact.Fail(fact.BadReply, "the provider's tags: %s", err)
	}
	return cmp.Or(a.set(fact.InstanceID, i.ID, nil), a.set(fact.CapacityType, i.CapacityType, nil),
		a.set(fact.NodePool, i.NodePool, nil), a.set(fact.ZoneID, i.ZoneID, nil), err)
}

// set stores what a provider's method returned, and returns its failure, if any.
func (a *answer) set(f fact.Field, value string, err error) error {
	switch invalid := fact.CheckValue(value); {
	case errors.Is(err, provider.ErrNotAvailable):
		return nil
	case err != nil:
		a.failed[f] = true
		return problem(f.String(), err)
	case invalid != nil:
		a.failed[f] = true
		return fact.Fail(fact.BadReply, "the value for %s %s", f, invalid)
	}
	a.values[f] = value
	return nil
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
