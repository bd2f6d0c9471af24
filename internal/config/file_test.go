package config

import (
	"encoding/pem"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

const wholeFile = `# every key
cloud_provider: EKS
cluster_name: " Prod 1 "
region: eu-west-1
zone:
instance_type: ''
account_id: 012345678901
proxy:
  https_proxy: '` + proxyURL + `'
  http_proxy: Proxy.Example:3128
  no_proxy: a; .b
ca_file: ca.pem
connectivity_urls:
  - https://a.example/ping?key=1
  - {url: "https://b.example", valid_status_codes: [200, 404]}
`

func noVariables() provider.Host {
	return provider.Host{Getenv: func(string) string { return "" }}
}

func TestConfigFileAsPeopleSaveIt(t *testing.T) {
	ca := fake.NewCA().PEM()
	for form, content := range asSaved(wholeFile) {
		dir := t.TempDir()
		write(t, dir, "ca.pem", asSaved("subject=x\n" + ca)[form])
		loader := Loader{Settings: provider.Settings{ConfigFile: write(t, dir, "config.yml", content), Host: noVariables()}, Names: []string{"eks"}}
		want := Loaded{
			Provider: "eks", Overrides: fact.Values{fact.Cluster: "Prod 1", fact.Region: "eu-west-1", fact.AccountID: "012345678901"},
			Proxy: fetch.Proxy{HTTP: "http://proxy.example:3128", HTTPS: proxyURL, NoProxy: "a,.b"}, ProxyFrom: loader.ConfigFile,
			Roots: ca, Targets: []Target{{URL: "https://a.example/ping?key=1", Label: "https://a.example/ping"},
				{URL: "https://b.example", Label: "https://b.example", ValidStatusCodes: []int{200, 404}}},
		}
		if got := loader.load(); got.err != nil || !reflect.DeepEqual(got.loaded, want) {
			t.Errorf("%s: got %+v", form, got)
		}
	}
}

func TestBadConfigFiles(t *testing.T) {
	ca := fake.NewCA().PEM()
	for text, want := range map[string]string{
		"region: a\nclustername: b":                            `line 2: unknown key ("clustername"); the valid keys are cloud_provider, cluster_name`,
		"Region: a":                                            `line 1: unknown key ("Region")`,
		"proxy:\n  http://u:PW@proxy: 1":                       "line 2: unknown key; the valid keys are",
		"proxy: http://u:PW@proxy":                             "line 1: proxy: the value has the wrong type",
		"proxy:\n  https_proxy: http://u:PW":                   "line 2: https_proxy is not a proxy URL",
		"proxy:\n  no_proxy: [a]":                              "line 2: no_proxy: the value has the wrong type",
		"proxy:\n\tno_proxy: a":                                "look for a tab",
		"zone:\u00a0a\nregion: b":                              "a no-break space",
		"zone: a\nzone: b":                                     `line 2: a key ("zone") is given twice`,
		"zone: \"a\\nb\"":                                      "line 1: zone holds a control character",
		"zone: " + strings.Repeat("z", 257):                    "longer than 256 bytes",
		"cloud_provider: ekz":                                  `("ekz"); the valid names are eks`,
		"zone: \"PW":                                           "not valid YAML",
		"zone: a\n---\nzone: b":                                "second YAML document",
		"connectivity_urls: https://a":                         "line 1: connectivity_urls: the value has the wrong type",
		"connectivity_urls: [http://a]":                        "starts with https://",
		"connectivity_urls: ['https://u:PW@a']":                "user name or password",
		"connectivity_urls:\n- https://a?PW\n- https://a?more": "line 3: an item of connectivity_urls names the target https://a twice",
		"connectivity_urls: [{url: 'https://a', valid_status_codes: [2xx]}]": "wrong type",
		"connectivity_urls: [{url: 'https://a', valid_status_codes: [2]}]":   "numbers from 100 to 599",
		"connectivity_urls:\n- {url: 'https://a', codes: [200]}":             `line 2: unknown key ("codes")`,
		"connectivity_urls: [{valid_status_codes: [200]}]":                   "starts with https://",
		strings.Repeat("a: b\n", 100_000):                                    "more than 256 keys",
		"\nca_file: missing.pem":                                             "line 2: ca_file",
		"ca_file: config.yml":                                                "holds no certificate",
		"ca_file: half.pem":                                                  "damaged or cut short",
	} {
		dir := t.TempDir()
		write(t, dir, "half.pem", ca[:len(ca)/2])
		path := write(t, dir, "config.yml", strings.ReplaceAll(text, "PW", password))
		_, err := (&Loader{Settings: provider.Settings{ConfigFile: path, Host: noVariables()}, Names: []string{"eks"}}).read(Files{})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, path) || !strings.Contains(got, want) || strings.Contains(got, password) {
			t.Errorf("%.50q gives %q, want %q", text, got, want)
		}
	}
}

func TestCAFilesAsPeopleSaveThem(t *testing.T) {
	first, second := fake.NewCA().PEM(), fake.NewCA().PEM()
	block, _ := pem.Decode([]byte(first))
	for name, c := range map[string]struct{ content, want, warning string }{
		"DER":            {string(block.Bytes), first, ""},
		"indented":       {"ca.crt: |\n    " + strings.ReplaceAll(first+second, "\n", "\n    "), first + second, ""},
		"second damaged": {first + strings.Replace(second, "MII", "AAA", 1) + second, first + second, "ca.crt: certificate 2"},
		"last cut short": {first + second[:200], first, "ca.crt: certificate 2"},
	} {
		var s Loaded
		got, err := readRoots(write(t, t.TempDir(), "ca.crt", c.content), s.warn)
		if warnings := strings.Join(s.Warnings, ""); err != nil || got != c.want || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%s: got %v and the warnings %q:\n%s", name, err, warnings, got)
		}
	}
}

func FuzzConfigFile(f *testing.F) {
	f.Add([]byte(wholeFile))
	f.Add([]byte("{zone: &z a, region: *z, proxy: {}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed, err := parseFile(text, []string{"eks"})
		if err != nil && strings.Contains(err.Error(), "twice") {
			return // it shows a target, which is no secret
		}
		checkParsed(t, parsed.Proxy, err)
		labels := parsed.Overrides[:]
		for _, target := range parsed.Targets {
			labels = append(labels, target.Label)
		}
		for _, label := range labels {
			if err == nil && fact.CheckValue(label) != nil {
				t.Errorf("%q cannot be a label", label)
			}
		}
	})
}
