package fetch

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// LinkLocal is the address at which most clouds serve their metadata.
const LinkLocal = "http://169.254.169.254"

// Session is one detection's use of one cloud's metadata service. Once a
// request has timed out it sends no other, so that a service which hangs takes
// one timeout however much there was to ask.
type Session struct {
	client   Client
	endpoint *url.URL
	down     atomic.Pointer[fact.Problem]
	stalled  atomic.Pointer[fact.Problem]
}

// NewSession returns a session that sends through client. If endpoint is not
// nil, every request goes there, whichever address it names.
func NewSession(client Client, endpoint *url.URL) *Session {
	return &Session{client: client, endpoint: endpoint}
}

// Do sends a request. Its error is a *fact.Problem.
func (s *Session) Do(req *http.Request) (*http.Response, error) {
	return s.send(s.client, req, &s.down)
}

// Try is Do for a request whose timeout does not prove that the service is down. A
// timeout then stops only later calls of Try.
func (s *Session) Try(req *http.Request) (*http.Response, error) {
	return s.send(s.client, req, &s.stalled)
}

// WithoutTimeout returns a client of the session for a request that may take as long as its context allows.
func (s *Session) WithoutTimeout() Doer {
	client := s.client
	client.Timeout = 0
	return DoerFunc(func(req *http.Request) (*http.Response, error) { return s.send(client, req, &s.down) })
}

// ForgetTimeout lets the session send again after a request has timed out.
func (s *Session) ForgetTimeout() {
	if p := s.down.Load(); p != nil && p.Reason == fact.Timeout {
		s.down.Store(nil)
	}
}

func (s *Session) send(
	client Client, req *http.Request, timedOut *atomic.Pointer[fact.Problem],
) (*http.Response, error) {
	if p := cmp.Or(s.down.Load(), timedOut.Load()); p != nil {
		return nil, p
	}
	if s.endpoint != nil {
		req = Redirect(req, s.endpoint)
	}
	resp, err := client.Do(req)
	if p := fact.ProblemOf(err); p != nil && p.Reason == fact.Timeout {
		timedOut.CompareAndSwap(nil, p)
	}
	return resp, err
}

// Redirect returns a copy of a request that goes to the same path below another base URL.
func Redirect(req *http.Request, base *url.URL) *http.Request {
	req = req.Clone(req.Context())
	u := req.URL
	req.Host, u.Scheme, u.Host = "", base.Scheme, base.Host
	u.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + u.EscapedPath() // while it still matches Path
	u.Path = strings.TrimSuffix(base.Path, "/") + u.Path
	return req
}

// GiveUp answers every later request with p, without sending it. It returns p.
func (s *Session) GiveUp(p *fact.Problem) error {
	s.down.CompareAndSwap(nil, p)
	return p
}

// ParseEndpoint checks the base URL that replaces every metadata service's.
func ParseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("metadata endpoint: want a URL of the form http://host:port, with no user or query")
	}
	return u, nil
}
