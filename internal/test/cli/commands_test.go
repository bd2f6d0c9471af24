//go:debug x509negativeserial=1

// Package cli tests the commands as users run them, and the docs against them. It holds only tests.
package cli

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	exitOK = iota
	exitFailed
	exitUsage
)

func TestMain(m *testing.M) {
	fake.Must(0, os.Chdir("../../.."))
	fake.Isolate()
	goleak.VerifyTestMain(m)
}

func world(t *testing.T, platform string) *fake.World {
	return fake.StartFor(t, fake.Platforms()[platform])
}

func command(t *testing.T, w *fake.World, args ...string) (code int, stdout, stderr string) {
	var out, log fake.Log
	code = app.Run(t.Context(), slices.Concat(args, w.Args), app.Process{Host: w.Host(), Stdout: &out, Stderr: &log})
	return code, out.String(), log.String()
}

// running is an exporter that serves until the test ends, and must then exit 0.
type running struct {
	t       *testing.T
	url     string
	hangups chan os.Signal
	log     *fake.Log
}

func start(t *testing.T, w *fake.World, args ...string) running {
	var log fake.Log
	r := running{t: t, hangups: make(chan os.Signal), log: &log}
	exited := make(chan int)
	go func() {
		exited <- app.Run(t.Context(), slices.Concat(args, w.Args, []string{"--web.listen-address=127.0.0.1:0"}), app.Process{Host: w.Host(), Stdout: io.Discard, Stderr: &log, Hangups: r.hangups})
	}()
	t.Cleanup(func() {
		if code := <-exited; code != exitOK {
			t.Errorf("exit %d:\n%s", code, &log)
		}
	})
	listening := regexp.MustCompile(`"Listening on" address=(\S+)`)
	fake.Eventually(t, "the exporter to listen", func() bool { return listening.MatchString(log.String()) })
	r.url = "http://" + listening.FindStringSubmatch(log.String())[1]
	return r
}

func (r running) do(method, path string) (status int, body string) {
	r.t.Helper()
	reply, err := fetch.Send(r.t.Context(), fake.Client(), fetch.Request{Method: method, URL: r.url + path})
	if reply.Status == 0 {
		r.t.Fatal(err)
	}
	return reply.Status, reply.Text()
}

func (r running) want(method, path string, status int, part string) {
	r.t.Helper()
	if got, body := r.do(method, path); got != status || !strings.Contains(body, part) {
		r.t.Errorf("%s %s gives %d, want %d and %q in:\n%s", method, path, got, status, part, body)
	}
}

func TestRoutes(t *testing.T) {
	r := start(t, world(t, "gke"))
	for _, part := range []string{`cluster="checkout"`, "go_goroutines", "cloud_provider_exporter_build_info"} {
		r.want("GET", "/metrics", 200, part)
	}
	r.want("GET", "/", 200, `href="/explain"`)
	r.want("GET", "/explain", 200, "<code>checkout</code>")
	r.want("GET", "/explain?format=json", 200, `"provider":"gke"`)
	r.want("GET", "/explain?format=text", 200, "Detection succeeded.")
	r.want("GET", "/-/healthy", 200, "OK")
	r.want("GET", "/-/ready", 200, "OK")
	r.want("GET", "/-/reload", 405, "")
	r.want("POST", "/-/reload", 403, "--web.enable-lifecycle")
	r.want("GET", "/debug/pprof/", 404, "")
	if _, landing := r.do("GET", "/"); strings.Contains(landing, "debug/pprof") {
		t.Error("the landing page links to pprof")
	}
}

func TestWebFlags(t *testing.T) {
	for _, path := range []string{"/", "/a/b/"} {
		r := start(t, world(t, "generic"), "--web.telemetry-path="+path, "--web.disable-exporter-metrics")
		if _, body := r.do("GET", path); !strings.Contains(body, "cloud_provider_info") || strings.Contains(body, "\ngo_") {
			t.Errorf("%s gives:\n%s", path, body)
		}
		r.want("GET", "/metrics", 404, "")
	}
}

func TestExplainStartsNoRefresh(t *testing.T) {
	w := world(t, "gcp")
	r := start(t, w, "--cache.ttl=1s")
	r.want("GET", "/explain", 200, "europe-west4")
	before := len(w.Requests(""))
	for range 15 {
		time.Sleep(100 * time.Millisecond)
		r.want("GET", "/explain", 200, "europe-west4")
	}
	if after := len(w.Requests("")); after != before {
		t.Errorf("the page caused %d requests", after-before)
	}
}

