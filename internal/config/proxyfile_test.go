package config

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	password = "t0ps3cret"
	proxyURL = "http://svc:" + password + "$1%23@proxy.example:3128"
)

func ignore(string, ...any) {}

func write(t testing.TB, dir, name, content string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// asSaved returns text in the forms in which editors save it.
func asSaved(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{
		"clean": text, "CRLF": crlf, "BOM": "\ufeff" + crlf, "UTF-16LE": little, "UTF-16BE": big,
		"no last line end": strings.TrimSuffix(text, "\n"), "blank lines after": text + "\n \n",
	}
}

func goodProxyFiles() map[string]string {
	expand := strings.NewReplacer("URL", proxyURL, "ESCAPED", strings.ReplaceAll(proxyURL, "%", "%%")).Replace
	return map[string]string{
		"k3s.service.env": expand("K3S_TOKEN='x'\nHTTPS_PROXY='URL'\nNO_PROXY='a,.b'\n"),
		"environment":     expand("PATH=\"/usr/bin\"\n\n# site\nhttps_proxy=\"URL\" # ours\nno_proxy=a; .b\n"),
		"profile.sh":      expand("export Https_Proxy = URL  # ours\ndeclare -x NO_PROXY=a,\\\n.b\nexport NO_PROXY\n"),
		"last-wins.env":   expand("HTTPS_PROXY=old:1\nHTTPS_PROXY=URL\nhttps_proxy=lower:1\nNO_PROXY=\nno_proxy=a,.b\n"),
		"multi-line.env":  expand("KEY=\"one\nHTTPS_PROXY=inside:1\n\"\nOTHER=it's\nHTTPS_PROXY=URL\nNO_PROXY=\"a\"',.b'\n"),
		"proxy.conf":      expand("[Service]\n; site\nEnvironment=HTTP_PROXY=old:1\nEnvironment=\nEnvironment=\"HTTPS_PROXY=ESCAPED\" \\\n  NO_PROXY='a, .b'\n"),
		"aks.conf":        expand("[Manager]\nDefaultEnvironment=\"HTTPS_PROXY=ESCAPED\"\nDefaultEnvironment=\"no_proxy=a,.b\"\n"),
		"aksedge.JSON":    expand("{\n\"Arc\": {\"ClientSecret\": \"x\"},\n\"Network\": {\"Proxy\": {\"Http\": null, \"Https\": \"URL\", \"No\": \"a;.b\"}}\n}\n"),
		"one-line.sh":     expand("export NO_PROXY=a,.b HTTPS_PROXY=URL\n"),
		"statements.sh":   expand("export no_proxy=\"a,.b\"; export https_proxy='URL';\n"),
		"continued.sh":    expand("export A= B=1 \\\n  HTTPS_PROXY=URL \\\n  NO_PROXY=a,.b # both\n"),
		"no-export.sh":    expand("NO_PROXY=a,.b HTTPS_PROXY=URL; export HTTPS_PROXY\n"),
		"references.sh":   expand("my_proxy=URL\nHTTPS_PROXY=${my_proxy}\nno_proxy=a\nno_proxy=\"$no_proxy,.b\"\nNO_PROXY=$no_proxy\n"),
		"suse":            expand("PROXY_ENABLED=\"yes\"\nHTTPS_PROXY=\"URL\"\nFTP_PROXY=\"\"\nNO_PROXY=\"a, .b\"\n"),
		"environment.env": expand("HTTPS_PROXY=URL\nENVIRONMENT=\nEnvironment=production\nNO_PROXY=a.,.b.\n"),
		"commands.sh":     expand("if [ -e /x ]; then\n  A=1\nfi\nulimit -n 65536 || true\nfor i in 1; do :; done\nHTTPS_PROXY=URL\nNO_PROXY=a,.b\n"),
		"json.env":        expand(`{"Network": {"Proxy": {"Https": "URL", "No": "a,.b"}}}` + "\n"),
		"wrapped.json":    expand(`{"AksEdgeConfig": {"network": {"proxy": {"https": "URL", "no": "a,.b"}}}}` + "\n"),
	}
}

func TestProxyFilesAsPeopleSaveThem(t *testing.T) {
	want := fetch.Proxy{HTTPS: proxyURL, NoProxy: "a,.b"}
	for name, text := range goodProxyFiles() {
		for form, content := range asSaved(text) {
			var s Loaded
			if got, err := readProxyFile(write(t, t.TempDir(), name, content), Files{}, s.warn); err != nil || got != want || s.Warnings != nil {
				t.Errorf("%s, %s: got %+v, %v, %q", name, form, got, err, s.Warnings)
			}
		}
	}
}

func TestProxyFilesThatMeanDirect(t *testing.T) {
	for name, text := range map[string]string{
		"empty": "", "comment": "#HTTPS_PROXY=a:1\n", "others": "K3S_TOKEN=x\n", "blank": "HTTPS_PROXY=\"\"\n", "unit": "[Service]\n",
		"suse":       "HTTPS_PROXY=a:1\nproxy_enabled=\"No\"\n",
		"microk8s":   "# HTTPS_PROXY=a:1\n\nulimit -n 65536 || true\nKATA_PATH=\"/var/bin\"\nmount --make-shared /\n",
		"empty.json": "{ }", "null.json": `{"Network":{"Proxy":null}}`, "no-network.json": `{"SchemaVersion":"1.14"}`,
	} {
		if got, err := readProxyFile(write(t, t.TempDir(), name, text), Files{}, ignore); err != nil || got != (fetch.Proxy{}) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadProxyFiles(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"env", "\nHTTPS_PROXY=\"http://u:PW@pro", "line 2: HTTPS_PROXY has no closing quote"},
		{"env", "HTTPS_PROXY=http://u:PW", "line 1: HTTPS_PROXY is not a proxy URL"},
		{"env", "https_proxy=http://u:PW#@proxy:1", "write % as %25, # as %23"},
		{"env", "HTTP_PROXY=http://u:PW%zz@proxy:1", "HTTP_PROXY is not a proxy URL"},
		{"env", "HTTPS_PROXY=ftp://u:PW@proxy", "scheme"},
		{"env", "HTTPS_PROXY=proxy\u200b.example:1", "is not a proxy URL"},
		{"env", "HTTPS_PROXY=proxy:99999", "port"},
		{"env", "HTTPS_PROXY=$HTTP_PROXY", "no earlier line"},
		{"env", "HTTPS_PROXY: http://u:PW@proxy:1", "want HTTPS_PROXY=value"},
		{"env", "http://u:PW@proxy:1", "line 1: want NAME=value"},
		{"env", "if true; then\n  HTTPS_PROXY=a:1\nfi", "line 2: sets HTTPS_PROXY under a condition"},
		{"env", "case $A in\nb)\n  export https_proxy=a:1 ;;\nesac", "under a condition"},
		{"env", "[ -e /a ] && export HTTPS_PROXY=a:1", "under a condition"},
		{"env", "[ -e /a ] &&\n  export HTTPS_PROXY=a:1", "under a condition"},
		{"env", "[ -e /a ] || return\nHTTPS_PROXY=a:1", "under a condition"},
		{"env", "on() {\n  HTTPS_PROXY=a:1\n}", "under a condition"},
		{"env", "P=a:1\nif true; then P=b:1; fi\nHTTPS_PROXY=$P", "no earlier line"},
		{"env", ". /etc/site", "want NAME=value"},
		{"env", "-----BEGIN CERTIFICATE-----", "want NAME=value"},
		{"env", "cluster_name: a", "want NAME=value"},
		{"conf", "[Service]\nHTTPS_PROXY=a:1", "write Environment="},
		{"a.json", `{"Network":{"Proxy":{"No":"a\nb"}}}`, "line break"},
		{"env", "HTTPS_PROXY=http://u:48213 #PW@proxy", "line 1: HTTPS_PROXY is followed by a word with @"},
		{"env", "HTTPS_PROXY=http://u:48213 # PW@proxy:1", "followed by a word with @"},
		{"env", "HTTPS_PROXY=http://u:48213 a=PW@proxy:1", "followed by a word with @"},
		{"env", "HTTPS_PROXY='http://u:48213' #PW@proxy:1", "followed by a word with @"},
		{"env", "export HTTPS_PROXY=http://u:48213 PW@proxy:1", "followed by a word with @"},
		{"conf", "Environment=HTTPS_PROXY=http://u:48213 a PW@proxy", "followed by a word with @"},
		{"conf", "Environment=HTTPS_PROXY=http://u:48213 ;PW@proxy", "followed by a word with @"},
		{"env", "HTTPS_PROXY=a:1\nNO_PROXY=localhostHTTP_PROXY=http://u:PW,x@a:1", "line 2: a proxy variable starts inside"},
		{"env", "HTTP_PROXY=a:1\nK3S_TOKEN='x'HTTPS_PROXY=http://u:PW@a:1", "line 2: a proxy variable starts inside"},
		{"env", "HTTP_PROXY=a:1HTTPS_PROXY=u:PW@a:1", "run together"},
		{"env", "HTTPS_PROXY=a:1\nNO_PROXY=localhostK3S_TOKEN=PW", "line 2: NO_PROXY has an item with = or @"},
		{"a.json", `{"Network":{"Proxy":{"Https":"a:1","No":"u:PW,x@a"}}}`, "item with = or @"},
		{"env", "HTTPS_PRO", "line 1: want NAME=value"},
		{"env", "A=PW HTTPS_PROXY=proxy:1", "inside another value"},
		{"env", "A=\"PW\" HTTPS_PROXY=proxy:1", "inside another value"},
		{"env", "A=\"PW\nHTTPS_PROXY=proxy:1", "line 1: a value has no closing quote"},
		{"env", "H\x00T\x00T\x00P\x00", "UTF-8"},
		{"env", "A=1\rHTTPS_PROXY=proxy:1\r", "lone CR"},
		{"env", strings.Repeat("#", MaxFileBytes+1), "larger than 1 MiB"},
		{"env", "no_proxy=a,b\n" + strings.Repeat("no_proxy=$no_proxy,$no_proxy\n", 99), "expand to more than 4 MiB"},
		{"env", "export " + strings.Repeat("A=1 ", 100_000), "more than 32 variables"},
		{"a.json", `{"AksEdgeConfigFile":"missing.json"}`, "AksEdgeConfigFile"},
		{"a.json", `{"AksEdgeConfigFile":"a.json"}`, "yet another file"},
		{"conf", "[Service]\nEnvironment=\"HTTPS_PROXY=http://u:PW@", "line 2: Environment has no closing quote"},
		{"conf", "[Service]\nEnvironment=HTTPS_PROXY = proxy:1", "no spaces"},
		{"conf", "[Service]\nEnvironmentFile=/etc/environment", "not followed"},
		{"a.json", "", "line 1: not valid JSON"},
		{"a.json", "{\"Network\":\n{\"Proxy\":{\"Https\":\"http://u:PW@", "line 2: not valid JSON"},
		{"a.json", "{\"Network\":{\"Proxy\":{\n\"Https\":\"http://u:PW\"}}}", "line 2: Network.Proxy.Https"},
		{"a.json", `{"Network":{"Proxy":{"Https":3128}}}`, "wrong type"},
		{"a.json", `{"proxies":{"https-proxy":"http://u:PW@proxy:1"}}`, "not an aksedge-config.json"},
	} {
		path := write(t, t.TempDir(), c.name, strings.ReplaceAll(c.text, "PW", password))
		_, err := readProxyFile(path, Files{}, ignore)
		if text := fmt.Sprint(err); !strings.HasPrefix(text, path) || !strings.Contains(text, c.want) || strings.Contains(text, password) {
			t.Errorf("%.50q gives %q, want %q", c.text, text, c.want)
		}
	}
}

func TestProxyFileWarnings(t *testing.T) {
	for _, c := range []struct{ name, text, https, warning string }{
		{"env", "ALL_PROXY=a:1", "http://a:1", ""},
		{"env", "all_proxy=a:1\nHTTPS_PROXY=b:1", "http://b:1", ""},
		{"env", "ALL_PROXY=socks4://a:1", "", "line 1: ALL_PROXY has a scheme"},
		{"env", "HTTPS_PROXY=a:1\nNO_PROXY=$unset,b", "http://a:1", `line 2: NO_PROXY names a variable ("unset")`},
		{"env", "HTTPS_PROXI=a:1", "", `"HTTPS_PROXI"`},
		{"env", "htps_proxy=a:1", "", `"htps_proxy"`},
		{"env", "HTTPS_PROXY=a:1\nNOPROXY=b", "http://a:1", `"NOPROXY"`},
		{"env", "proxy=http://a:1", "", "line 1: a variable (\"proxy\") is ignored"},
		{"env", "proxy=a:1\nHTTPS_PROXY=$proxy", "http://a:1", ""},
		{"env", "HTTPS_PROXY=a:1 # ask ops@example.com; was http://u:p@b:1", "http://a:1", ""},
		{"env", "export HTTPS_PROXY=a:1 HTTP_PROXY=u:p@a:1 MAIL=ops@example.com", "http://a:1", ""},
		{"env", "HTTPS_PROXY=a:1\nNO_PROXY=a,\n.b.example,10.0.0.0/8", "http://a:1", "line 3: looks like the rest of NO_PROXY"},
		{"conf", "Environment=HTTPS_PROXY=a:1 NO_PROXY=a,\n  b.example", "http://a:1", "line 2: looks like the rest of NO_PROXY"},
		{"env", "CONTAINERD_HTTPS_PROXY=a:1", "", ""},
		{"conf", "Environment=HTTPS-PROXY=a:1", "", `"HTTPS-PROXY"`},
		{"a.json", `{"Network":{"Proxy":{"Htps":"a:1"}}}`, "", `"Htps"`},
		{"a.json", `{"AksEdgeConfig":{"Network":{"Proxi":{"Https":"a:1"}}}}`, "", `"Proxi"`},
	} {
		var s Loaded
		got, err := readProxyFile(write(t, t.TempDir(), c.name, c.text), Files{}, s.warn)
		if warnings := strings.Join(s.Warnings, "\n"); err != nil || got.HTTPS != c.https || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
			t.Errorf("%q gives %+v, %v and the warnings %q", c.text, got, err, warnings)
		}
	}
}

func TestPasswordsAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{"a^b", "a{b}", "a|b", "a[b]", "a<b>", "a b", "caf\u00e9", "a`b", `a"b`, `a\b`, "a@b", "a;b=c", "$ab", "a:b"} {
		proxy, err := parseEnvironment([]byte("HTTPS_PROXY=http://ops:"+typed+"@proxy.example:1"), ignore)
		if got, _ := fake.Must(url.Parse(proxy.HTTPS)).User.Password(); err != nil || got != typed {
			t.Errorf("%q gives %q, %v", typed, got, err)
		}
	}
}

func TestEscapesInPasswords(t *testing.T) {
	for line, want := range map[string]string{
		`Environment="HTTPS_PROXY=http://u:a\x40b@p:1"`:  "a@b",
		`Environment='HTTPS_PROXY=http://u:a\100b@p:1'`:  "a@b",
		`Environment=HTTPS_PROXY=http://u:a\u0040b@p:1`:  "a@b",
		`Environment="HTTPS_PROXY=http://u:a\\x40b@p:1"`: `a\x40b`,
		`export HTTPS_PROXY=http://u:a\@b\!\ c@p:1`:      "a@b! c",
		`HTTPS_PROXY=http://u:a\x40\\b@p:1`:              `a\x40\b`,
		`HTTPS_PROXY="http://u:a\@\$\'b@p:1"`:            `a\@$\'b`,
		`HTTPS_PROXY='http://u:a\@\\b@p:1'`:              `a\@\\b`,
	} {
		proxy, err := parseEnvironment([]byte(line), ignore)
		if got, _ := fake.Must(url.Parse(proxy.HTTPS)).User.Password(); err != nil || got != want {
			t.Errorf("%s gives %q and %v, want %q", line, got, err, want)
		}
	}
}

