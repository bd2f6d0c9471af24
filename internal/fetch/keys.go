package fetch

import (
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// WrongShape returns the failure for a reply that does not have the cloud's own shape.
func WrongShape(what string) error {
	return fact.Fail(fact.BadReply, "the reply for %s does not have this cloud's shape", what)
}

// KeyReader reads a service that has one text value for each path. After a
// failure it sends nothing more and returns "", so that a caller can ask for
// everything and check Err once.
type KeyReader struct {
	get func(key string) (string, error)
	err error
}

// NewKeyReader returns a KeyReader that fetches each key with get.
func NewKeyReader(get func(key string) (string, error)) *KeyReader {
	return &KeyReader{get: get}
}

// KeysUnder returns a KeyReader of the paths below base.
func KeysUnder(ctx context.Context, client Doer, base string, header http.Header) *KeyReader {
	return NewKeyReader(func(key string) (string, error) {
		reply, err := Send(ctx, client, Request{URL: base + key, Header: header})
		return reply.Text(), err
	})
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

// Err returns the problem that stopped the KeyReader.
func (r *KeyReader) Err() error {
	return r.err
}

func (r *KeyReader) read(key string, shape *fact.Pattern, needed bool) string {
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
	if !shape.Matches(value) {
		r.err = WrongShape(key)
	}
	return shape.Find(value)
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
