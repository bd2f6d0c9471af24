package builtin_test

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/resolver"
)

var update = flag.Bool("update", false, "rewrite the golden scrapes")

// steady matches the series that do not depend on the clock or the build.
var steady = regexp.MustCompile(`(?m)^cloud_provider_(\w*info|\w+_total|detection_success|\w+_count|\w+_successful)\b.*\n`)

func TestGoldenScrapes(t *testing.T) {
	for name, machine := range fake.Platforms() {
		t.Run(name, func(t *testing.T) {
			n := harness.New(t, machine)
			for _, f := range n.Detect(n.Trust()).Fields {
				if (f.Value == "") != (f.Hint != "") {
					t.Errorf("%s is %q, with the remedy %q", f.Name, f.Value, f.Hint)
				}
			}
			scrape := n.Print("prometheus")
			if problems, err := promlint.New(strings.NewReader(scrape)).Lint(); err != nil || len(problems) > 0 {
				t.Errorf("lint: %v %v", problems, err)
			}
			lines := slices.DeleteFunc(steady.FindAllString(scrape, -1), func(line string) bool { return strings.Contains(line, "build_info") })
			got, path := strings.Join(lines, ""), filepath.Join("testdata", name+".prom")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, _ := os.ReadFile(path); got != string(want) {
				t.Errorf("got:\n%s\nwant, unless you run the test with -update:\n%s", got, want)
			}
			for _, r := range n.Requests("") {
				if strings.Contains(r.URI, "user-data") || r.Service == fake.KubernetesService && r.Method != http.MethodGet {
					t.Errorf("%s %s was requested", r.Method, r.URI)
				}
			}
		})
	}
}

func TestEveryNameHasAGoldenScrape(t *testing.T) {
	var all strings.Builder
	for name := range fake.Platforms() {
		text, _ := os.ReadFile(filepath.Join("testdata", name+".prom"))
		all.Write(text)
	}
	r := fake.Must(resolver.New(provider.Settings{MetadataProbe: "auto", Host: provider.Host{Getenv: func(string) string { return "" }}}, builtin.Platforms(), nil))
	for _, name := range r.Names() {
		if !regexp.MustCompile(`(provider|cloud)="` + name + `"`).MatchString(all.String()) {
			t.Errorf("no platform is %s", name)
		}
	}
}

func TestPrefixedLabels(t *testing.T) {
	n := harness.New(t, fake.Platforms()["eks"])
	n.Detect("--metrics.prefix-labels")
	const want = `cloud="aws",cloud_cluster="Payments",cloud_region="eu-west-1",cloud_zone="eu-west-1b",instance_type=`
	if got := n.Print("prometheus"); !strings.Contains(got, want) {
		t.Errorf("want %s in:\n%s", want, got)
	}
}
