//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestWindowsBuildUnderWine(t *testing.T) {
	w := fake.StartFor(t, fake.Machine{})
	unzip(t, w.Path("unpacked"))
	program := w.Path("unpacked/cloud_provider_exporter.exe")
	// Only the chassis tag tells Azure from Hyper-V, and the registry does not have it.
	w.Write("dmi/sys_vendor", "Microsoft Corporation")
	dmi := filepath.Dir(w.Write("dmi/chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77"))
	cmd := exec.Command("internal/test/e2e/real/windows", "bash", "-ec", script("windows.sh"), "windows.sh", program)
	cmd.Env = append(os.Environ(), "DMI="+dmi)
	wantAll(t, output(t, cmd), "the service has stopped")
}
