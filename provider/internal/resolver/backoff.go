package resolver

import (
	"math/rand/v2"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// A cloud API's rate limit is shared by the whole account, so thousands of nodes
// must not ask often, or all at the same time.
const (
	apiValidity      = 24 * time.Hour   // less up to a tenth
	lateTagWait      = 15 * time.Second // before jitter, which up to doubles it
	firstRefusalWait = 10 * time.Minute
	lastRefusalWait  = 24 * time.Hour
	firstOutageWait  = 5 * time.Second
	lastOutageWait   = 5 * time.Minute // before jitter, which up to doubles it
	// The first wait for tags is up to twice as long, which spreads nodes that started together.
	tagInterval = time.Hour
)

// apiValidSeconds returns how long an answer that the API gives now is good for.
func apiValidSeconds() int {
	return int((apiValidity - rand.N(apiValidity/10)).Seconds())
}

// currentWait ends a back-off if the settings have changed since it began.
func (d *detection) currentWait(wait fact.Wait) fact.Wait {
	reloaded := d.past.config != nil && d.past.config != d.config.Loaded
	editedWhileDown := d.past.config == nil && d.config.ModifiedAt.After(wait.Since) &&
		d.config.ModifiedAt.Before(d.began)
	clockWentBack := wait.Since.After(d.began)
	if !reloaded && !editedWhileDown && !clockWentBack {
		return wait
	}
	if d.memory[fact.CloudAPI].Tags == nil || clockWentBack {
		return fact.Wait{}
	}
	return fact.Wait{Since: wait.Since, TagsDue: wait.TagsDue}
}

// nextWait returns the back-off after an attempt. hadTags is set if the API had given tags before.
func nextWait(w fact.Wait, attempt fact.Attempt, hadTags bool) fact.Wait {
	now, p := time.Now(), attempt.Problem
	var wait time.Duration
	switch {
	case attempt.Outcome == fact.OK:
		w = fact.Wait{TagsDue: w.TagsDue}
	case !p.Failed() && p.Status == 0: // nothing reached the API
		w.Until, w.Problem = time.Time{}, fact.Problem{}
		return w
	case !p.Failed() && !w.Answered: // tags can arrive after boot
		w.Answered, w.Outages = true, 0
		wait = lateTagWait + rand.N(lateTagWait)
	case !p.Failed(), p.Reason == fact.Denied:
		w.Refusals, w.Outages = w.Refusals+1, 0
		wait = doubled(firstRefusalWait, w.Refusals, lastRefusalWait)
	default:
		w.Outages++
		wait = doubled(firstOutageWait, w.Outages, lastOutageWait)
		wait += rand.N(wait)
	}
	w.Since = attempt.At
	if wait > 0 {
		w.Until, w.Problem = now.Add(wait), p
	}

	// Until the API has first given the tags, an outage follows the back-off above instead.
	if w.Outages == 0 || hadTags {
		first := w.TagsDue.IsZero()
		w.TagsDue = now.Add(tagInterval)
		if first {
			w.TagsDue = w.TagsDue.Add(rand.N(tagInterval))
		}
	}
	return w
}

// doubled returns the wait after n failures in a row.
func doubled(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(max(n-1, 0), 16), limit)
}
