package resolver

import (
	"context"
	"crypto/tls"
	"net/http"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// askAPI asks the cloud's API for what no other source has, unless it has said
// so within a day or a back-off is running.
func (d *detection) askAPI(ctx context.Context, soFar decision) {
	if soFar.cloud == nil || soFar.cloud.API == nil || soFar.hostHidden {
		d.pending[fact.CloudAPI] = false
		return
	}
	api, entry, provider := soFar.cloud.API, soFar.memory[fact.CloudAPI], soFar.provider
	d.wait = new(d.currentWait(entry))

	// A last resort must not keep the API from being asked, and nor must a stale value that it can confirm.
	others := soFar.memory.Values(func(source fact.Source, c fact.Claim) bool {
		return source != fact.CloudAPI && c.Rank != fact.LastResort && (!c.Stale || !api.ConfirmsStale)
	})
	fromAPI := soFar.memory.Values(func(source fact.Source, _ fact.Claim) bool { return source == fact.CloudAPI })
	needed := api.Wanted(others, provider.Name) || provider.Source == fact.CloudAPI
	wantsValues := needed && (entry.HasStale() || api.Wanted(others.Or(fromAPI), provider.Name))
	usesTags := d.allowedTags != nil && api.HasTags && soFar.memory[fact.Metadata].Tags == nil
	wantsTags := usesTags && !d.at.Before(d.wait.TagsDue)

	if d.NoCloudAPI {
		d.pending[fact.CloudAPI] = false
		if needed || usesTags {
			d.skip(fact.CloudAPI, api.Name, "--no-cloud-api is set",
				"Drop --no-cloud-api, so that "+api.Name+" can be asked.")
		}
		return
	}
	if !needed && entry.HasStale() { // nothing would ever confirm its values again
		d.pending[fact.CloudAPI], d.API.Tags = false, entry.Tags
	}
	waiting := d.at.Before(d.wait.Until) && (!wantsTags || d.wait.Problem.Failed())
	switch {
	case !wantsValues && !wantsTags:
	case waiting:
		repeated := fact.NewAttempt(fact.CloudAPI, api.Name, d.wait.Since, &d.wait.Problem)
		repeated.Took, repeated.RetryAt, repeated.Repeated = 0, d.wait.Until, true
		d.attempts = append(d.attempts, repeated)
	default:
		d.lookUp(ctx, soFar, others)
	}
}

// lookUp calls the API. others is what it need not give.
func (d *detection) lookUp(ctx context.Context, soFar decision, others fact.Values) {
	api := soFar.cloud.API
	have := soFar.memory.Values(func(source fact.Source, c fact.Claim) bool {
		return source != fact.CloudAPI && c.Rank != fact.LastResort
	})
	client := func(transport http.RoundTripper) fetch.Doer {
		return fetch.Client{Transport: transport, Method: fact.ViaCloudAPI, Calls: d.calls}
	}
	query := platform.Query{
		Evidence: soFar.evidence, Cloud: soFar.cloudChoice.Name, Have: have,
		Detected: soFar.memory.Values(func(source fact.Source, c fact.Claim) bool {
			return source != fact.Override && c.Rank != fact.LastResort
		}),
		Outbound: client(d.config.Route), Local: client(d.local("", nil)),
		LocalWithTLS:     func(config *tls.Config) fetch.Doer { return client(d.local("", config)) },
		OutboundTrusting: func(roots string) fetch.Doer { return client(d.config.Route.Trusting(roots)) },
		Metadata:         d.session, MetadataFailed: d.pending[fact.Metadata],
	}
	began, before := time.Now(), soFar.memory[fact.CloudAPI]
	// Guarded because a credential process may ignore the context.
	answer, err := fetch.Guarded(ctx, &d.apiGuard, func() (platform.Answer, error) { return api.Lookup(ctx, query) })
	if invalid := answer.Values.DropInvalid(); invalid != nil {
		err = invalid
	}
	if answer.IsZero() && len(before.Claims) > 0 {
		err = failIfSeenBefore(before, err)
	}
	if err == nil {
		err = lostKey(before, platform.Answer{Values: have.Or(answer.Values)}, fact.InstanceType, fact.Region)
	}
	if err == nil && api.Wanted(others.Or(answer.Values), soFar.provider.Name) {
		err = &fact.Problem{Cause: api.Name + " answered without the value, or with several", Status: http.StatusOK}
	}

	p := d.addAttempt(fact.CloudAPI, api.Name, began, err)
	if apiAnswered(p) || !answer.IsZero() {
		d.API = answer
	}
	if apiAnswered(p) {
		d.pending[fact.CloudAPI] = false
	}
	attempt := &d.attempts[len(d.attempts)-1]
	*d.wait = nextWait(*d.wait, *attempt, before.Tags != nil)
	attempt.RetryAt = d.wait.Until
}

// apiAnswered reports whether an attempt that ended with p got an answer. Having
// no credentials, or being refused, is none.
func apiAnswered(p *fact.Problem) bool {
	return p == nil || !p.Failed() && p.Status != 0
}
