//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// render returns the page as Chromium has it once any script would have run.
func render(t *testing.T, url string) string {
	return run(t, "", "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+t.TempDir(), "--dump-dom", url)
}

func TestPageInChromium(t *testing.T) {
	const hostile = `<img src=x onerror="document.body.remove()">`
	w := fake.StartFor(t, fake.Platforms()["eks"])
	start(t, exporter(w, "--cluster-name="+hostile, "--cache.ttl=1s"))
	await(t, exporterURL+"/metrics", "cloud_provider_detection_success 1")
	wantAll(t, render(t, exporterURL), `<a href="/explain">`)

	page := render(t, exporterURL+"/explain")
	wantAll(t, page, `class="verdict ok">Detection succeeded.`, `<code>&lt;img src=x`, "But metadata says <code>Payments</code>")
	if asset := regexp.MustCompile(`<(img|script|iframe)|url\(|@import|href="(https?:)?//`).FindString(page); asset != "" {
		t.Errorf("the page has %s", asset)
	}

	w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	w.Break(fake.KubernetesService, fake.Reply(http.StatusForbidden, ""))
	fake.Eventually(t, "both to fail", func() bool {
		return strings.Contains(get(t, exporterURL+"/metrics"), `reason="denied"`)
	})
	wantAll(t, render(t, exporterURL+"/explain"), `class="verdict failed"`, ">stale</strong>", "failed: server_error", "resources: [nodes], verbs: [get]")
}
