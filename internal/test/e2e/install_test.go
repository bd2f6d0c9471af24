//go:build e2e

package e2e

import (
	"crypto/x509"
	"debug/buildinfo"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestArchive(t *testing.T) {
	sums := run(t, "", "sh", "-c", `cd "$0" && sha256sum -c sha256sums.txt`, built("release"))
	if files := fake.Must(os.ReadDir(built("release"))); strings.Count(sums, ": OK") != len(files)-1 {
		t.Errorf("%d files, and these sums:\n%s", len(files), sums)
	}
	for _, name := range []string{"cloud_provider_exporter.service", "config.yml", "rules.yml", "LICENSE", "host-proxy.1"} {
		if _, err := os.Stat(built(name)); err != nil {
			t.Error(err)
		}
	}
	licenses := string(fake.Must(os.ReadFile(built("THIRD_PARTY_LICENSES.txt"))))
	for _, module := range fake.Must(buildinfo.ReadFile(built("cloud_provider_exporter"))).Deps {
		wantAll(t, licenses, module.Path)
	}
	wantAll(t, licenses, "NOTICE", "The Go Authors")
	wantAll(t, run(t, "", built("cloud_provider_exporter"), "--version"), "version "+version())
	wantAll(t, run(t, "", built("host-proxy"), "--version"), "version "+version())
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
	run(t, "", "env", "GOBIN="+dir, "CGO_ENABLED=0", "go", "-C", dir+"/clone", "install", "-trimpath", ".", "./cmd/host-proxy")
	wantAll(t, run(t, "", dir+"/host-proxy", "set", "--help"), "--proxy.file")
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

func TestReleaseIsReproducible(t *testing.T) {
	again := t.TempDir()
	run(t, "", "sh", "-c", `umask 077 && TZ=Asia/Tokyo make release TARBALLS="$0"`, again)
	run(t, "", "diff", released(t, "sha256sums.txt"), again+"/sha256sums.txt")
}

func TestARMBuilds(t *testing.T) {
	for arch, emulator := range map[string]string{"arm64": "qemu-aarch64-static", "armv7": "qemu-arm-static"} {
		w := fake.StartFor(t, fake.Platforms()["eks"])
		run(t, "", "tar", "-xzf", released(t, "*.linux-"+arch+".tar.gz"), "-C", w.Dir, "--strip-components=1")
		cmd := exec.Command(emulator, append([]string{w.Path("cloud_provider_exporter"), "detect", "--output=prometheus", "--metadata.timeout=5s"}, w.Args...)...)
		cmd.Env = w.Environ()
		wantAll(t, output(t, cmd), `cluster="Payments"`, `zone="eu-west-1b"`)
	}
}

func TestImageArchive(t *testing.T) {
	archive := "oci-archive:" + released(t, "*.oci.tar")
	for _, arch := range []string{"amd64", "arm64", "arm"} {
		wantAll(t, run(t, "", "skopeo", "--override-arch="+arch, "--override-variant="+map[string]string{"arm": "v7"}[arch], "inspect", "--config", archive),
			`"architecture": "`+arch+`"`, `"User": "65534:65534"`, `"org.opencontainers.image.version": "`+version()+`"`)
	}
	dir := t.TempDir()
	run(t, "", "skopeo", "copy", archive, "docker-archive:"+dir+"/docker.tar:localhost/cloud-provider-exporter:"+version())
	roots := run(t, "", "sh", "-c", `cd "$0" && tar -xf docker.tar && tar -xOf $(ls -S *.tar | grep -v docker | head -n 1) etc/ssl/certs/ca-certificates.crt`, dir)
	files := run(t, "", "sh", "-c", `cd "$0" && tar -tf $(ls -S *.tar | grep -v docker | head -n 1)`, dir)
	if wantAll(t, files, "THIRD_PARTY_LICENSES.txt"); strings.Contains(files, "host-proxy") {
		t.Errorf("the image has host-proxy:\n%s", files)
	}
	if count := strings.Count(roots, "BEGIN CERTIFICATE"); count < 100 || !x509.NewCertPool().AppendCertsFromPEM([]byte(roots)) {
		t.Errorf("the image has %d roots", count)
	}
}
