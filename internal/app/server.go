package app

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/exporter-toolkit/web"
)

const drainTime = 3 * time.Second

// NewServer returns a server that slow or idle clients cannot tie up. longestWait is
// how long a handler may take before it starts to answer.
func NewServer(handler http.Handler, longestWait time.Duration, logger *slog.Logger) *http.Server {
	server := &http.Server{
		Handler: withoutBodies(withSmallHeaders(handler)),
		HTTP2: &http.HTTP2Config{
			// With one request for each connection, the cap on connections limits requests too.
			MaxConcurrentStreams:          1,
			MaxReadFrameSize:              16 << 10,
			MaxReceiveBufferPerConnection: 64 << 10,
			MaxReceiveBufferPerStream:     64 << 10,
		},
		ReadHeaderTimeout: 5 * time.Second,
		// It also ends the request's context, so it has to outlast the wait.
		ReadTimeout:  longestWait + 5*time.Second,
		WriteTimeout: longestWait + 10*time.Second,
		// Longer than the usual scrape intervals, so that Prometheus keeps its connection.
		IdleTimeout:    90 * time.Second,
		MaxHeaderBytes: maxHeaderBytes,
		// A TCP probe of a TLS port is a failed handshake every few seconds.
		ErrorLog: slog.NewLogLogger(redactingHandler{logger.Handler()}, slog.LevelDebug),
	}
	limitConnections(server)
	return server
}

const maxHeaderBytes = 16 << 10

// withSmallHeaders holds the limit exactly. The server's own lets a few more kilobytes through.
func withSmallHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size := len(r.RequestURI) + len(r.Host)
		for name, values := range r.Header {
			for _, value := range values {
				size += len(name) + len(": \r\n") + len(value)
			}
		}
		if size > maxHeaderBytes {
			http.Error(w, "The request's headers are larger than 16 KiB.", http.StatusRequestHeaderFieldsTooLarge)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// withoutBodies keeps the server from waiting for a request's body, which no route reads.
func withoutBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 && r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
			// A body that is on its way still has a moment, so that the client can read the answer.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second))
		}
		next.ServeHTTP(w, r)
	})
}

// Serve listens as the flags say until ctx ends, and then drains.
func Serve(ctx context.Context, server *http.Server, flags *web.FlagConfig, logger *slog.Logger) error {
	failed := make(chan error, 1)
	go func() { failed <- web.ListenAndServe(server, flags, slog.New(redactingHandler{logger.Handler()})) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		_ = server.Close() // clients that are still there lose their answer
	}
	<-failed
	return nil
}