// checkParsed holds for any input: an error has a line and quotes no password,
// and a proxy is one that can be used and shown.
func checkParsed(t *testing.T, proxy fetch.Proxy, err error) {
	if err != nil {
		if !strings.HasPrefix(err.Error(), "line ") || strings.Contains(err.Error(), ":"+password) {
			t.Errorf("the error is %q", err)
		}
		return
	}
	if again, err := fetch.ParseProxyURL(proxy.HTTPS); err != nil || again != proxy.HTTPS {
		t.Errorf("%q parses again as %q, %v", proxy.HTTPS, again, err)
	}
	if label := proxy.Label(); (label == "") != (proxy.HTTPS == "") || strings.Contains(label, "@") || fact.CheckValue(label) != nil {
		t.Errorf("the label of %q is %q", proxy.HTTPS, label)
	}
}

func fuzzProxyFile(f *testing.F, parse func([]byte, warner) (fetch.Proxy, error)) {
	for _, text := range goodProxyFiles() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		proxy, err := parse(text, ignore)
		checkParsed(t, proxy, err)
	})
}

func FuzzEnvironmentFile(f *testing.F) { fuzzProxyFile(f, parseEnvironment) }
func FuzzAKSEdgeFile(f *testing.F) {
	fuzzProxyFile(f, func(text []byte, warn warner) (fetch.Proxy, error) {
		proxy, _, err := parseAKSEdge(text, warn)
		return proxy, err
	})
}

func FuzzProxyURL(f *testing.F) {
	for _, seed := range []string{proxyURL, "proxy:3128", "https://[::1]", "socks5://u@h/", "[fe80::1%25eth0]:1", strings.Repeat("h", 300)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		proxy, err := proxyOf([]assignment{{"HTTPS_PROXY", text, 1}}, ignore)
		checkParsed(t, proxy, err)
	})
}

func TestALineSetsAtMost32Variables(t *testing.T) {
	for _, start := range []string{"export ", "[Service]\nEnvironment="} {
		for count, refused := range map[int]bool{32: false, 33: true} {
			_, err := parseEnvironment([]byte(start+strings.Repeat("A=1 ", count-1)+"HTTPS_PROXY=a:1\n"), func(string, ...any) {})
			if (err != nil) != refused {
				t.Errorf("%q with %d variables gives %v", start, count, err)
			}
		}
	}
}