func TestReloadRoute(t *testing.T) {
	w := world(t, "generic")
	r := start(t, w, "--web.enable-lifecycle", "--config.file="+w.Write("config.yml", ""))
	w.Write("config.yml", "proxy: {https_proxy: 'a.example:1'}")
	r.want("POST", "/-/reload", 200, "")
	r.want("GET", "/metrics", 200, `proxy="http://a.example:1"`)

	w.Write("config.yml", "\nzon: b")
	r.want("POST", "/-/reload", 500, "line 2")
	r.want("GET", "/metrics", 200, "reload_successful 0")
	r.want("GET", "/explain", 200, "line 2")
	r.want("POST", "/-/reload", 500, "line 2")
	if n := strings.Count(r.log.String(), "Reload failed"); n != 1 {
		t.Errorf("one bad file was logged %d times", n)
	}

	w.Write("config.yml", "")
	r.hangups <- syscall.SIGHUP
	r.hangups <- syscall.SIGHUP // taken only when the first is done
	r.want("GET", "/metrics", 200, "reload_successful 1")
}

func TestDetect(t *testing.T) {
	t.Parallel() // detect retries for seconds
	for output, want := range map[string]string{
		"text": "\nregion         metadata", "JSON": `"region":{"value":"europe-west4"`, "prometheus": "\ncloud_provider_detection_success 1\n",
	} {
		if code, out, log := command(t, world(t, "gcp"), "detect", "--output="+output); code != exitOK || !strings.Contains(out, want) || strings.Contains(out, "\ngo_") {
			t.Errorf("%s: exit %d:\n%s%s", output, code, out, log)
		}
	}
	w := world(t, "gcp")
	w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	if code, out, _ := command(t, w, "detect"); code != exitFailed || !strings.Contains(out, "failed (server_error)") {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestCommandsThatSendNothing(t *testing.T) {
	for arg, want := range map[string]string{"--config.check": "valid", "--version": "cloud_provider_exporter, version", "--help": "--cache.ttl=5m", "help": "detect"} {
		w := world(t, "eks")
		if code, out, log := command(t, w, arg); code != exitOK || !strings.Contains(out, want) || len(w.Requests("")) > 0 {
			t.Errorf("%s: exit %d after %d requests:\n%s%s", arg, code, len(w.Requests("")), out, log)
		}
	}
}

func TestBadStarts(t *testing.T) {
	for arg, want := range map[string]string{
		"--nonsense":                           "unknown long flag",
		"nonsense":                             "the commands are serve, detect",
		"--cloud-provider=ekz":                 "eks, eks-anywhere",
		"--metadata.probe=sometimes":           "--metadata.probe: \"sometimes\" is not one of [auto always never]",
		"--cache.ttl=5":                        "--cache.ttl",
		"--detection.timeout=0s":               "--detection.timeout",
		"--region=a\nb":                        "--region holds a control character",
		"--node-name=\xff":                     "--node-name",
		"--web.telemetry-path=metrics":         "--web.telemetry-path",
		"--web.telemetry-path=/explain":        "taken",
		"--web.telemetry-path=/targets":        "taken",
		"--web.listen-address=19637":           "--web.listen-address",
		"--web.config.file=missing.yml":        "missing.yml",
		"--config.file=missing.yml":            "missing.yml",
		"--tls.ca-file=missing.pem":            "missing.pem",
		"--kubeconfig=missing":                 "missing",
		"--connectivity.url=http://a.example":  "https://",
		"--azure.resource-manager-endpoint=ab": "https URL",
		"--tags.allow=a-b,A.b":                 "tag_a_b",
		"--log.level=loud":                     "loud",
	} {
		if code, out, log := command(t, world(t, "generic"), arg); code != exitUsage || out != "" || !strings.Contains(log, want) || strings.Count(log, "\n") != 1 {
			t.Errorf("%q: exit %d, want one line with %q:\n%s", arg, code, want, log)
		}
	}
}

func TestPortInUse(t *testing.T) {
	w := world(t, "generic")
	if code, _, log := command(t, w, "--web.listen-address="+w.PlainAddress); code != exitFailed || !strings.Contains(log, "Cannot serve") {
		t.Errorf("exit %d:\n%s", code, log)
	}
}

func TestLinkedPackages(t *testing.T) {
	list := func(pattern string) string {
		return string(fake.Must(exec.CommandContext(t.Context(), "go", "list", "-deps", pattern).Output()))
	}
	if own := regexp.MustCompile(`(?m)^.*/cloud_provider_exporter\b.*`).FindAllString(list("."), -1); len(own) > 18 || !strings.Contains(fmt.Sprint(own), "/collector ") {
		t.Errorf("the binary has %d of our packages, want at most 18 with collector among them: %v", len(own), own)
	}
	if heavy := regexp.MustCompile(`(?m)^(k8s\.io|github\.com/(aws|Azure))/.*`).FindAllString(list("./collector"), -1); heavy != nil {
		t.Errorf("collector links %v", heavy)
	}
}

func TestNegativeSerialNumberIsAccepted(t *testing.T) {
	// Go cannot make such a certificate, so the sign bit is set afterwards. A root's own signature is not checked.
	der := fake.NewCA().Sign(&x509.Certificate{SerialNumber: big.NewInt(0x7abcdef1)}, ed25519.PublicKey(make([]byte, ed25519.PublicKeySize))).Raw
	der = bytes.Replace(der, []byte("\x7a\xbc\xde\xf1"), []byte("\x8a\xbc\xde\xf1"), 1)
	w := world(t, "generic")
	if code, out, log := command(t, w, "--config.check", "--tls.ca-file="+w.Write("ca.der", string(der))); code != exitOK {
		t.Errorf("exit %d:\n%s%s", code, out, log)
	}
}

func TestNodeLabelIsLowerCaseInACluster(t *testing.T) {
	for platform, want := range map[string]string{"microk8s": `"node":"nuc"`, "generic": `"node":"NUC"`} {
		if _, out, _ := command(t, world(t, platform), "detect", "--output=json", "--node-name=NUC"); !strings.Contains(out, want) {
			t.Errorf("want %s in %s", want, out)
		}
	}
}

func TestCheck(t *testing.T) {
	const proxy, url = "HTTPS_PROXY=http://ops:" + fake.Secret + "@site.example:8080", "connectivity_urls: [https://portal.example]"
	for _, c := range []struct {
		command, proxyFile, config string
		code                       int
		want                       string
	}{
		{"check", proxy, url, exitOK, "http://site.example:8080, from"},
		{"check", "HTTPS_PROXY=site.example:8080", url, exitFailed, "remedy: Put them in the proxy's URL"},
		{"check", proxy, "connectivity_urls: [{url: 'https://portal.example', valid_status_codes: [200]}]", exitFailed, "block page"},
		{"check", proxy, "connectivity_urls: [{url: 'https://portal.example', valid_status_codes: [404]}]", exitOK, "ok (HTTP 404)"},
		{"check", proxy, "", exitUsage, "no URL"},
		{"check", "HTTPS_PROXY=a b", url, exitUsage, "line 1"},
		{"detect", "HTTPS_PROXY=a b", url, exitOK, "line 1"},
		{"check", "HTTPS_PROXY=ops:wrong@site.example:8080", url, exitFailed, "rejected the user name"},
		{"check", proxy + "\nNO_PROXY=portal.example.", url, exitOK, "The proxy was not tested"},
		{"check", "HTTP_PROXY=site.example:8080", url, exitOK, "set HTTPS_PROXY too"},
		{"check", proxy + "\nNO_PROXY=10.*", url, exitOK, `"10.*" matches nothing`},
		{"--config.check", "HTTPS_PROXY=a b", url, exitUsage, "line 1"},
		{"--config.check", "HTTPS_PROXI=a:1", url, exitOK, "direct, from"},
		{"--config.check", "HTTPS_PROXI=a:1", url, exitOK, "HTTPS_PROXI"},
	} {
		w := world(t, "eks")
		w.AddProxy("http://site.example:8080", &fake.Proxy{UserPassword: "ops:" + fake.Secret})
		code, out, log := command(t, w, c.command, w.Trust(), "--proxy.file="+w.Write("proxy.env", c.proxyFile), "--config.file="+w.Write("config.yml", c.config))
		if code != c.code || !strings.Contains(out+log, c.want) || strings.Contains(out+log, fake.Secret) || c.command != "detect" && len(w.Requests("")) > len(w.Requests("portal.example")) {
			t.Errorf("%+v: exit %d:\n%s%s", c, code, out, log)
		}
	}
}

func TestWebConfigThatGoesBadLogsNoPassword(t *testing.T) {
	w := world(t, "generic")
	r := start(t, w, "--web.config.file="+w.Write("web.yml", ""), "--log.level=debug")
	r.want("GET", "/-/healthy", 200, "OK")
	w.Write("web.yml", "basic_auth_users:\n  prom: *"+fake.Secret+"\n")
	r.want("GET", "/-/healthy", 500, "")
	if log := r.log.String(); !strings.Contains(log, "needs quotes") || strings.Contains(log, fake.Secret) {
		t.Errorf("want the fault without the password in the log:\n%s", log)
	}
}
