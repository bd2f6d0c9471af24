package fetch

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// WrongShape returns the failure for a reply that does not have the cloud's own shape.
func WrongShape(what string) error {
	return fact.Fail(fact.BadReply, "the reply for %s does not have this cloud's shape", what)
}

// KeyReader reads a service that has one text value for each path. A key that
// fails gives "", so a caller can ask for everything and check Err once. Nothing
// more is sent after a needed key fails, or once the service is down or throttling.
type KeyReader struct {
	get     func(key string) (string, error)
	err     error
	stopped bool
}

// NewKeyReader returns a KeyReader that fetches each key with get.
func NewKeyReader(get func(key string) (string, error)) *KeyReader {
	return &KeyReader{get: get}
}

// KeysUnder returns a KeyReader of the paths below base.
func KeysUnder(ctx context.Context, client Doer, base string, header http.Header) *KeyReader {
	return NewKeyReader(func(key string) (string, error) { return Text(ctx, client, base+key, header) })
}

// Need returns a value that the cloud always has, and whose shape shows that
// the reply is the cloud's own. If shape has a group, it returns that part.
func (r *KeyReader) Need(key string, shape *fact.Pattern) string {
	return r.read(key, shape, true)
}

// Want is Need for a value that may be missing, or withheld by a filter in
// front of the service. A nil shape takes any value.
func (r *KeyReader) Want(key string, shape *fact.Pattern) string {
	return r.read(key, shape, false)
}

// Err returns the first failure.
func (r *KeyReader) Err() error {
	return r.err
}

func (r *KeyReader) read(key string, shape *fact.Pattern, needed bool) string {
	if r.stopped {
		return ""
	}
	value, err := r.get(key)
	switch status := fact.StatusOf(err); {
	case !needed && (status == http.StatusNotFound || status == http.StatusForbidden):
		return ""
	case err != nil:
		r.stopped = needed || status == 0 || status == http.StatusTooManyRequests
	case shape.Matches(value):
		return shape.Find(value)
	case needed, isPage(value):
		err, r.stopped = WrongShape(key), needed
	case shape == nil:
		return value
	}
	r.err = cmp.Or(r.err, err)
	return ""
}

// isPage tells an error page, sent with status 200, from a value that is merely odd.
func isPage(value string) bool {
	start := strings.ToLower(value[:min(len(value), 9)])
	return strings.HasPrefix(start, "<html") || start == "<!doctype"
}

// SessionToken fetches a session token that is sent as the whole body of a reply.
func SessionToken(ctx context.Context, client Doer, url string, header http.Header) (string, error) {
	reply, err := Send(ctx, client, Request{Method: http.MethodPut, URL: url, Header: header})
	if err != nil {
		return "", err
	}
	token := reply.Text()
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", WrongShape("a token")
	}
	return token, nil
}

// TokenIsOptional reports whether a token request's status means that a plain GET should be tried.
func TokenIsOptional(status int) bool {
	return status == http.StatusForbidden || status == http.StatusNotFound || status == http.StatusMethodNotAllowed
}
