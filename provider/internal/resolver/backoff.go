package resolver

import (
	"math/rand/v2"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// A cloud API's rate limit is shared by the whole account, so thousands of nodes
// must not ask often, or all at the same time.
const (
	longestValidity  = 24 * time.Hour   // less up to a tenth
	lateTagWait      = 15 * time.Second // before jitter, which up to doubles it
	firstRefusalWait = 10 * time.Minute
	lastRefusalWait  = 24 * time.Hour
	firstOutageWait  = 5 * time.Second
	lastOutageWait   = 5 * time.Minute // before jitter, which up to doubles it
	// The first wait for tags is up to twice as long, which spreads nodes that started together.
	tagInterval = time.Hour
)

// apiValidity returns how long an answer that the API gives now is good for.
func apiValidity() time.Duration {
	return longestValidity - rand.N(longestValidity/10)
}

// currentWait ends a back-off if the settings have changed since it began, or the answer that began it has run out.
func (d *detection) currentWait(entry fact.Entry) fact.Wait {
	wait := entry.Wait
	expires := entry.Seen.Add(time.Duration(entry.ValidSeconds) * time.Second)
	if !wait.Problem.Failed() && wait.Since.Before(expires) && wait.Until.After(expires) {
		wait.Until = expires
	}
	reloaded := d.past.config != nil && d.past.config != d.config.Loaded
	editedWhileDown := d.past.config == nil && d.config.ModifiedAt.After(wait.Since) &&
		d.config.ModifiedAt.Before(d.at)
	clockWentBack := wait.Since.After(d.at)
	if !reloaded && !editedWhileDown && !clockWentBack {
		return wait
	}
	if entry.Tags == nil || clockWentBack {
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
		wait = fact.BackOff(firstRefusalWait, lastRefusalWait, w.Refusals)
	default:
		w.Outages++
		wait = fact.BackOff(firstOutageWait, lastOutageWait, w.Outages)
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
