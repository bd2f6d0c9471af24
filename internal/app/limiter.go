package app

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"sync"
)

// newLimiter returns middleware whose handlers share maxInFlight slots. An answer
// is buffered and sent after its slot is free, so a client that does not read holds none.
func newLimiter() func(next http.Handler) http.Handler {
	slots := make(chan struct{}, maxInFlight)
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case slots <- struct{}{}:
			default:
				http.Error(w, fmt.Sprintf("More than %d requests are in flight.", maxInFlight), http.StatusServiceUnavailable)
				return
			}
			answer := &bufferedAnswer{ResponseWriter: w, status: http.StatusOK, body: buffers.Get().(*bytes.Buffer)}
			defer buffers.Put(answer.body)
			func() {
				defer func() { <-slots }()
				answer.body.Reset()
				next.ServeHTTP(answer, r)
			}()
			w.Header().Set("Content-Length", strconv.Itoa(answer.body.Len()))
			w.WriteHeader(answer.status)
			_, _ = w.Write(answer.body.Bytes()) // an error means that the client has gone
		})
	}
}

type bufferedAnswer struct {
	http.ResponseWriter
	status int
	body   *bytes.Buffer
}

func (a *bufferedAnswer) WriteHeader(status int)      { a.status = status }
func (a *bufferedAnswer) Write(p []byte) (int, error) { return a.body.Write(p) }
