package simulation

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// polled is a node with notices on, whose metadata service can be replaced.
type polled struct {
	*node
	log fake.Log

	mu       sync.Mutex
	service  http.Handler
	requests []request
}

type request struct {
	path string
	at   time.Time
}

func (p *polled) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.requests = append(p.requests, request{r.URL.Path, time.Now()})
	service := p.service
	p.mu.Unlock()
	service.ServeHTTP(w, r)
}

func (p *polled) serve(service http.Handler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.service, p.requests = service, nil
}

// gaps returns the seconds between the requests whose path ends in suffix, and how many there were.
func (p *polled) gaps(suffix string) (seconds []int, count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var last time.Time
	for _, r := range p.requests {
		if strings.HasSuffix(r.path, suffix) {
			if count++; count > 1 {
				seconds = append(seconds, int(r.at.Sub(last).Seconds()))
			}
			last = r.at
		}
	}
	return seconds, count
}

func quiet(cloud string) http.Handler {
	return fake.Clouds()[cloud].Announcing(fake.NoticePaths()[cloud].Quiet).Metadata
}

func preempted(cloud string) http.Handler {
	return fake.Clouds()[cloud].Announcing(fake.NoticePaths()[cloud].Preempted).Metadata
}

func withPolls(t *testing.T, cloud string, service http.Handler, settings auto.Settings, test func(*testing.T, *polled)) {
	synctest.Test(t, func(t *testing.T) {
		p, m := &polled{service: service}, fake.Clouds()[cloud]
		m.Metadata = p
		p.node = startNode(disk(t, m), m, healthy(m), slog.NewTextHandler(&p.log, nil), settings)
		defer p.Close()
		p.wait(t)
		synctest.Wait()
		test(t, p)
	})
}

func (p *polled) want(t *testing.T, line string) {
	t.Helper()
	if series := strings.Join(p.series(t), ""); !strings.Contains(series, line) {
		t.Errorf("want %s in:\n%s", line, series)
	}
}

func TestNothingIsPolledUnlessAsked(t *testing.T) {
	withPolls(t, "azure", quiet("azure"), auto.Settings{}, func(t *testing.T, p *polled) {
		p.serve(quiet("azure"))
		time.Sleep(time.Hour)
		if _, count := p.gaps(""); count != 0 || strings.Contains(strings.Join(p.series(t), ""), "notice") {
			t.Errorf("%d requests, and the series %s", count, p.series(t))
		}
	})
}

func TestPollIntervalAndBackOff(t *testing.T) {
	withPolls(t, "azure", quiet("azure"), auto.Settings{Notices: true}, func(t *testing.T, p *polled) {
		time.Sleep(21 * time.Second)
		if gaps, _ := p.gaps("scheduledevents"); !slices.Equal(gaps, []int{5, 5, 5, 5}) {
			t.Errorf("the polls were %v seconds apart", gaps)
		}
		p.want(t, `cloud_provider_metadata_duration_seconds_count{method="metadata",provider="azure"} 1`+"\n")
		p.serve(fake.Reply(http.StatusInternalServerError, ""))
		time.Sleep(200 * time.Second)
		if gaps, _ := p.gaps("scheduledevents"); !slices.Equal(gaps, []int{5, 10, 20, 40, 60, 60}) {
			t.Errorf("in an outage they were %v seconds apart", gaps)
		}
		p.serve(preempted("azure"))
		time.Sleep(71 * time.Second)
		if gaps, _ := p.gaps("scheduledevents"); !slices.Equal(gaps, []int{5, 5}) {
			t.Errorf("after it they were %v seconds apart", gaps)
		}
		p.want(t, `cloud_provider_notice_deadline_timestamp_seconds{kind="preemption"} 4.1024448e+09`)

		for _, service := range []http.Handler{quiet("azure"), preempted("azure")} { // the same event returns
			p.serve(service)
			time.Sleep(time.Minute)
		}
		p.want(t, `cloud_provider_notices_total{kind="preemption"} 1`)
	})
}

