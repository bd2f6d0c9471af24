package auto_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// inLisbon changes one method of a built-in result.
type inLisbon struct{ auto.Provider }

func (inLisbon) Region(context.Context) (string, error) { return "lisbon", nil }

func awaitSeries(t *testing.T, c *collector.Collector, series string) (text string) {
	t.Helper()
	fake.Eventually(t, series, func() bool {
		text = scrape(t, c)
		return strings.Contains(text, "\n"+series)
	})
	return text
}

func TestWrappedResultKeepsItsFailuresAndNotices(t *testing.T) {
	w := fake.StartFor(t, fake.Clouds()["gcp"].Announcing(fake.NoticePaths()["gcp"].Preempted))
	detector := fake.Must(auto.NewDetector(append(in(t, w), auto.WithSettings(auto.Settings{Notices: true}))...))
	c := collector.New(provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
		p, err := detector.Detect(ctx)
		if err != nil {
			return nil, err
		}
		return inLisbon{p.(auto.Provider)}, nil
	}), collector.WithTTL(time.Second))
	defer c.Close()
	awaitSeries(t, c, `cloud_provider_notice_pending{kind="preemption"} 1`)

	w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	text := awaitSeries(t, c, "cloud_provider_detection_success 0")
	for _, want := range []string{`region="lisbon",zone="europe-west4-a"`, `field="region",source="custom"`, `field="zone",source="metadata"`} {
		if !strings.Contains(text, want) {
			t.Errorf("want %s in:\n%s", want, text)
		}
	}
}

func TestDetectingAnewEachTimeKeepsWhatOnlyTagsProve(t *testing.T) {
	w := fake.StartFor(t, fake.Tagged().Machine())
	options := in(t, w)
	c := collector.New(provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
		return auto.DetectProvider(ctx, options...)
	}), collector.WithTTL(time.Second))
	defer c.Close()
	info := regexp.MustCompile(`cloud_provider_info{.*cluster="Payments".*provider="eks".*}`).FindString(scrape(t, c))

	w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	if text := awaitSeries(t, c, "cloud_provider_detection_success 0"); info == "" || !strings.Contains(text, info) {
		t.Errorf("want %q in:\n%s", info, text)
	}
	w.Break(fake.MetadataService, nil)
	awaitSeries(t, c, "cloud_provider_detection_success 1")
}

func TestHalfWrittenProxyFileIsNotDirect(t *testing.T) {
	for name, running := range map[string]bool{"in a running detector": true, "at the start": false} {
		t.Run(name, func(t *testing.T) {
			const content = "HTTPS_PROXY=http://site.example:8080"
			w := fake.StartFor(t, fake.Tagged().EKS())
			proxy := w.AddProxy("http://site.example:8080", &fake.Proxy{})
			options := append(in(t, w), auto.WithSettings(auto.Settings{ProxyFile: w.Write("proxy.env", content)}))
			detector := fake.Must(auto.NewDetector(options...))

			w.Write("proxy.env", "")
			defer time.AfterFunc(50*time.Millisecond, func() { w.Write("proxy.env", content) }).Stop()
			if !running {
				detector = fake.Must(auto.NewDetector(options...))
			}
			fake.Must(detector.Detect(t.Context()))
			if len(proxy.Targets()) == 0 {
				t.Error("EC2 was asked directly")
			}
		})
	}
}

// sometimesInLisbon fails while its flag is set.
type sometimesInLisbon struct {
	auto.Provider
	failing *atomic.Bool
}

func (p sometimesInLisbon) Region(context.Context) (string, error) {
	if p.failing.Load() {
		return "", io.EOF
	}
	return "lisbon", nil
}

func TestFailingMethodKeepsTheWrappersValue(t *testing.T) {
	for name, inRegistry := range map[string]bool{"before the collector": false, "in a registry": true} {
		t.Run(name, func(t *testing.T) {
			options := on(t, "gcp")
			builtIn, failing := fake.Must(auto.NewDetector(options...)), &atomic.Bool{}
			var detector provider.Detector = provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
				return sometimesInLisbon{fake.Must(builtIn.Detect(ctx)).(auto.Provider), failing}, nil
			})
			if inRegistry {
				var registry provider.Registry
				fake.Must(0, registry.Register("lisbon", detector))
				detector = fake.Must(auto.NewDetector(append(options, auto.WithRegistry(&registry))...))
			}
			c := collector.New(detector)
			defer c.Close()
			scrape(t, c)
			failing.Store(true)
			for n := range 2 {
				c.Restart()
				text := awaitSeries(t, c, fmt.Sprintf(`cloud_provider_detections_total{provider="gcp",success="false"} %d`, n+1))
				if !strings.Contains(text, `region="lisbon",zone="europe-west4-a"`) {
					t.Error(text)
				}
			}
		})
	}
}
