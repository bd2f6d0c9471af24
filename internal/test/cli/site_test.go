package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestDefaultFiles(t *testing.T) {
	for name, c := range map[string]struct {
		config, proxy string
		args          []string
		code          int
		want          string
	}{
		"neither is there":           {code: exitOK, want: "config    no file\nproxy     direct, from the process's environment\n"},
		"a broken config file":       {config: "zon: a", code: exitUsage, want: "config.yml: line 1"},
		"a proxy file":               {proxy: "HTTPS_PROXY=a.example:1", code: exitOK, want: "http://a.example:1, from"},
		"blank flags turn them off":  {config: "zon: a", proxy: "?", args: []string{"--config.file=", "--proxy.file="}, code: exitOK, want: "direct"},
		"a mistyped file is refused": {proxy: "HTTPS_PROXY=a.example:1", args: []string{"--proxy.file=proxy.evn"}, code: exitUsage, want: "proxy.evn"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, "generic")
			for file, content := range map[string]string{"config.yml": c.config, "proxy.env": c.proxy} {
				if content != "" {
					w.Write(file, content)
				}
			}
			var out fake.Log
			code := app.Run(t.Context(), slices.Concat([]string{"--config.check"}, c.args, w.Args),
				app.Process{Host: w.Host(), Stdout: &out, Stderr: &out, ConfigDir: w.Dir})
			if code != c.code || !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), "warning") {
				t.Errorf("got exit %d, want %d and %q with no warning:\n%s", code, c.code, c.want, &out)
			}
		})
	}
}

func TestCheckOfAnswers(t *testing.T) {
	m := fake.Machine{Hosts: map[string]http.Handler{"portal.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(fake.Must(strconv.Atoi(r.URL.Path[1:])))
	})}}
	// The test's CA is given with --tls.ca-file, as that of an inspecting proxy would be.
	for status, passes := range map[int]bool{200: true, 302: true, 401: true, 500: true, 403: false, 407: false, 451: false, 502: false, 504: false, 511: false} {
		w := fake.StartFor(t, m)
		code, out, _ := command(t, w, "check", "--output=json", w.Trust(), fmt.Sprint("--connectivity.url=https://portal.example/", status))
		if (code == exitOK) != passes || !strings.Contains(out, fmt.Sprintf(`"via":"direct","success":%t`, passes)) {
			t.Errorf("HTTP %d gives exit %d, want it to pass: %t\n%s", status, code, passes, out)
		}
	}
}

func TestCheckExplainsADeadProxyOnce(t *testing.T) {
	for status, want := range map[int]string{500: "failed to connect", 403: "refused to connect", 302: "sign-in"} {
		w := world(t, "generic")
		w.AddProxy("http://site.example:8080", &fake.Proxy{Refuse: status})
		code, out, _ := command(t, w, "check", "--config.file=examples/arc/connectivity.yml", "--proxy.file="+w.Write("proxy.env", "HTTPS_PROXY=site.example:8080"))
		if flat := strings.Join(strings.Fields(out), " "); code != exitFailed || strings.Count(flat, want) != 1 || strings.Count(out, "\n") > 25 {
			t.Errorf("got exit %d, want %q once in at most 25 lines:\n%s", code, want, out)
		}
	}
}

func TestExplainIsNotGreenAboveAFailingCheck(t *testing.T) {
	w := world(t, "generic")
	proxy := w.AddProxy("http://site.example:8080", &fake.Proxy{Refuse: http.StatusForbidden})
	r := start(t, w, "--connectivity.url=https://portal.example", "--proxy.file="+w.Write("proxy.env", "HTTPS_PROXY=site.example:8080"))
	fake.Eventually(t, "the page alone to repeat the check", func() bool {
		_, page := r.do("GET", "/explain")
		return strings.Contains(page, `class="verdict failed">Connectivity is failing`) && len(proxy.Targets()) > 1
	})
}

func TestHelpShowsEachCommandItsOwnFlags(t *testing.T) {
	for args, c := range map[string]struct{ has, lacks string }{
		"":       {"detect", "--output"},
		"detect": {"--metadata.probe", "--web."},
		"check":  {"--tls.ca-file", "--metadata."},
	} {
		if _, help, _ := command(t, world(t, "generic"), append(strings.Fields(args), "--help")...); !strings.Contains(help, c.has) || strings.Contains(help, c.lacks) {
			t.Errorf("want %s and no %s in the help of %q:\n%s", c.has, c.lacks, args, help)
		}
	}
}
