// Package fetch sends every request of the exporter, the SDKs' included. It
// caps and times each reply, follows no redirect, and reports each failure as a
// fact.Problem.
package fetch

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const maxMetadataReply = 1 << 20

// MaxAPIReply is in bytes. etcd holds no object over 1.5 MiB.
const MaxAPIReply = 4 << 20

// Calls collects the requests of one detection.
type Calls struct {
	mu    sync.Mutex
	calls []fact.Call
}

// Add records a call that began at start and has just ended.
func (c *Calls) Add(method fact.Method, start time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, fact.Call{Method: method, Took: time.Since(start)})
}

// All returns the calls so far.
func (c *Calls) All() []fact.Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// Doer sends requests. It is what both cloud SDKs accept as an HTTP client.
type Doer interface {
	Do(req *http.Request) (*http.Response, error)
}

// DoerFunc is a function that serves as a Doer.
type DoerFunc func(req *http.Request) (*http.Response, error)

// Do calls f.
func (f DoerFunc) Do(req *http.Request) (*http.Response, error) {
	return f(req)
}

// Client sends requests of one kind on behalf of one detection.
type Client struct {
	Transport http.RoundTripper
	Method    fact.Method
	// Timeout limits one request, its body included. Zero leaves that to the
	// request's context.
	Timeout time.Duration
	Calls   *Calls
}

// Do sends req and reads the whole reply. The body that it returns is in
// memory, and its error is a *fact.Problem.
func (c Client) Do(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if err := ctx.Err(); err != nil {
		return nil, Diagnose(req.URL.Host, err)
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	req = req.Clone(ctx)
	if req.Header.Get("User-Agent") == "" {
		req.Header.Set("User-Agent", UserAgent())
	}
	defer c.Calls.Add(c.Method, time.Now())

	// RoundTrip rather than an http.Client, which would follow redirects.
	resp, err := c.Transport.RoundTrip(req)
	if err != nil {
		return nil, Diagnose(req.URL.Host, err)
	}
	defer resp.Body.Close()
	limit := MaxAPIReply
	if c.Method == fact.ViaMetadata {
		limit = maxMetadataReply
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	if err != nil {
		return nil, Diagnose(req.URL.Host, err)
	}
	if len(body) > limit {
		return nil, fact.Fail(fact.BadReply, "%s sent a reply of more than %d MiB", req.URL.Host, limit>>20)
	}
	if what := tooManyItems(body, c.Method); what != "" {
		return nil, fact.Fail(fact.BadReply, "%s sent a reply with more than %s", req.URL.Host, what)
	}
	resp.Body = memoryBody{bytes.NewReader(body), body}
	return resp, nil
}

// memoryBody lets Send take a reply without copying it.
type memoryBody struct {
	io.Reader
	data []byte
}

func (memoryBody) Close() error { return nil }

// UserAgent returns the name under which the exporter makes requests.
func UserAgent() string {
	if version.Version == "" {
		return "cloud_provider_exporter"
	}
	return "cloud_provider_exporter/" + version.Version
}
