package builtin_test

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/builtin"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func TestAlertForUnnamedClustersListsTheManagedServices(t *testing.T) {
	rules := string(fake.Must(os.ReadFile("../../../examples/chart/files/rules.yml")))
	var managed []string
	for _, d := range builtin.Distributions() {
		if d.Managed {
			managed = append(managed, d.Name)
		}
	}
	if want := `provider=~"` + strings.Join(managed, "|") + `"`; !strings.Contains(rules, want) {
		t.Errorf("the rules lack %s", want)
	}
}

func TestChartGrantsEveryObject(t *testing.T) {
	manifests := string(fake.Must(os.ReadFile("../../../examples/kubernetes/manifests.yaml")))
	for _, d := range builtin.Distributions() {
		if d.Object != nil && !regexp.MustCompile(`resourceNames: \[[^]]*\b`+d.Object.Ref.Name+`\b`).MatchString(manifests) {
			t.Errorf("%s reads %s, which the chart does not grant", d.Name, d.Object.Ref)
		}
	}
}

// section returns the text under a heading of docs/providers.md.
func section(heading string) string {
	_, text, _ := strings.Cut(string(fake.Must(os.ReadFile("../../../docs/providers.md"))), "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	return text
}

func TestTableOfProviders(t *testing.T) {
	rows := regexp.MustCompile("(?m)^\\| `([^`]+)`(?: on `([^`]+)`)?(.*)").FindAllStringSubmatch(section("Providers"), -1)
	all := builtin.Distributions()
	if len(rows) != len(all)+1 { // and generic
		t.Fatalf("%d rows for %d distributions", len(rows), len(all))
	}
	for i, d := range all {
		if row := rows[i]; row[1] != d.Name || row[2] != d.Cloud || d.Object != nil && !strings.Contains(row[3], d.Object.Ref.Name) {
			t.Errorf("row %d is %q, want %s on %q, with its object", i+1, row[0], d.Name, d.Cloud)
		}
	}
}

func TestTableOfClouds(t *testing.T) {
	for _, c := range builtin.Clouds() {
		var gives []string
		if c.Ask != nil {
			answer, _ := ask(t.Context(), c, nil, fake.Clouds()[c.Name].Metadata)
			if c.Normalize != nil {
				c.Normalize(&platform.Evidence{}, &answer.Values)
			}
			for f, word := range (fact.Values{fact.Region: "region", fact.Zone: "zone", fact.InstanceType: "type", fact.AccountID: "account"}) {
				if word != "" && answer.Values[f] != "" {
					gives = append(gives, word)
				}
			}
		}
		row := cmp.Or(strings.Join(gives, ", "), "nothing")
		if !regexp.MustCompile(`(?m)^\| ` + row + " \\|.*`" + c.Name + "`").MatchString(section("Clouds")) {
			t.Errorf("%s is not in the row %q", c.Name, row)
		}
	}
}

func TestRunbookNamesTheServicesThatCannotNameACluster(t *testing.T) {
	_, entry, _ := strings.Cut(string(fake.Must(os.ReadFile("../../../docs/runbook.md"))), "## CloudProviderClusterUnnamed")
	entry, _, _ = strings.Cut(entry, "\n## ")
	for _, d := range builtin.Distributions() {
		golden, _ := os.ReadFile("testdata/" + d.Name + ".prom")
		if d.Managed && !bytes.Contains(golden, []byte(`field="cluster"`)) && !strings.Contains(entry, "`"+d.Name+"`") {
			t.Errorf("the runbook does not say what to set on %s", d.Name)
		}
	}
}
