package metadata

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/upstream"
)

// Foreign returns the failure for a reply that does not have the cloud's own shape.
func Foreign(what string) error {
	return fact.Fail(fact.BadReply, "the reply for %s does not have this cloud's shape", what)
}

// Reader reads a service that has one text value for each path. After a
// failure it sends nothing more and returns "", so that a caller can ask for
// everything and check Err once.
type Reader struct {
	get func(key string) (string, error)
	err error
}

// NewReader returns a Reader that fetches each key with get.
func NewReader(get func(key string) (string, error)) *Reader {
	return &Reader{get: get}
}

// ReadUnder returns a Reader of the paths below base.
func ReadUnder(ctx context.Context, client upstream.Doer, base string, header http.Header) *Reader {
	return NewReader(func(key string) (string, error) {
		reply, err := upstream.Fetch(ctx, client, upstream.Request{URL: base + key, Header: header})
		return reply.Text(), err
	})
}

// Need returns a value that the cloud always has, and whose shape shows that
// the reply is the cloud's own. If shape has a group, it returns that part.
func (r *Reader) Need(key string, shape *regexp.Regexp) string {
	return r.read(key, shape, true)
}

// Want is Need for a value that may be missing, or withheld by a filter in
// front of the service. A nil shape takes any value.
func (r *Reader) Want(key string, shape *regexp.Regexp) string {
	return r.read(key, shape, false)
}

// Err returns the problem that stopped the Reader.
func (r *Reader) Err() error {
	return r.err
}

func (r *Reader) read(key string, shape *regexp.Regexp, needed bool) string {
	if r.err != nil {
		return ""
	}
	value, err := r.get(key)
	if err != nil {
		if status := fact.StatusOf(err); needed || status != http.StatusNotFound && status != http.StatusForbidden {
			r.err = err
		}
		return ""
	}
	if shape == nil || value == "" && !needed {
		return value
	}
	match := shape.FindStringSubmatch(value)
	if match == nil {
		r.err = Foreign(key)
		return ""
	}
	return match[len(match)-1]
}

// Token fetches a session token that is sent as the whole body of a reply.
func Token(ctx context.Context, client upstream.Doer, url string, header http.Header) (string, error) {
	reply, err := upstream.Fetch(ctx, client, upstream.Request{Method: http.MethodPut, URL: url, Header: header})
	if err != nil {
		return "", err
	}
	token := reply.Text()
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", Foreign("a token")
	}
	return token, nil
}
