//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// script returns a script of testdata, after the functions that they share.
func script(name string) string {
	return string(fake.Must(os.ReadFile("internal/test/e2e/testdata/common.sh"))) + string(fake.Must(os.ReadFile("internal/test/e2e/testdata/"+name)))
}

func TestDebUnderSystemd(t *testing.T) {
	dir := t.TempDir()
	run(t, "", "cp", "-rL", built("versions/next"), released(t, "*_amd64.deb"), fake.Must(exec.LookPath("ec2-metadata-mock")), dir)
	wantAll(t, run(t, "", "internal/test/e2e/real/systemd", dir, script("deb.sh")), "nothing is left")
}

func TestDebPassesLintian(t *testing.T) {
	run(t, "", "lintian", "--allow-root", "--fail-on=error", released(t, "*_amd64.deb"))
	wantAll(t, run(t, "", "dpkg-deb", "--field", released(t, "*_armhf.deb")), "Package: cloud-provider-exporter", "Version: "+version())
}

func TestRPM(t *testing.T) {
	released(t, "*.armv7hl.rpm")
	released(t, "*.aarch64.rpm")
	rpm := released(t, "*.x86_64.rpm")
	run(t, "", "rpm", "--checksig", "--nosignature", rpm)
	wantAll(t, run(t, "", "rpm", "-qp", "--queryformat=%{NAME} %{VERSION}\n[%{FILEMODES:perms} %{FILENAMES} %{FILEFLAGS:fflags}\n]", rpm),
		"cloud-provider-exporter "+version(), "-rwxr-xr-x /usr/bin/cloud_provider_exporter",
		"/etc/default/cloud_provider_exporter cn", "/etc/cloud_provider_exporter/config.yml cn",
		"/usr/lib/systemd/system/cloud_provider_exporter.service", "/usr/lib/systemd/system/cloud_provider_exporter-textfile.timer",
		"-rwxr-xr-x /usr/bin/host-proxy", "/usr/share/man/man1/host-proxy.1.gz", "/usr/share/man/man1/cloud_provider_exporter.1.gz", "/usr/share/cloud_provider_exporter/rules.yml")
	wantAll(t, run(t, "", "internal/test/e2e/real/rpm", built("versions"), script("rpm.sh")), "it is installed again")
}
