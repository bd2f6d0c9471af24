package fake

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Secret is in every token, password and piece of user data, so that a test
// can look for a leak of any of them at once.
const Secret = "t0ps3cret"

// ServeHTTP answers a GET with the file that has the request's path, and a PUT
// with the one named "PUT path".
func (f Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if body, ok := f[strings.TrimPrefix(r.Method+" "+r.URL.Path, "GET ")]; ok {
		fmt.Fprint(w, body)
	} else {
		http.NotFound(w, r)
	}
}

// Under returns the files with prefix before each name.
func (f Files) Under(prefix string) Files {
	moved := Files{}
	for name, body := range f {
		moved[prefix+name] = body
	}
	return moved
}

// Reply gives every request the same answer.
func Reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Hang never answers.
func Hang() http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the client leave
		<-r.Context().Done()
	}
}

// Require answers with status unless a header has that value.
func Require(header, value string, status int, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) != value {
			w.WriteHeader(status)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// requireAny answers 400 unless a header has a value.
func requireAny(header string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func withHeader(name, value string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		next.ServeHTTP(w, r)
	}
}

// Except sends the requests whose path starts with prefix to special, and the rest to usual.
func Except(prefix string, special, usual http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, prefix) {
			special.ServeHTTP(w, r)
		} else {
			usual.ServeHTTP(w, r)
		}
	}
}

// InMemory is an http.RoundTripper that calls a handler and opens no socket, so
// that it works on the fake clock of testing/synctest.
type InMemory struct {
	http.Handler
}

// RoundTrip implements http.RoundTripper.
func (m InMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Host, req.Body = req.URL.Host, cmp.Or[io.ReadCloser](req.Body, http.NoBody)
	defer req.Body.Close()
	recorder := httptest.NewRecorder()
	m.ServeHTTP(recorder, req)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}
