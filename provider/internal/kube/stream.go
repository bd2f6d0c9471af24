package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// stream is the reply to a list or a watch. It has no limit as a whole, but each value has one on its size and time.
type stream struct {
	*json.Decoder
	host  string
	body  io.LimitedReader
	close func()
	// silence ends the request.
	silence *time.Timer
	timeout time.Duration
}

func (a *API) openNodes(ctx context.Context, query url.Values, timeout time.Duration) (*stream, error) {
	transport, err := a.Connect()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, a.URL+"/api/v1/nodes?"+query.Encode(), nil) // a.URL is valid
	req.Header = header()
	s := &stream{host: req.URL.Host, silence: time.AfterFunc(timeout, cancel), timeout: timeout}
	s.close = func() {
		s.silence.Stop()
		cancel() // which closes the body
	}
	resp, err := transport.RoundTrip(req) //nolint:bodyclose // See above.
	if err == nil {
		err = fetch.CheckStatus("GET /api/v1/nodes", resp.StatusCode)
	}
	if err != nil {
		s.close()
		return nil, s.problem(err)
	}
	s.body = io.LimitedReader{R: resp.Body, N: fetch.MaxAPIReply}
	s.Decoder = json.NewDecoder(&s.body)
	return s, nil
}

// next decodes one value. A key of the wrong type stays empty.
func next[T any](s *stream) (value T, err error) {
	s.body.N = fetch.MaxAPIReply
	s.silence.Reset(s.timeout)
	err = s.Decode(&value)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
		err = nil
	}
	return value, err
}

func (s *stream) problem(err error) *fact.Problem {
	p := fetch.Diagnose(s.host, err)
	switch {
	case s.Decoder != nil && s.body.N <= 0:
		return fact.Fail(fact.BadReply, "%s sent a Node of more than %d MiB", s.host, fetch.MaxAPIReply>>20)
	case p.Status == http.StatusForbidden:
		return p.WithRemedy(`Bind the exporter's service account or user to a ClusterRole with the rule ` +
			`{apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}.`)
	default:
		return p
	}
}

// readList calls add for each item, so that the whole list is never in memory. It returns the list's version.
func (s *stream) readList(add func(nodeObject) error) (version string, err error) {
	expect := func(want json.Delim) {
		if token, tokenErr := s.Token(); err == nil && token != want {
			err = cmp.Or(tokenErr, fetch.WrongShape("the Nodes"))
		}
	}
	hasItems := false
	for expect('{'); err == nil && s.More(); {
		if key, _ := s.Token(); key != "items" {
			var metadata struct{ ResourceVersion string }
			metadata, err = next[struct{ ResourceVersion string }](s)
			version = cmp.Or(version, metadata.ResourceVersion)
			continue
		}
		for expect('['); err == nil && s.More(); {
			var object nodeObject
			if object, err = next[nodeObject](s); err == nil {
				err = add(object)
			}
		}
		expect(']')
		hasItems = true
	}
	if expect('}'); err == nil && !hasItems {
		err = fetch.WrongShape("the Nodes")
	}
	return version, err
}
