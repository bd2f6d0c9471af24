package cli

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// pairs maps the first group of each match to its second.
func pairs(pattern, text string) map[string]string {
	found := map[string]string{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = match[2]
	}
	return found
}

func wantSame(t *testing.T, documented, actual map[string]string) {
	t.Helper()
	if len(actual) == 0 || !maps.Equal(documented, actual) {
		t.Errorf("the docs have\n%v\nand the program has\n%v", documented, actual)
	}
}

func allHelp(t *testing.T) (all string) {
	for _, name := range []string{"serve", "detect", "check"} {
		_, help, _ := command(t, world(t, "generic"), append(strings.Fields(name), "--help")...)
		all += help
	}
	return all
}

func TestDocumentedFlags(t *testing.T) {
	help := allHelp(t)
	// A flag's default is shown after it. A placeholder is in upper case.
	actual := pairs(`(?m)^(?:      |  -h, )--(?:\[no-\])?([a-z.-]+)(?:="?([^A-Z" ][^" ]*))?`, help)
	actual["web.systemd-socket"] = "" // only Linux has it
	firstCells := regexp.MustCompile("(?m)^\\| `--[^|]*").FindAllString(read(t, "docs/configuration.md"), -1)
	wantSame(t, pairs("`--(?:no-)?([a-z.-]+)=?([^`]*)`", strings.Join(firstCells, " ")), actual)
}

func TestDocumentedMetrics(t *testing.T) {
	t.Parallel() // detect retries for seconds
	w := fake.StartFor(t, fake.Platforms()["eks"].Announcing(fake.NoticePaths()["aws"].Preempted))
	w.Break(fake.KubernetesService, fake.Reply(http.StatusInternalServerError, ""))
	w.Env["HTTPS_PROXY"] = "127.0.0.1:1"
	_, scrape, _ := command(t, w, "detect", "--output=prometheus", "--connectivity.url=https://portal.example", "--tags.allow=KEY", "--notices")
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(scrape))
	if err != nil {
		t.Fatal(err)
	}
	actual := map[string]string{}
	for name, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			labels = append(labels, label.GetName())
		}
		actual[name] = strings.Join(labels, ",")
	}
	actual["cloud_provider_node_info"], actual["cloud_provider_nodes_sync_success"] = "", "" // the tests of the cluster scope have these
	documented := pairs("(?m)^\\| `(cloud_provider_\\w+)` \\|([^|]*)", read(t, "docs/metrics.md"))
	for name, labels := range documented {
		documented[name] = strings.Join(slices.Sorted(strings.SplitSeq(strings.ReplaceAll(labels, " ", ""), ",")), ",")
	}
	wantSame(t, documented, actual)
}

func TestDocumentedPlatforms(t *testing.T) {
	_, _, refusal := command(t, world(t, "generic"), "--cloud-provider=none")
	_, names, _ := strings.Cut(strings.TrimSpace(refusal), "the valid names are ")
	if inChart := strings.Fields(read(t, "examples/chart/files/providers.txt")); strings.Join(inChart, ", ") != names {
		t.Errorf("the chart accepts %v, and the program %s", inChart, names)
	}
	page := read(t, "docs/providers.md")
	for name := range strings.SplitSeq(names, ", ") {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("%q is not documented", name)
		}
	}
}

func TestDocumentedReportKeys(t *testing.T) {
	page := read(t, "docs/outputs.md")
	var check func(reflect.Type)
	check = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Slice, reflect.Pointer:
			check(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" && !strings.Contains(page, "`"+key+"`") {
					t.Errorf("the key %s of %s is not documented", key, typ.Name())
				}
				if field.IsExported() {
					check(field.Type)
				}
			}
		default:
		}
	}
	check(reflect.TypeFor[explain.Report]())
}

func TestDocumentedConfigKeys(t *testing.T) {
	w := world(t, "generic")
	_, _, refusal := command(t, w, "--config.file="+w.Write("config.yml", "wrong: 1"))
	_, keys, found := strings.Cut(strings.TrimSpace(refusal), "the valid keys are ")
	if !found {
		t.Fatal(refusal)
	}
	for key := range strings.SplitSeq(keys, ", ") {
		if !strings.Contains(read(t, "docs/configuration.md"), "`"+key+"`") {
			t.Errorf("the key %q is not documented", key)
		}
	}
}

