package platform

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Notices describes how a cloud announces interruptions and maintenance.
type Notices struct {
	Kinds []fact.NoticeKind
	// Unavailable marks a machine on this cloud that has no notices. It may be nil.
	Unavailable Marker
	// FirstTimeout, if not zero, limits each request until a poll has succeeded.
	FirstTimeout time.Duration
	// NewPoll returns a function that is called for every poll, so it can keep a token.
	NewPoll func(e *Evidence) PollFunc
}

// PollFunc reads what is pending, and never changes anything. It returns no
// error only if the cloud itself has answered for every kind. With an error it
// returns the notices that it did find.
type PollFunc func(ctx context.Context, session *fetch.Session) ([]fact.Notice, error)

// NoticePath is one path of a metadata service that announces something.
type NoticePath struct {
	Path string
	// Parse returns false for a reply that is not in the cloud's own form.
	Parse func(text string) ([]fact.Notice, bool)
	// NothingOn are the HTTP statuses that mean that nothing is pending.
	NothingOn []int
}

// ReadNotices reads each path with get. One that fails does not hide the others,
// unless the service is down. answered is set if any path gave a reply of its own.
func ReadNotices(get func(path string) (string, error), paths ...NoticePath) (notices []fact.Notice, answered bool, err error) {
	for _, path := range paths {
		text, getErr := get(path.Path)
		status := fact.StatusOf(getErr)
		switch {
		case getErr == nil:
			found, ok := path.Parse(text)
			if notices, answered = append(notices, found...), true; !ok {
				err = cmp.Or(err, fetch.WrongShape(path.Path))
			}
		case slices.Contains(path.NothingOn, status):
		case status == 0, status == http.StatusTooManyRequests, status == http.StatusUnauthorized:
			return notices, answered, cmp.Or(err, getErr)
		default:
			err = cmp.Or(err, getErr)
		}
	}
	return notices, answered, err
}

// ParseTime returns the zero time for text in none of the layouts. A notice whose
// time cannot be read is still a notice.
func ParseTime(text string, layouts ...string) time.Time {
	for _, layout := range append(layouts, time.RFC3339) {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// CachedToken is a session token that is used for many polls.
type CachedToken struct {
	value   string
	expires time.Time
}

// TokenSeconds is the lifetime to ask for: six hours, the most that AWS and Alibaba give.
const TokenSeconds = "21600"

// Use calls send with a token from renew. It renews the token when it is about to
// expire, or once if send gets a 401. renew returns "" where tokens are optional.
func (t *CachedToken) Use(renew func() (string, error), send func(token string) (string, error)) (string, error) {
	if time.Now().Before(t.expires) {
		if text, err := send(t.value); fact.StatusOf(err) != http.StatusUnauthorized {
			return text, err
		}
	}
	token, err := renew()
	if t.expires = (time.Time{}); err != nil {
		return "", err
	}
	text, err := send(token)
	if status := fact.StatusOf(err); err == nil || status != 0 && status != http.StatusUnauthorized {
		t.value, t.expires = token, time.Now().Add(6*time.Hour-time.Minute)
	}
	return text, err
}
