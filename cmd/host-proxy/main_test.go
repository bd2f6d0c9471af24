package main

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/hostproxy"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// command runs on a machine that is an empty directory, so it can only get as far as its flags and files.
func command(t *testing.T, args ...string) (status hostproxy.ExitStatus, stdout, stderr string) {
	var out, log strings.Builder
	status = run(t.Context(), args, func() (host.Host, error) { return host.Host{Root: t.TempDir()}, nil }, &out, &log)
	return status, out.String(), log.String()
}

func TestWrongFlagsAndFiles(t *testing.T) {
	disk := fake.Disk{Dir: t.TempDir()}
	good := "--proxy.file=" + disk.Write("good.env", "HTTPS_PROXY=site.example:8080")
	for want, args := range map[string][]string{
		"the commands are":   {"sett"},
		"unknown long flag":  {"set", "--region=a"},
		"needs --proxy.file": {"set", "--no-check"},
		"no such file":       {"set", "--no-check", "--proxy.file=" + disk.Path("missing")},
		"give --no-check":    {"set", good},
		"line 1":             {"set", "--no-check", "--proxy.file=" + disk.Write("typed.env", "HTTPS_PROXY=http://tech:48213 #1@site.example:8080")},
		"no certificate":     {"set", "--no-check", good, "--tls.ca-file=" + disk.Path("good.env")},
	} {
		status, _, log := command(t, args...)
		if status != hostproxy.Untouched || !strings.Contains(log, want) || strings.Count(log, "\n") != 1 || strings.Contains(log, "48213") {
			t.Errorf("%v: got exit %d, want 2 and one line with %q:\n%s", args, status, want, log)
		}
	}
}

func TestJSONIsAloneOnStandardOutput(t *testing.T) {
	var out, log strings.Builder
	noSystemd := func() (host.Host, error) { return host.Host{}, errors.New("no systemd") }
	status := run(t.Context(), []string{"undo", "--output=json"}, noSystemd, &out, &log)
	var report hostproxy.Report
	if err := json.Unmarshal([]byte(out.String()), &report); err != nil || status != hostproxy.Untouched || report.ExitStatus != status {
		t.Errorf("got exit %d, %v and:\n%s", status, err, &out)
	}
}

func TestDocumentedFlags(t *testing.T) {
	flagsIn := func(text string) map[string]bool {
		names := map[string]bool{}
		for _, match := range regexp.MustCompile(`--(?:\[no-\]|no-)?([a-z][a-z.-]*[a-z])`).FindAllStringSubmatch(text, -1) {
			names[match[1]] = true
		}
		if len(names) < 6 {
			t.Fatalf("found only the flags %v", names)
		}
		return names
	}
	var help string
	for _, name := range []string{"show", "set", "undo"} {
		_, text, _ := command(t, name, "--help")
		help += text
	}
	actual, documented := flagsIn(help), flagsIn(string(fake.Must(os.ReadFile("../../docs/host-proxy.md"))))
	for name := range actual {
		if !documented[name] && name != "help" && name != "version" && !strings.HasPrefix(name, "help-") {
			t.Errorf("--%s is not documented", name)
		}
	}
	for name := range flagsIn(strings.ReplaceAll(string(fake.Must(os.ReadFile("../../packaging/linux/host-proxy.1"))), `\-`, "-")) {
		if !actual[name] {
			t.Errorf("the manual page names --%s, which is no flag", name)
		}
	}
}
