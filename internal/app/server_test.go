package app_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// pipes is a listener with no socket, so that the server's timeouts run on the fake clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// send writes a request, or part of one, and returns all that comes back until
// the server hangs up.
func (p pipes) send(request string) string {
	client, served := net.Pipe()
	defer client.Close()
	p <- served
	go func() { _, _ = io.WriteString(client, request) }()
	reply, _ := io.ReadAll(client)
	return string(reply)
}

func get(path string, headers ...string) string {
	return "GET " + path + " HTTP/1.1\r\nHost: a\r\n" + strings.Join(append(headers, "Connection: close"), "\r\n") + "\r\n\r\n"
}

// serve runs an exporter whose metadata service never answers.
func serve(t *testing.T, test func(*testing.T, pipes)) {
	synctest.Test(t, func(t *testing.T) {
		flags, err := app.ParseFlags([]string{
			"--cloud-provider=gcp", "--metadata.endpoint=http://127.0.0.1:1", "--metadata.timeout=8s",
			"--path.sysfs=" + t.TempDir(), "--path.serviceaccount=" + t.TempDir(),
		}, provider.Host{
			Getenv: func(string) string { return "" }, Hostname: os.Hostname,
			Dial: func(context.Context, string, string) (net.Conn, error) {
				silent, _ := net.Pipe()
				return silent, nil
			},
		}, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		logger := slog.New(slog.DiscardHandler)
		e := fake.Must(app.New(flags, logger))
		e.Start()
		defer e.Close()
		handler := app.Handler(e, flags.Routes, logger)
		s, listener := app.NewServer(handler, flags.Settings.DetectionTimeout, logger), make(pipes)
		go func() { _ = s.Serve(listener) }()
		defer s.Close()
		test(t, listener)
	})
}

func TestOnlyTheFirstScrapesWait(t *testing.T) {
	serve(t, func(t *testing.T, p pipes) {
		for _, c := range []struct {
			request string
			wait    time.Duration
			info    bool
		}{
			{get("/-/ready"), 0, false},
			{get("/metrics", "X-Prometheus-Scrape-Timeout-Seconds: 2.5"), 2 * time.Second, false},
			{get("/metrics", "X-Prometheus-Scrape-Timeout-Seconds: NaN"), 6 * time.Second, true},
			{get("/metrics"), 0, true},
		} {
			began := time.Now()
			reply := p.send(c.request)
			if !strings.HasPrefix(reply, "HTTP/1.1 200") || time.Since(began) != c.wait || strings.Contains(reply, "cloud_provider_info{") != c.info {
				t.Errorf("after %s, %q got:\n%s", time.Since(began), c.request, reply)
			}
		}
		for range 20 { // each finds the result expired, or a refresh hanging
			time.Sleep(3 * time.Second)
			began := time.Now()
			if reply := p.send(get("/metrics")); time.Since(began) != 0 || !strings.Contains(reply, `cloud="gcp"`) {
				t.Errorf("after %s:\n%s", time.Since(began), reply)
			}
		}
	})
}

func TestSlowAndIdleClientsAreDropped(t *testing.T) {
	serve(t, func(t *testing.T, p pipes) {
		for request, limit := range map[string]time.Duration{
			"":                          5 * time.Second,
			"GET /metrics HTTP/1.1\r\n": 5 * time.Second,
			"POST /-/reload HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n": time.Second,
			"GET /-/healthy HTTP/1.1\r\nHost: a\r\n\r\n":                      90 * time.Second,
		} {
			began := time.Now()
			reply := p.send(request)
			// A server that hung up at once would also drop slow scrapers.
			if held := time.Since(began); held < limit || held > limit+time.Second || strings.HasSuffix(request, "\r\n\r\n") && !strings.HasPrefix(reply, "HTTP/1.1 ") {
				t.Errorf("%q held a connection for %s, want %s, and got %q", request, held, limit, reply)
			}
		}
		for size, want := range map[int]string{16<<10 - 100: "200", 16 << 10: "431", 32 << 10: "431"} {
			if reply := p.send(get("/-/healthy", "Padding: "+strings.Repeat("x", size))); !strings.HasPrefix(reply, "HTTP/1.1 "+want) {
				t.Errorf("a header of %d bytes got %.40q, want %s", size, reply, want)
			}
		}
	})
}

func TestBurstIsCapped(t *testing.T) {
	serve(t, func(t *testing.T, p pipes) {
		var scrapes sync.WaitGroup
		var served, refused atomic.Int32
		for range 200 {
			scrapes.Go(func() {
				switch p.send(get("/metrics"))[:len("HTTP/1.1 200")] {
				case "HTTP/1.1 200":
					served.Add(1)
				case "HTTP/1.1 503":
					refused.Add(1)
				}
			})
		}
		time.Sleep(time.Second)
		if reply := p.send(get("/-/healthy")); !strings.HasPrefix(reply, "HTTP/1.1 200") {
			t.Errorf("the health check got %q", reply)
		}
		if scrapes.Wait(); served.Load() != 64 || refused.Load() != 136 {
			t.Errorf("%d were served and %d refused", served.Load(), refused.Load())
		}
	})
}

func TestCrowdsGiveWay(t *testing.T) {
	for name, request := range map[string]string{
		"idle":               "",
		"unfinished headers": "GET /metrics HTTP/1.1\r\nA: b\r\n",
		"no body":            "GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n",
		"never reading":      "GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n",
	} {
		serve(t, func(t *testing.T, p pipes) {
			p.send(get("/metrics")) // the first result
			var crowd []net.Conn
			for range 300 {
				client, served := net.Pipe()
				defer client.Close()
				p <- served
				go func() { _, _ = io.WriteString(client, request) }()
				crowd = append(crowd, client)
			}
			began := time.Now()
			if reply := p.send(get("/metrics")); !strings.HasPrefix(reply, "HTTP/1.1 200") || time.Since(began) > time.Second {
				t.Errorf("%s: after %s a scrape got %.40q", name, time.Since(began), reply)
			}
			// Setting a deadline fails once the other end has closed.
			if open := slices.DeleteFunc(crowd, func(c net.Conn) bool { return c.SetDeadline(time.Time{}) != nil }); len(open) > 80 || len(open) == 0 {
				t.Errorf("%s: %d connections are open", name, len(open))
			}
		})
	}
}