func TestREADMEShowsRealOutput(t *testing.T) {
	n, c := inCluster(t, fake.Machine{Name: "laptop", Issuer: fake.Instance().EKS().Issuer}.Joined(fake.Node{}, nil))
	c.Put("laptop", "")
	for name, node := range map[string]fake.Node{
		"fargate-ip-10-0-3-9": *fake.Platforms()["eks-fargate"].Node,
		"ip-10-0-1-17": {ProviderID: "aws:///eu-west-1b/i-1", Labels: fake.Labels{
			"alpha.eksctl.io/cluster-name": "Payments", "eks.amazonaws.com/nodegroup": "system", "eks.amazonaws.com/capacityType": "ON_DEMAND",
		}.Placed("", "", "m7g.large")},
		"ip-10-0-2-44": {ProviderID: "aws:///eu-west-1a/i-2", Labels: fake.Labels{
			"karpenter.sh/nodepool": "batch", "karpenter.sh/capacity-type": "spot",
		}.Placed("", "", "c7i.2xlarge")},
	} {
		c.Put(name, node.JSON(name))
	}
	_, out, _ := command(t, n.World, "detect", wholeCluster, "--metadata.probe=never", "--no-cloud-api")
	if !strings.Contains(read(t, "README.md"), "$ go run . detect --scope=cluster\n"+out+"```") {
		t.Errorf("detect prints:\n%s", out)
	}
}

func TestAlertsFollowTheProgram(t *testing.T) {
	rules := read(t, "examples/chart/files/rules.yml")
	wantSame(t, pairs(`(?m)^## (Cloud\w+)()`, read(t, "docs/runbook.md")), pairs(`alert: "(\w+)()`, rules))
}

func TestChartHasTheProgramsVersion(t *testing.T) {
	if want := "\nappVersion: " + read(t, "VERSION"); !strings.Contains(read(t, "examples/chart/Chart.yaml"), want) {
		t.Errorf("Chart.yaml lacks %q", want)
	}
}

func TestExampleFilesAreValid(t *testing.T) {
	for pattern, flag := range map[string]string{
		"config.yml": "--config.file", "arc/*": "--config.file", "proxy/*": "--proxy.file",
		"azure-stack-hub/azure-*": "--azure.config-file", "azure-stack-hub/environment.json": "--azure.environment-file",
	} {
		paths, _ := filepath.Glob("examples/" + pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			if code, _, log := command(t, world(t, "generic"), "--config.check", flag+"="+path); code != exitOK {
				t.Error(log)
			}
		}
	}
}

func TestLinks(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	if len(pages) < 10 {
		t.Fatalf("found only the pages %v", pages)
	}
	for _, page := range append(pages, "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := read(t, filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			headings := strings.NewReplacer(" ", "-", "`", "").Replace(strings.ToLower(target))
			if link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}

func TestManualNamesRealFlags(t *testing.T) {
	flags := pairs(`--(?:\[no-\])?([a-z.-]*[a-z])()`, allHelp(t))
	named := pairs(`--(?:no-)?([a-z.-]*[a-z])()`, strings.ReplaceAll(read(t, "packaging/linux/cloud_provider_exporter.1"), `\-`, "-"))
	if len(named) < 5 {
		t.Errorf("the manual page names only %v", named)
	}
	for name := range named {
		if _, exists := flags[name]; !exists {
			t.Errorf("the manual page names --%s, which is no flag", name)
		}
	}
}

func TestInstructionsNameThisVersion(t *testing.T) {
	for _, page := range []string{"README.md", "docs/deploying.md", "examples/ecs/task-definition.json"} {
		all := regexp.MustCompile(`exporter[-_:](\d+\.\d+\.\d+)`).FindAllStringSubmatch(read(t, page), -1)
		if all == nil {
			t.Errorf("%s names no version", page)
		}
		for _, named := range all {
			if named[1] != strings.TrimSpace(read(t, "VERSION")) {
				t.Errorf("%s names %s", page, named[0])
			}
		}
	}
}
