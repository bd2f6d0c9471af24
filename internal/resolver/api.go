package resolver

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// How long a cloud API is left alone. Its rate limit is shared by the whole
// account, so thousands of nodes must neither insist nor return in step.
const (
	firstRefusalWait = 10 * time.Minute
	lastRefusalWait  = 24 * time.Hour
	firstOutageWait  = 5 * time.Second
	lastOutageWait   = 5 * time.Minute // before jitter, which up to doubles it
)

// apiWait is the state of the back-off.
type apiWait struct {
	// last is the attempt that began the wait, with its RetryAt.
	last            fact.Attempt
	refusal, outage time.Duration
}

func (d *detection) askAPI(ctx context.Context) {
	id := d.identify(d.kept)
	if id.cloud == nil || id.cloud.API == nil {
		return
	}
	api, wait := id.cloud.API, &d.wait
	have, detected := d.values(id)
	switch {
	case !api.Wanted(have, id.provider.Name):
		return
	case !d.CloudAPI:
		d.skip(fact.CloudAPI, api.Name, "--no-cloud-api is set", "Drop --no-cloud-api, so that "+api.Name+" can be asked.")
		return
	case time.Now().Before(wait.last.RetryAt):
		carried := wait.last
		carried.Repeated = true
		d.attempts = append(d.attempts, carried)
		return
	}

	meta := d.attemptAt(fact.Metadata)
	query := cloud.Query{
		Evidence: d.kept.view(id.cloud), Provider: id.provider.Name, Cloud: id.place.Name, Have: have, Detected: detected,
		Outbound: fetch.Client{Transport: d.outbound, Method: fact.ViaCloudAPI, Calls: &d.calls},
		Local:    fetch.Client{Transport: d.Local, Method: fact.ViaCloudAPI, Calls: &d.calls},
		Metadata: d.session, MetadataFailed: meta != nil && meta.Outcome == fact.Failed,
	}
	began := time.Now()
	// Guarded because a credential process may ignore the context.
	answer, err := fetch.Guarded(ctx, &d.apiGuard, func() (evidence.Answer, error) { return api.Lookup(ctx, query) })
	if invalid := dropInvalid(&answer.Values); invalid != nil {
		err = invalid // now, or the value would be kept for good
	}
	if answer != (evidence.Answer{}) {
		d.hostIs(id.cloud)
		d.learn(func(k *knowledge) { k.API = k.API.Or(answer) })
	}
	if have, _ = d.values(id); err == nil && api.Wanted(have, id.provider.Name) {
		err = &fact.Problem{Cause: api.Name + " answered without the value, or with several", Status: http.StatusOK}
	}

	p := d.record(fact.CloudAPI, api.Name, began, err)
	attempt := &d.attempts[len(d.attempts)-1]
	switch {
	case p == nil:
		*wait = apiWait{}
	case !p.Failed() && p.Status == 0: // nothing reached the API
	case !p.Failed(), p.Reason == fact.Denied:
		wait.refusal, wait.outage = min(max(2*wait.refusal, firstRefusalWait), lastRefusalWait), 0
		attempt.RetryAt = time.Now().Add(wait.refusal)
	default:
		wait.outage = min(max(2*wait.outage, firstOutageWait), lastOutageWait)
		attempt.RetryAt = time.Now().Add(wait.outage + rand.N(wait.outage))
	}
	wait.last = *attempt
}
