package fetch

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Request is a request for Send.
type Request struct {
	// Method is GET if empty.
	Method string
	URL    string
	Header http.Header
	Body   string
}

// Reply is an answer, read in full.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Chains lead from the server's certificate to each CA that it was verified against.
	Chains [][]*x509.Certificate
}

// Text returns the body without outer white space.
func (r Reply) Text() string {
	return strings.TrimSpace(string(r.Body))
}

// Send sends a request. A status other than 2xx is an error, which comes with
// the reply.
func Send(ctx context.Context, client Doer, r Request) (Reply, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, r.URL, strings.NewReader(r.Body))
	if err != nil {
		return Reply{}, fact.Fail(fact.BadReply, "an earlier reply gave a name that cannot be part of a URL")
	}
	maps.Copy(req.Header, r.Header)
	resp, err := client.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	body, inMemory := resp.Body.(memoryBody)
	if !inMemory {
		if body.data, err = io.ReadAll(resp.Body); err != nil {
			return Reply{}, err
		}
	}
	reply := Reply{Status: resp.StatusCode, Header: resp.Header, Body: body.data}
	if resp.TLS != nil {
		reply.Chains = resp.TLS.VerifiedChains
	}
	return reply, CheckStatus(req.Method+" "+req.URL.Path, resp.StatusCode)
}

// Text sends a GET, and returns the reply's text.
func Text(ctx context.Context, client Doer, url string, header http.Header) (string, error) {
	reply, err := Send(ctx, client, Request{URL: url, Header: header})
	return reply.Text(), err
}

// Header returns a header with one field, or with no value none.
func Header(name, value string) http.Header {
	if value == "" {
		return nil
	}
	return http.Header{name: {value}}
}

// JSON sends a request and decodes the reply. Only the fields that T
// names are decoded, so that user data and keys in a reply are never held.
func JSON[T any](ctx context.Context, client Doer, r Request) (T, error) {
	var zero T
	reply, err := Send(ctx, client, r)
	if err != nil {
		return zero, err
	}
	return Decode[T](reply.Body)
}

// Decode decodes a JSON reply. A key of the wrong type stays empty and is no
// error, so the caller must check that the reply has the expected shape.
func Decode[T any](body []byte) (T, error) {
	var value, zero T
	err := json.Unmarshal(body, &value)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
		return zero, fact.Fail(fact.BadReply, "the reply is not JSON").WithDetail(err) // it quotes one character at most
	}
	return value, nil
}

// ID is an identifier that a service may send as a JSON string or as a number.
type ID string

// UnmarshalJSON implements json.Unmarshaler. Any other type gives "".
func (id *ID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, (*string)(id)) != nil && json.Unmarshal(data, &number) == nil {
		*id = ID(number)
	}
	return nil
}
