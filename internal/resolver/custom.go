package resolver

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"os"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// customAnswer is what a provider that a Go program added has said.
type customAnswer struct {
	name, cloud string
	values      fact.Values
	// failed marks the fields whose method returned a failure.
	failed [fact.NumFields]bool
	// ready is the whole result of a built-in detection behind the public interface.
	ready *fact.Snapshot
}

// ForDetector returns a Resolver whose only source is detector.
func ForDetector(detector provider.Detector, timeout time.Duration) *Resolver {
	var nothing embed.FS
	options := Options{
		Custom: detector, Timeout: timeout, Sysfs: nothing, ServiceAccount: nothing,
		Getenv: func(string) string { return "" }, CurrentContext: func() string { return "" },
	}
	_ = options.NameNode("", os.Getenv, os.Hostname) // a bad name leaves the label empty
	return New(options)
}

type labelsKey struct{}

// ForLabels reports whether a provider's method is being called to fill a
// label, which must never get a placeholder.
func ForLabels(ctx context.Context) bool {
	return ctx.Value(labelsKey{}) != nil
}

// askCustom returns a snapshot only if the detector is itself a built-in one.
func (d *detection) askCustom(ctx context.Context) *fact.Snapshot {
	detector, forced := d.Custom, d.settings.Forced
	if registry, ok := detector.(*provider.Registry); ok && forced != "" {
		detector, _ = registry.Lookup(forced)
	}
	if detector == nil {
		d.kept.custom = customAnswer{}
		return nil
	}
	if len(d.Clouds) > 0 && forced == "" { // the built-in sources may be needed after it
		var cancel context.CancelFunc
		ctx, cancel = share(ctx)
		defer cancel()
	}

	began := time.Now()
	answer, err := guarded(ctx, &d.customGuard, func() (customAnswer, error) {
		return interview(context.WithValue(ctx, labelsKey{}, true), detector)
	})
	if answer.ready != nil {
		d.kept.custom = customAnswer{}
		return answer.ready
	}
	d.calls.Add(fact.ViaMetadata, began)
	old := d.kept.custom
	p := d.record(fact.Custom, cmp.Or(answer.name, old.name), began, err)
	if answer.name == "" && p.Failed() && old.name != "" {
		return nil
	}
	answer.name = cmp.Or(answer.name, forced)
	d.learn(func(k *knowledge) { k.custom = answer })
	for f, failed := range answer.failed {
		if failed && old.name == answer.name {
			d.kept.custom.values[f] = old.values[f]
		}
	}
	return nil
}

// interview asks a detector, and then its provider, for all that they know.
func interview(ctx context.Context, detector provider.Detector) (customAnswer, error) {
	p, err := detector.Detect(ctx)
	switch {
	case errors.Is(err, provider.ErrNotDetected):
		return customAnswer{}, fact.Absent("no added provider recognises this machine")
	case err != nil:
		return customAnswer{}, customProblem("Detect", err)
	case p == nil:
		return customAnswer{}, fact.Fail(fact.BadReply, "Detect returned neither a provider nor an error")
	}
	if builtIn, ok := p.(interface{ Snapshot() *fact.Snapshot }); ok {
		return customAnswer{ready: builtIn.Snapshot()}, nil
	}

	answer := customAnswer{name: p.Name()}
	if placed, ok := p.(interface{ Cloud() string }); ok {
		answer.cloud = placed.Cloud()
	}
	if answer.name == "" || fact.CheckValue(answer.name) != nil || fact.CheckValue(answer.cloud) != nil {
		return customAnswer{}, fact.Fail(fact.BadReply, "the provider's name or cloud cannot be a label")
	}
	methods := [fact.NumFields]func(context.Context) (string, error){fact.Cluster: p.ClusterName, fact.Region: p.Region}
	if x, ok := p.(provider.ExtendedProvider); ok {
		methods[fact.Zone], methods[fact.InstanceType], methods[fact.AccountID] = x.AvailabilityZone, x.InstanceType, x.AccountID
	}
	var first error
	for f := range fact.NumFields {
		if methods[f] == nil {
			continue
		}
		switch value, err := methods[f](ctx); {
		case err == nil:
			answer.values[f] = value
		case !errors.Is(err, provider.ErrNotAvailable):
			answer.failed[f], first = true, cmp.Or(first, customProblem(f.String(), err))
		}
	}
	return answer, first
}

// customProblem quotes the error, since only the provider's author can word its cause.
func customProblem(what string, err error) error {
	reason := fetch.Diagnose("", err).Reason
	if reason == fact.BadReply {
		reason = fact.ServerError
	}
	return fact.Fail(reason, "%s: %.200q", what, err.Error())
}
