//go:build e2e

package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"regexp"
	"strings"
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
	t.Parallel()
	dir := t.TempDir()
	run(t, "", "cp", released(t, "*_amd64.deb"), dir)
	log := run(t, "", appliance, dir, script("appliance.sh"))
	wantAll(t, log, "the appliance is back on site")
	t.Log(regexp.MustCompile(`A set took.*`).FindString(log))
}

func TestApplianceSurvivesBeingKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, "", "cp", built("host-proxy"), dir)
	wantAll(t, run(t, "", appliance, dir, script("power-cut.sh")), "every run was finished")
}

func TestApplianceFromPowerShell(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	unzip(t, dir+"/zip")
	run(t, "", "cp", "-rL", "internal/test/e2e/testdata/stand-ins.ps1", ".tools/powershell/powershell", dir)
	wantAll(t, run(t, "", appliance, dir, script("aks-edge.sh")), "the script has undone its change")
}

func TestApplianceIsUpgraded(t *testing.T) {
	t.Parallel()
	wantAll(t, run(t, "", appliance, built("versions"), script("upgrade.sh")), "has kept the timer and the journal")
}

// Each case makes the appliance untidy in one way. Its first line says what it promises.
func TestUntidyMachines(t *testing.T) {
	t.Parallel()
	const cases = "internal/test/e2e/testdata/machines"
	for _, entry := range fake.Must(os.ReadDir(cases)) {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			dir, path := t.TempDir(), cases+"/"+entry.Name()
			run(t, "", "cp", cases+".sh", built("host-proxy"), built("probe"), dir)
			run(t, "", "cp", path, dir+"/case.sh")
			text := string(fake.Must(os.ReadFile(path)))
			for function, source := range map[string]string{"exporter": built("cloud_provider_exporter"), "docker": ".tools/docker"} {
				if strings.Contains(text, "with_"+function) {
					run(t, "", "cp", "-rL", source, dir+"/"+function)
				}
			}
			const command = `export -f pull; timeout 150 bash -c ". ./machines.sh; . ./case.sh; echo the case holds" 2>&1`
			wantAll(t, run(t, "", appliance, dir, command), "the case holds")
		})
	}
}
