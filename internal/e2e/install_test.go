//go:build e2e

package e2e

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
)

func TestArchive(t *testing.T) {
	version := strings.TrimSpace(string(fake.Must(os.ReadFile("VERSION"))))
	wantAll(t, run(t, "", "sh", "-c", `cd "$0" && sha256sum -c sha256sums.txt`, built("")),
		"cloud_provider_exporter-"+version+".linux-"+runtime.GOARCH+".tar.gz: OK")
	wantAll(t, run(t, "", built("cloud_provider_exporter"), "--version"), "version "+version)
	if size := fake.Must(os.Stat(built("cloud_provider_exporter"))).Size(); size > 26e6 {
		t.Errorf("the binary has %d bytes", size)
	}

	start(t, exporter(fake.StartFor(t, fake.Platforms()["gke"])))
	scrape := await(t, exporterURL+"/metrics", `cluster="checkout"`)
	wantAll(t, scrape, "go_goroutines", "process_cpu_seconds_total", "process_resident_memory_bytes", "process_open_fds", "process_start_time_seconds")
	run(t, scrape, "promtool", "check", "metrics")
}

func TestGoInstallFromAClone(t *testing.T) {
	dir := t.TempDir()
	run(t, "", "git", "clone", "-q", "file://"+fake.Must(os.Getwd()), dir+"/clone")
	run(t, "", "env", "GOBIN="+dir, "CGO_ENABLED=0", "go", "-C", dir+"/clone", "install", "-trimpath", ".")
	run(t, "", "rm", "-rf", dir+"/clone")
	cmd := exporter(fake.StartFor(t, fake.Platforms()["aks"]))
	cmd.Path = dir + "/cloud_provider_exporter"
	start(t, cmd)
	await(t, exporterURL+"/metrics", `cluster="Storefront"`)
}

func TestSystemdUnit(t *testing.T) {
	const name = "cloud_provider_exporter.service"
	unit := string(fake.Must(os.ReadFile("examples/systemd/" + name)))
	path := fake.StartFor(t, fake.Machine{}).Write(name, strings.Replace(unit, "/usr/local/bin", built(""), 1))
	if complaints := run(t, "", "sh", "-c", `systemd-analyze verify "$0" 2>&1`, path); complaints != "" {
		t.Error(complaints)
	}
	run(t, "", "systemd-analyze", "security", "--offline=true", "--threshold=20", path)
}
