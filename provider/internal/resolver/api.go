package resolver

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// The back-off from a cloud API. Its rate limit is shared by the whole account,
// so thousands of nodes must not retry often, or all at the same time.
const (
	lateTagWait      = 15 * time.Second // before jitter, which up to doubles it
	firstRefusalWait = 10 * time.Minute
	lastRefusalWait  = 24 * time.Hour
	firstOutageWait  = 5 * time.Second
	lastOutageWait   = 5 * time.Minute // before jitter, which up to doubles it
)

type apiBackOff struct {
	// last is the attempt that began the wait, with its RetryAt.
	last            fact.Attempt
	refusal, outage time.Duration
	// answered is set once the API has answered without the value.
	answered bool
}

// next returns how long to wait after an attempt that ended with p, or 0.
func (b *apiBackOff) next(p *fact.Problem) time.Duration {
	switch {
	case p == nil:
		*b = apiBackOff{}
		return 0
	case !p.Failed() && p.Status == 0: // nothing reached the API
		return 0
	case !p.Failed() && !b.answered: // tags can arrive after boot
		b.answered, b.outage = true, 0
		return lateTagWait + rand.N(lateTagWait)
	case !p.Failed(), p.Reason == fact.Denied:
		b.refusal, b.outage = min(max(2*b.refusal, firstRefusalWait), lastRefusalWait), 0
		return b.refusal
	default:
		b.outage = min(max(2*b.outage, firstOutageWait), lastOutageWait)
		return b.outage + rand.N(b.outage)
	}
}

// apiAnswered reports whether an attempt that ended with p got an answer. Having
// no credentials, or being refused, is none.
func apiAnswered(p *fact.Problem) bool {
	return p == nil || !p.Failed() && p.Status != 0
}

func (d *detection) askAPI(ctx context.Context) {
	r, id := d.resolver, d.identify(kept)
	if !r.CloudAPI {
		d.state.saved.replaced[fact.CloudAPI] = true
	}
	if id.cloud == nil || id.cloud.API == nil || id.hostHidden {
		return
	}
	api, backOff := id.cloud.API, &d.state.backOff
	have, detected := d.values(id)
	wantsTags := d.wantsTags(id)
	switch {
	case !api.Wanted(have, id.provider.Name) && !wantsTags:
		return
	case !r.CloudAPI:
		d.skip(fact.CloudAPI, api.Name, "--no-cloud-api is set", "Drop --no-cloud-api, so that "+api.Name+" can be asked.")
		return
	case time.Now().Before(backOff.last.RetryAt) && (!wantsTags || backOff.last.Outcome == fact.Failed):
		repeated := backOff.last
		repeated.Repeated = true
		d.attempts = append(d.attempts, repeated)
		return
	}

	query := platform.Query{
		Evidence: d.evidenceFor(kept, id), Cloud: id.place.Name, Have: have, Detected: detected,
		Outbound: fetch.Client{Transport: d.route, Method: fact.ViaCloudAPI, Calls: &d.calls},
		Local:    fetch.Client{Transport: r.Local, Method: fact.ViaCloudAPI, Calls: &d.calls},
		OutboundTrusting: func(roots string) fetch.Doer {
			return fetch.Client{Transport: d.route.Trusting(roots), Method: fact.ViaCloudAPI, Calls: &d.calls}
		},
		Metadata: d.session, MetadataFailed: d.metadataFailed,
	}
	began := time.Now()
	// Guarded because a credential process may ignore the context.
	answer, err := fetch.Guarded(ctx, &r.apiGuard, func() (platform.Answer, error) { return api.Lookup(ctx, query) })
	if invalid := answer.Values.DropInvalid(); invalid != nil {
		err = invalid // now, or the value would be kept until a restart
	}
	if !answer.IsZero() {
		d.state.setAnsweredBy(id.cloud.Name)
		merged := d.state.api.kept.Or(answer)
		merged.Tags = answer.Or(merged).Tags // only tags change once they are known
		d.state.api.update(merged, false)
	}
	if have, _ = d.values(id); err == nil && api.Wanted(have, id.provider.Name) {
		err = &fact.Problem{Cause: api.Name + " answered without the value, or with several", Status: http.StatusOK}
	}

	p := d.addAttempt(fact.CloudAPI, api.Name, began, err)
	if apiAnswered(p) {
		d.state.saved.replaced[fact.CloudAPI] = true
	}
	d.scheduleTags(p)
	wait := backOff.next(p)
	attempt := &d.attempts[len(d.attempts)-1]
	if wait > 0 {
		attempt.RetryAt = time.Now().Add(wait)
	}
	backOff.last = *attempt
}
