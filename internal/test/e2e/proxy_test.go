//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// tinyproxy starts a real proxy. It cannot resolve the made-up target, so it
// hands its tunnels to a fake one, which also shows what came through.
func tinyproxy(t *testing.T, w *fake.World, port, more string) *fake.Proxy {
	behind := &fake.Proxy{}
	config := fmt.Sprintf("Port %s\nListen 127.0.0.1\nUpstream http %s\n%s\n", port, w.AddProxy("http://behind:"+port, behind).Address, more)
	d := start(t, exec.Command("tinyproxy", "-d", "-c", w.Write("tinyproxy"+port, config)))
	fake.Eventually(t, "tinyproxy", func() bool { return strings.Contains(d.log.String(), "Accepting connections") })
	return behind
}

func TestFromFactoryToSite(t *testing.T) {
	const metrics, check = exporterURL + "/metrics", `cloud_provider_connectivity_success{target="https://portal.example"} `
	w := fake.StartFor(t, fake.Platforms()["aks-edge"])
	factory, site := tinyproxy(t, w, "3128", ""), tinyproxy(t, w, "8080", "BasicAuth appliance "+fake.Secret)
	d := start(t, exporter(w, w.Trust(), "--connectivity.url=https://portal.example", "--cache.ttl=1s",
		"--proxy.file="+w.Write("k3s.service.env", "HTTPS_PROXY='http://127.0.0.1:3128'\n")))
	wantAll(t, await(t, metrics, check+"1"), `proxy="http://127.0.0.1:3128"`)

	w.Write("k3s.service.env", "\ufeffhttps_proxy=127.0.0.1:8080\r\n")
	wantAll(t, await(t, metrics, check+"0"), `proxy="http://127.0.0.1:8080"`, `cluster="press-04"`)
	wantAll(t, d.log.String(), "HTTP 407")
	atFactory := len(factory.Targets())

	w.Write("k3s.service.env", "HTTPS_PROXY=http://appliance:"+fake.Secret+"@127.0.0.1:8080\n")
	shown := await(t, metrics, check+"1") + get(t, exporterURL+"/explain") + d.log.String()
	if atFactory == 0 || len(factory.Targets()) != atFactory || len(site.Targets()) == 0 || strings.Contains(shown, fake.Secret) {
		t.Errorf("the factory saw %v and the site %v; the exporter showed:\n%s", factory.Targets(), site.Targets(), shown)
	}
}
