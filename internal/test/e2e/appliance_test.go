//go:build e2e

package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"regexp"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const appliance = "internal/test/e2e/real/appliance"

// unzip unpacks the release for Windows into dir.
func unzip(t *testing.T, dir string) {
	archive := fake.Must(zip.OpenReader(released(t, "*.windows-amd64.zip")))
	t.Cleanup(func() { _ = archive.Close() })
	if err := os.CopyFS(dir, fake.Must(fs.Sub(archive, "cloud_provider_exporter-"+version()+".windows-amd64"))); err != nil {
		t.Fatal(err)
	}
}

func TestApplianceMovesToItsSite(t *testing.T) {
	dir := t.TempDir()
	run(t, "", "cp", released(t, "*_amd64.deb"), dir)
	log := run(t, "", appliance, dir, script("appliance.sh"))
	wantAll(t, log, "the appliance is back on site")
	t.Log(regexp.MustCompile(`A set took.*`).FindString(log))
}

func TestApplianceSurvivesBeingKilled(t *testing.T) {
	dir := t.TempDir()
	run(t, "", "cp", built("cloud_provider_exporter"), dir)
	wantAll(t, run(t, "", appliance, dir, script("power-cut.sh")), "every run was finished")
}

func TestApplianceFromPowerShell(t *testing.T) {
	dir := t.TempDir()
	unzip(t, dir+"/zip")
	run(t, "", "cp", "-rL", "internal/test/e2e/testdata/stand-ins.ps1", ".tools/powershell/powershell", dir)
	wantAll(t, run(t, "", appliance, dir, script("aks-edge.sh")), "the script has undone its change")
}
