package collector_test

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// changeable is a provider whose name and Region can be replaced.
type changeable struct {
	office
	region atomic.Pointer[func() (string, error)]
	name   atomic.Pointer[string]
}

func (m *changeable) Name() string                                      { return *cmp.Or(m.name.Load(), new("office")) }
func (m *changeable) Detect(context.Context) (provider.Provider, error) { return m, nil }
func (m *changeable) Region(context.Context) (string, error)            { return (*m.region.Load())() }
func (m *changeable) answer(region string) {
	m.region.Store(new(func() (string, error) { return region, nil })) //nolint:unparam // The type is the field's.
}

// scrapeAfter scrapes for some minutes, and returns the last scrape.
func scrapeAfter(t *testing.T, c *collector.Collector) (text string) {
	for range 20 {
		time.Sleep(15 * time.Second)
		data, err := testutil.CollectAndFormat(c, expfmt.TypeTextPlain,
			"cloud_provider_info", "cloud_provider_detection_success", "cloud_provider_detections_total", "cloud_provider_metadata_duration_seconds")
		if err != nil {
			t.Fatal(err)
		}
		text = string(data)
	}
	return text
}

func TestMisbehavingProvider(t *testing.T) {
	for name, fault := range map[string]func(stuck <-chan struct{}) (string, error){
		"fails":               func(<-chan struct{}) (string, error) { return "wrong", io.EOF },
		"panics":              func(<-chan struct{}) (string, error) { panic("wrong") },
		"ends its goroutine":  func(<-chan struct{}) (string, error) { runtime.Goexit(); return "wrong", nil },
		"ignores its context": func(stuck <-chan struct{}) (string, error) { <-stuck; return "wrong", nil },
		"gives no label":      func(<-chan struct{}) (string, error) { return "wrong\xff", nil },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var m changeable
				var log fake.Log
				stuck := make(chan struct{})
				defer close(stuck)
				m.answer("lisbon")
				c := collector.New(&m, collector.WithTTL(time.Minute), collector.WithTimeout(time.Second),
					collector.WithLogger(slog.New(slog.NewTextHandler(&log, nil))), collector.WithPrefixedLabels())
				defer c.Close()
				want := func(region, success string) {
					t.Helper()
					if got := scrapeAfter(t, c); !strings.Contains(got, `cloud_region="`+region+`"`) || !strings.Contains(got, "\ncloud_provider_detection_success "+success) {
						t.Errorf("want %s and success %s:\n%s", region, success, got)
					}
				}
				want("lisbon", "1")
				m.region.Store(new(func() (string, error) { return fault(stuck) }))
				want("lisbon", "0")
				m.answer("porto")
				want("porto", "1")
				if n := strings.Count(log.String(), "A source is failing"); n != 1 {
					t.Errorf("the failure was logged %d times", n)
				}
				for _, part := range []string{`panicked: \"wrong\"`, "collector_test.go", "This is a bug"} {
					if name == "panics" && !strings.Contains(log.String(), part) {
						t.Errorf("the log lacks %q:\n%s", part, &log)
					}
				}
			})
		})
	}
}

func TestOldProvidersSeriesAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m changeable
		m.answer("lisbon")
		c := collector.New(&m, collector.WithTTL(time.Minute))
		defer c.Close()
		if got := scrapeAfter(t, c); !strings.Contains(got, `detections_total{provider="office",success="false"} 0`) {
			t.Error(got)
		}
		m.name.Store(new("colo"))
		if got := scrapeAfter(t, c); strings.Contains(got, "office") || !strings.Contains(got, "colo") {
			t.Error(got)
		}
	})
}

func TestMaxWaitBoundsTheFirstScrape(t *testing.T) {
	slow := provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
		select {
		case <-time.After(8 * time.Second):
		case <-ctx.Done():
		}
		return office{}, nil
	})
	for _, c := range []struct {
		options []collector.Option
		wait    time.Duration
		series  int
	}{
		{nil, 8 * time.Second, 1},
		{[]collector.Option{collector.WithMaxWait(2 * time.Second)}, 2 * time.Second, 0},
		{[]collector.Option{collector.WithMaxWait(0)}, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, embedded := time.Now(), collector.New(slow, c.options...)
			defer embedded.Close()
			if n := testutil.CollectAndCount(embedded, "cloud_provider_info"); n != c.series || time.Since(began) != c.wait {
				t.Errorf("got %d series after %s, want %d after %s", n, time.Since(began), c.series, c.wait)
			}
			if got := scrapeAfter(t, embedded); !strings.Contains(got, `region="lisbon"`) {
				t.Error(got)
			}
		})
	}
}

func TestBlockedLoggerBlocksNoScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m changeable
		var log fake.Log
		defer log.Block()()
		m.answer("lisbon")
		c := collector.New(&m, collector.WithTTL(time.Minute), collector.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
		defer c.Close()
		scrapeAfter(t, c)
		m.answer("porto")
		if got := scrapeAfter(t, c); !strings.Contains(got, `region="porto"`) {
			t.Error(got)
		}
	})
}