func TestAzureGetsAtMostFiveRequestsASecond(t *testing.T) {
	old := fake.VM()
	old.Version = "2019-03-11" // each detection then takes two requests
	service := old.Machine().Announcing(fake.NoticePaths()["azure"].Quiet).Metadata
	withPolls(t, "azure", service, auto.Settings{Notices: true, NoticesInterval: time.Millisecond}, func(t *testing.T, p *polled) {
		for range 30 {
			time.Sleep(time.Second)
			p.reload(t, "")
			synctest.Wait()
		}
		p.Close()
		for i := 5; i < len(p.requests); i++ {
			if p.requests[i].at.Sub(p.requests[i-5].at) < time.Second {
				t.Fatalf("six requests in a second: %v", p.requests[i-5:i+1])
			}
		}
		if _, polls := p.gaps("scheduledevents"); polls < 30 {
			t.Errorf("%d polls", polls)
		}
	})
}

func TestTokenIsReusedAndRenewed(t *testing.T) {
	for _, cloud := range []string{"aws", "alibaba"} {
		withPolls(t, cloud, quiet(cloud), auto.Settings{Notices: true, NoticesInterval: time.Minute}, func(t *testing.T, p *polled) {
			p.serve(quiet(cloud))
			time.Sleep(13*time.Hour + time.Second)
			if gaps, _ := p.gaps("/token"); len(gaps) != 1 || gaps[0] > 6*60*60 {
				t.Errorf("%s: tokens were fetched %v seconds apart", cloud, gaps)
			}

			var revoked atomic.Bool
			revoked.Store(true)
			p.serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if revoked.CompareAndSwap(r.Method == http.MethodPut, false); revoked.Load() {
					w.WriteHeader(http.StatusUnauthorized)
				} else {
					preempted(cloud).ServeHTTP(w, r)
				}
			}))
			time.Sleep(time.Minute)
			// Counted before the scrape, which starts a detection that fetches a token of its own.
			if _, tokens := p.gaps("/token"); tokens != 1 || strings.Contains(p.log.String(), "notices is failing") {
				t.Errorf("%s: %d tokens after a 401, and the log:\n%s", cloud, tokens, &p.log)
			}
			p.want(t, `cloud_provider_notice_pending{kind="preemption"} 1`)
		})
	}
}

func TestAzuresFirstAnswerMayTakeTwoMinutes(t *testing.T) {
	slow := fake.Except("/metadata/scheduledevents", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(119 * time.Second):
			quiet("azure").ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}), fake.VM())
	withPolls(t, "azure", slow, auto.Settings{Notices: true}, func(t *testing.T, p *polled) {
		p.want(t, "cloud_provider_detection_success 1")
		time.Sleep(120 * time.Second)
		p.want(t, "cloud_provider_notice_poll_success 1")
		time.Sleep(16 * time.Second) // later answers get 10 s
		p.want(t, "cloud_provider_notice_poll_success 0")
	})
}

func TestShutdownPollsOnceMore(t *testing.T) {
	hanging := fake.Except("/metadata/scheduledevents", fake.Hang(), fake.VM())
	for logged, atShutdown := range map[bool]http.Handler{true: preempted("azure"), false: hanging} {
		withPolls(t, "azure", hanging, auto.Settings{Notices: true}, func(t *testing.T, p *polled) { // in mid-poll
			p.serve(atShutdown)
			began := time.Now()
			p.Close()
			if _, polls := p.gaps("scheduledevents"); polls != 1 || time.Since(began) > 2*time.Second || strings.Contains(p.log.String(), "kind=preemption") != logged {
				t.Errorf("%d polls in %s, and the log:\n%s", polls, time.Since(began), &p.log)
			}
		})
	}
}

func TestPollerFollowsTheCloud(t *testing.T) {
	withPolls(t, "gcp", preempted("gcp"), auto.Settings{Notices: true}, func(t *testing.T, p *polled) {
		for _, forced := range []string{"generic", "", "hetzner"} {
			p.disk.Write("config.yml", "cloud_provider: "+forced)
			fake.Must(0, p.Reload())
			synctest.Wait()
			p.serve(preempted("gcp"))
			time.Sleep(time.Minute)
			_, polls := p.gaps("preempted")
			if series := strings.Join(p.series(t), ""); (polls > 0) != (forced == "") || strings.Contains(series, "notice") != (forced == "") {
				t.Errorf("forced to %q: %d polls, and the series:\n%s", forced, polls, series)
			}
		}
	})
}
