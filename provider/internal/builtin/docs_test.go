package builtin_test

import (
	"bytes"
	"os"
	"regexp"
	"slices"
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

// rows returns the cells of the table under a heading of docs/providers.md, without backticks.
func rows(heading string) (rows [][]string) {
	_, section, _ := strings.Cut(string(fake.Must(os.ReadFile("../../../docs/providers.md"))), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| `") {
			cells := strings.Split(strings.ReplaceAll(line, "`", ""), "|")[1:]
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			rows = append(rows, cells[:len(cells)-1])
		}
	}
	return rows
}

func wantBasis(t *testing.T, row []string) {
	if !slices.Contains([]string{"capture", "documents", "second-hand"}, row[len(row)-1]) {
		t.Errorf("%s does not say what it rests on", row[0])
	}
}

func TestTableOfProviders(t *testing.T) {
	table, all := rows("Providers"), builtin.Distributions()
	if len(table) != len(all)+1 { // and generic
		t.Fatalf("%d rows for %d distributions", len(table), len(all))
	}
	for i, d := range all {
		row := table[i]
		if wantBasis(t, row); row[0] != d.Name || row[1] != d.Cloud || d.Object != nil && !strings.Contains(row[3], d.Object.Ref.Name) {
			t.Errorf("row %d is %q, want %s on %q, with its object", i+1, row, d.Name, d.Cloud)
		}
	}
}

func TestTableOfClouds(t *testing.T) {
	table := rows("Clouds")
	for _, c := range builtin.Clouds() {
		i := slices.IndexFunc(table, func(row []string) bool { return row[0] == c.Name })
		if i < 0 {
			t.Errorf("%s has no row", c.Name)
			continue
		}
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
		if wantBasis(t, table[i]); table[i][2] != strings.Join(gives, ", ") {
			t.Errorf("%s's service gives %v, and its row says %q", c.Name, gives, table[i][2])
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
