package resolver_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

// detect runs one detection on a made-up cloud that its firmware names.
func detect(t *testing.T, cloud platform.Cloud) *fact.Snapshot {
	cloud.Name, cloud.Firmware = "test", platform.DMI(platform.SysVendor, "Test")
	disk := fake.Disk{Dir: t.TempDir()}
	disk.Write("class/dmi/id/sys_vendor", "Test")
	r := fake.Must(resolver.New(provider.Settings{
		Sysfs: disk.Dir, ServiceAccount: disk.Dir, MetadataProbe: "auto", DetectionTimeout: time.Minute,
		Host: provider.Host{Getenv: func(string) string { return "" }, Hostname: os.Hostname, Dial: fake.DialLoopback},
	}, platform.Tables{Clouds: []platform.Cloud{cloud}}, nil))
	s, err := r.Detect(t.Context(), config.State{Loaded: &config.Loaded{}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func failing(err error) platform.AskFunc {
	return func(context.Context, *platform.Evidence, *fetch.Session) (platform.Answer, error) {
		return platform.Answer{}, err
	}
}

func apiThat(lookup func() error) *platform.API {
	return &platform.API{
		Name:   "the API",
		Wanted: func(have fact.Values, _ string) bool { return have[fact.Cluster] == "" },
		Lookup: func(context.Context, platform.Query) (platform.Answer, error) { return platform.Answer{}, lookup() },
	}
}

func TestRemedies(t *testing.T) {
	fail := func(reason fact.Reason) *fact.Problem { return fact.Fail(reason, "it failed") }
	panics := func(context.Context, *platform.Evidence, *fetch.Session) (platform.Answer, error) {
		panic("index out of range")
	}
	for name, c := range map[string]struct {
		cloud platform.Cloud
		field fact.Field
		want  string
	}{
		"no source":           {platform.Cloud{}, fact.Region, "No source here has it. Set --region."},
		"no source, no flag":  {platform.Cloud{}, fact.NodePool, "no flag sets it"},
		"a timeout":           {platform.Cloud{Ask: failing(fail(fact.Timeout))}, fact.Zone, "--metadata.probe=never. Or set --zone."},
		"a refusal":           {platform.Cloud{Ask: failing(fail(fact.Denied))}, fact.Zone, "is enabled for this machine"},
		"a wrong reply":       {platform.Cloud{Ask: failing(fail(fact.BadReply))}, fact.Zone, "--cloud-provider"},
		"an outage":           {platform.Cloud{Ask: failing(fail(fact.ServerError))}, fact.Zone, "Wait for the metadata service"},
		"the source's own":    {platform.Cloud{Ask: failing(fail(fact.Timeout).WithRemedy("Its own."))}, fact.Zone, "Its own. Or set --zone."},
		"a throttled API":     {platform.Cloud{API: apiThat(func() error { return fail(fact.Throttled) })}, fact.Cluster, "backs off"},
		"an unreachable API":  {platform.Cloud{API: apiThat(func() error { return fail(fact.Unreachable) })}, fact.Cluster, "--no-cloud-api"},
		"an API without zone": {platform.Cloud{API: apiThat(func() error { return fail(fact.Unreachable) })}, fact.Zone, "No source here has it"},
		"a panic in a reader": {platform.Cloud{Ask: panics}, fact.Zone, "This is a bug"},
		"a panic in an API":   {platform.Cloud{API: apiThat(func() error { panic("nil map") })}, fact.Cluster, "This is a bug"},
	} {
		s := detect(t, c.cloud)
		if got := s.Fields[c.field].Remedy; !strings.Contains(got, c.want) {
			t.Errorf("%s: the remedy is %q, want %q in it", name, got, c.want)
		}
		if name == "a panic in a reader" {
			if p := s.Attempts[0].Problem; !strings.Contains(p.Cause, "index out of range") || !strings.Contains(p.Stack, "remedy_test.go") {
				t.Errorf("the panic's value or stack is lost: %+v", p)
			}
		}
	}
}
