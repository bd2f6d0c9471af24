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
	// FirstTimeout limits each request until a poll has succeeded, and Timeout after that.
	// Neither is less than the usual limit.
	FirstTimeout, Timeout time.Duration
	// NewPoll returns a function that is called for every poll, so it can keep a token.
	NewPoll func(e *Evidence) PollFunc
}

// PollFunc reads what is pending, and never changes anything. It returns no
// error only if the cloud itself has answered for every kind. With an error it
// returns the notices that it did find.
type PollFunc func(ctx context.Context, session *fetch.Session) (fact.Poll, error)

// NoticePath is one path of a metadata service that announces something.
type NoticePath struct {
	Path string
	// Kinds are those that it can announce.
	Kinds []fact.NoticeKind
	// Parse returns false for a reply that is not in the cloud's own form.
	Parse func(text string) ([]fact.Notice, bool)
	// NothingOn are the HTTP statuses that mean that nothing is pending.
	NothingOn []int
}

// ReadNotices reads each path with get. One that fails does not hide the others, unless the service is down.
// Its statuses for "nothing" could come from any server, so they count only once a path has given a reply of the
// cloud's own, or else prove has returned nil.
func ReadNotices(
	session *fetch.Session, get func(path string) (string, error), prove func() error, paths ...NoticePath,
) (fact.Poll, error) {
	var poll fact.Poll
	var failure error
	proven, down, silent := false, false, 0
	for _, path := range paths {
		text, err := "", failure
		if !down {
			session.ForgetTimeout()
			text, err = get(path.Path)
		}
		status := fact.StatusOf(err)
		if err == nil {
			found, valid := path.Parse(text)
			for _, notice := range found {
				notice.Path = path.Path
				poll.Notices = append(poll.Notices, notice)
			}
			proven = proven || valid && text != "" || found != nil
			if !valid {
				err = fetch.WrongShape(path.Path)
			}
		} else if status == 0 {
			silent++
		}

		if err == nil || !down && slices.Contains(path.NothingOn, status) {
			poll.Answered = append(poll.Answered, path.Path)
			continue
		}
		failure, poll.Unsure = cmp.Or(failure, err), append(poll.Unsure, path.Kinds...)
		down = down || silent > 1 || status == http.StatusTooManyRequests || status == http.StatusUnauthorized
	}

	if !proven && poll.Answered != nil {
		session.ForgetTimeout()
		if err := prove(); err != nil {
			return fact.Poll{}, cmp.Or(failure, err)
		}
	}
	return poll, failure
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
// expire, or once if send is refused. renew returns "" where tokens are optional.
func (t *CachedToken) Use(renew func() (string, error), send func(token string) (string, error)) (string, error) {
	if time.Now().Before(t.expires) {
		if text, err := send(t.value); !isRefusal(err) {
			return text, err
		}
	}
	token, err := renew()
	if t.expires = (time.Time{}); err != nil {
		return "", err
	}
	text, err := send(token)
	if err == nil || fact.StatusOf(err) != 0 && !isRefusal(err) {
		t.value, t.expires = token, time.Now().Add(6*time.Hour-time.Minute)
	}
	return text, err
}

// isRefusal is true for AWS's 401 and Alibaba's 403.
func isRefusal(err error) bool {
	return fact.StatusOf(err) == http.StatusUnauthorized || fact.StatusOf(err) == http.StatusForbidden
}
