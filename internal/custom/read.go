// Package custom asks any provider.Detector, as one more source. The collector
// asks its detector this way, and the resolver asks a registry this way.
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

// Why is the reason for a provider or a cloud that a program has added.
const Why = "it comes from a provider that the program added"

// Answer is what a detector and its provider said.
type Answer struct {
	// Entry has no Provider if the detector named none. Otherwise it has a claim, which may be empty,
	// for each field whose method has not failed.
	fact.Entry
	Attempt fact.Attempt
	// Wrapped is set if the provider is, or wraps, a result of package auto.
	Wrapped *fact.Snapshot
	// DetectErr is the error of Detect, as it was returned.
	DetectErr error
}

// Ask calls a detector, and then every method of its provider.
func Ask(ctx context.Context, guard *fetch.Guard, detector provider.Detector) Answer {
	began := time.Now()
	a, err := fetch.Guarded(ctx, guard, func() (Answer, error) { return read(ctx, detector) })
	a.Attempt = fact.NewAttempt(fact.Custom, a.Provider, began, err)
	if a.Kept = a.Attempt.Outcome == fact.Failed; a.Kept {
		a.Attempt.Problem.Remedy = cmp.Or(a.Attempt.Problem.Remedy,
			"Check the detector or provider that this program added. Its last values are kept.")
	}
	return a
}

func read(ctx context.Context, detector provider.Detector) (Answer, error) {
	p, err := detector.Detect(ctx)
	switch {
	case errors.Is(err, provider.ErrNotDetected):
		return Answer{}, fact.Absent("no added provider recognises this machine")
	case err != nil:
		return Answer{DetectErr: err}, problem("Detect", err)
	case p == nil:
		return Answer{}, fact.Fail(fact.BadReply, "Detect returned neither a provider nor an error")
	}

	a := Answer{Entry: fact.Entry{Provider: p.Name()}}
	if detected, ok := p.(provider.ResultProvider); ok {
		a.Wrapped = fact.SnapshotOf(detected.Result())
	}
	wrapped := cmp.Or(a.Wrapped, &fact.Snapshot{})
	values := wrapped.Values()
	a.Cloud, a.Tags = wrapped.Cloud.Name, wrapped.Tags
	if placed, ok := p.(interface{ Cloud() string }); ok { // provider.Provider documents this method
		a.Cloud = placed.Cloud()
	}
	if a.Provider == "" || fact.CheckValue(a.Provider) != nil || fact.CheckValue(a.Cloud) != nil {
		return Answer{}, fact.Fail(fact.BadReply, "the provider's name or cloud cannot be a label")
	}

	var errs [fact.NumFields]error
	values[fact.Cluster], errs[fact.Cluster] = p.ClusterName(ctx)
	values[fact.Region], errs[fact.Region] = p.Region(ctx)
	if x, ok := p.(provider.ExtendedProvider); ok {
		values[fact.Zone], errs[fact.Zone] = x.AvailabilityZone(ctx)
		values[fact.InstanceType], errs[fact.InstanceType] = x.InstanceType(ctx)
		values[fact.AccountID], errs[fact.AccountID] = x.AccountID(ctx)
	}
	if x, ok := p.(provider.InstanceProvider); ok {
		i := x.Instance()
		values[fact.InstanceID], values[fact.CapacityType], values[fact.NodePool] = i.ID, i.CapacityType, i.NodePool
		values[fact.ZoneID], values[fact.ImageID], values[fact.FaultDomain] = i.ZoneID, i.ImageID, i.FaultDomain
		allowed, tagsErr := fact.AllowTags(slices.Sorted(maps.Keys(i.Tags)))
		if a.Tags = allowed.From(maps.All(i.Tags)); tagsErr != nil {
			err = fact.Fail(fact.BadReply, "the provider's tags: %s", tagsErr)
		}
	}
	for f := range fact.NumFields {
		err = cmp.Or(err, a.claim(f, values[f], errs[f]))
	}
	return a, err
}

// claim adds what a provider's method returned, or returns its failure.
func (a *Answer) claim(f fact.Field, value string, err error) error {
	switch invalid := fact.CheckValue(value); {
	case errors.Is(err, provider.ErrNotAvailable), err == nil && a.isPlaceholder(f, value):
		value = ""
	case err != nil:
		return problem(f.String(), err)
	case invalid != nil:
		return fact.Fail(fact.BadReply, "the value for %s %s", f, invalid)
	}
	a.Claims = append(a.Claims, fact.Claim{Field: f, Value: value, Seen: time.Now()})
	return nil
}

// isPlaceholder recognises what a result of package auto says for a value that it does not know.
func (a *Answer) isPlaceholder(f fact.Field, value string) bool {
	if a.Wrapped != nil {
		return a.Wrapped.Fields[f].Value == "" && value == fact.Placeholder(a.Wrapped.Provider.Name, f)
	}
	return value == fact.Placeholder(a.Provider, f) || value == fact.Placeholder(fact.Generic, f)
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
