package app_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

const (
	factory     = "http://factory.example:3128"
	site        = "http://site.example:8080"
	checkHost   = "portal.example"
	checkFlag   = "--connectivity.url=https://" + checkHost + "/ping?key=" + fake.Secret
	reachable   = `cloud_provider_connectivity_success{target="https://portal.example/ping"} 1`
	unreachable = `cloud_provider_connectivity_success{target="https://portal.example/ping"} 0`
)

func TestMain(m *testing.M) { harness.Main(m) }

func proxyFile(n *harness.Node, content string) string {
	return "--proxy.file=" + n.Write("proxy.env", content)
}

func TestOnlyTheOutsideIsProxied(t *testing.T) {
	for name, c := range map[string]struct {
		machine fake.Machine
		want    []string
	}{
		"AWS":   {fake.Tagged().EKS(), []string{fake.EC2Host + ":443", "portal.example:443"}},
		"Azure": {fake.Stamp().Machine(), []string{"adfs.plant1.hub.example:443", "management.plant1.hub.example:443", "portal.example:443"}},
	} {
		t.Run(name, func(t *testing.T) {
			n := harness.New(t, c.machine)
			proxy := n.AddProxy(factory, &fake.Proxy{})
			n.Alias("metadata.example:80", n.PlainAddress)
			n.Args[0] = "--metadata.endpoint=http://metadata.example"
			n.Env["KUBERNETES_SERVICE_HOST"], n.Env["KUBERNETES_SERVICE_PORT"] = "kubernetes.example", "443"
			n.Env["http_proxy"], n.Env["https_proxy"], n.Env["no_proxy"] = factory, factory, "other.example; .plant.example"
			if r := n.Detect(n.Trust(), checkFlag, "--connectivity.url=https://mes.plant.example"); harness.Attempt(r, fact.CloudAPI).Outcome != fact.OK {
				t.Errorf("the attempts are %+v", r.Attempts)
			}
			if got := slices.Compact(slices.Sorted(slices.Values(proxy.Targets()))); !slices.Equal(got, c.want) {
				t.Errorf("the proxy saw %v, want %v", got, c.want)
			}
			n.WantRequests("mes.plant.example", 1)
		})
	}
}

func TestChecksTellFailuresApart(t *testing.T) {
	const withPassword = "https://u:" + fake.Secret + "%23$1@site.example:8080"
	for name, c := range map[string]struct {
		url       string
		proxy     *fake.Proxy
		target    http.Handler
		untrusted bool
		reason    fact.Reason
		logged    string
	}{
		"any answer":    {url: site, proxy: &fake.Proxy{}, target: fake.Reply(500, ""), logged: "succeeds"},
		"TLS, password": {url: withPassword, proxy: &fake.Proxy{UserPassword: "u:" + fake.Secret + "#$1"}, logged: "succeeds"},
		"no proxy":      {url: withPassword, reason: fact.Proxy, logged: "host and port"},
		"407":           {url: withPassword, proxy: &fake.Proxy{UserPassword: "u:other"}, reason: fact.Proxy, logged: "407"},
		"refused":       {url: site, proxy: &fake.Proxy{Refuse: 403}, reason: fact.Proxy, logged: "allow this host"},
		"untrusted":     {url: site, proxy: &fake.Proxy{}, untrusted: true, reason: fact.TLS, logged: "--tls.ca-file"},
		"silent":        {url: site, proxy: &fake.Proxy{}, target: fake.Hang(), reason: fact.Timeout, logged: "timed out"},
	} {
		t.Run(name, func(t *testing.T) {
			n := harness.New(t, fake.Platforms()["generic"])
			n.Break(checkHost, c.target)
			if c.proxy != nil {
				n.AddProxy(c.url, c.proxy)
			}
			if !c.untrusted {
				n.Args = append(n.Args, n.Trust())
			}
			r := n.Detect(checkFlag, proxyFile(n, "HTTPS_PROXY="+c.url), "--detection.timeout=2s")
			if got := r.Connectivity[0]; !r.Success || got.Reason != c.reason || got.Success != (c.reason == "") || !strings.Contains(n.Log.String(), c.logged) {
				t.Errorf("the check is %+v, and the log:\n%s", got, &n.Log)
			}
		})
	}
}

func TestOpenTunnelEndsWithItsProxy(t *testing.T) {
	n := harness.New(t, fake.Platforms()["generic"])
	first, second := n.AddProxy(factory, &fake.Proxy{}), n.AddProxy(site, &fake.Proxy{})
	// The request hangs, so that its tunnel is open during the reload.
	n.Break(checkHost, fake.Hang())
	n.Start(n.Trust(), checkFlag, proxyFile(n, "HTTPS_PROXY="+factory), "--detection.timeout=1h", "--cache.ttl=1s")
	fake.Eventually(t, "the first check", func() bool { return len(n.Requests(checkHost)) == 1 })

	n.Break(checkHost, nil)
	n.Reload("proxy.env", "HTTPS_PROXY="+site)
	n.Await(reachable)
	n.Await(`cloud_provider_exporter_proxy_info{proxy="` + site + `"} 1`)
	fake.Eventually(t, "the old tunnel to close", func() bool { return first.OpenTunnels() == 0 })
	if len(first.Targets()) != 1 || len(second.Targets()) == 0 {
		t.Errorf("the old proxy saw %v and the new one %v", first.Targets(), second.Targets())
	}
	for _, r := range n.Requests(checkHost) {
		if r.Proto != "HTTP/1.1" || r.Method != http.MethodHead {
			t.Errorf("the check was %s over %s", r.Method, r.Proto)
		}
	}
}

func TestReloadEndsTheWaitForAnAPI(t *testing.T) {
	n := harness.New(t, fake.Tagged().EKS())
	n.Break(fake.EC2Host, fake.EC2Error(http.StatusForbidden, "UnauthorizedOperation"))
	n.AddProxy(site, &fake.Proxy{})
	n.Start(n.Trust(), proxyFile(n, "")).Wait()
	n.Break(fake.EC2Host, nil)
	harness.WantField(t, n.Reload("proxy.env", "HTTPS_PROXY="+site), fact.Cluster, "Payments", fact.CloudAPI)
	harness.WantField(t, n.Reload("proxy.env", ""), fact.Cluster, "Payments", fact.CloudAPI)
	n.WantRequests(fake.EC2Host, 2)
}

func TestRootsAreReloaded(t *testing.T) {
	n := harness.New(t, fake.Platforms()["generic"])
	n.Start(checkFlag, "--tls.ca-file="+n.Write("roots.pem", fake.NewCA().PEM())).Await(unreachable)
	n.Reload("roots.pem", n.CA.PEM())
	n.Await(reachable)
}

func TestThousandReloadsUnderScrapes(t *testing.T) {
	n := harness.New(t, fake.Platforms()["eks"])
	n.AddProxy(factory, &fake.Proxy{})
	n.AddProxy(site, &fake.Proxy{})
	before := goleak.IgnoreCurrent()
	n.Start(n.Trust(), checkFlag, proxyFile(n, "")).Wait()

	var scrapers sync.WaitGroup
	var done atomic.Bool
	for range 4 {
		scrapers.Go(func() {
			for ; !done.Load() && !t.Failed(); time.Sleep(time.Millisecond) {
				scrape := n.Print("prometheus")
				if strings.Count(scrape, "\ncloud_provider_info{") != 1 || !strings.Contains(scrape, `cluster="Payments"`) || strings.Contains(scrape, unreachable) {
					t.Errorf("a bad scrape:\n%s", scrape)
				}
			}
		})
	}
	for i := range 1000 {
		n.Write("proxy.env", "HTTPS_PROXY="+[]string{factory, site}[i%2])
		if err := n.Exporter.Reload(); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Duration(i%5) * time.Millisecond) // to cut requests off at different stages
	}
	n.Await(reachable)
	done.Store(true)
	scrapers.Wait()

	// Nothing has been closed: the running exporter must have let go by itself.
	fake.Eventually(t, "every connection to close", func() bool { return n.OpenConnections() == 0 })
	fake.Eventually(t, "every goroutine to end", func() bool {
		return goleak.Find(before, goleak.IgnoreAnyFunction("net/http.(*Server).Serve"), goleak.IgnoreAnyFunction("net/http.(*Server).ServeTLS")) == nil
	})
}

func TestBlockedLogBlocksNoScrape(t *testing.T) {
	n := harness.New(t, fake.Platforms()["gke"])
	n.AddProxy(site, &fake.Proxy{})
	unblock := n.Log.Block()
	defer unblock()
	n.Start(n.Trust(), checkFlag, proxyFile(n, "HTTPS_PROXY="+factory), "--cache.ttl=1s").Await(unreachable)
	n.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	n.Await(`reason="server_error"`)
	n.Write("proxy.env", "HTTPS_PROXY="+site)
	go func() { _ = n.Exporter.Reload() }() // it logs when the change is in force
	n.Await(reachable)
}

func TestFailingCheckStartsNoDetection(t *testing.T) {
	n := harness.New(t, fake.Platforms()["eks"])
	n.Start(checkFlag).Wait() // its CA is not trusted
	n.Await(unreachable)
	first := n.Exporter.Report().Connectivity[0].At
	fake.Eventually(t, "another check", func() bool {
		n.Print("prometheus")
		return n.Exporter.Report().Connectivity[0].At.After(first)
	})
	n.WantRequests(fake.KubernetesService, 1)
}

func TestServerStartsWithABadProxyFileAndDoesNotGoDirect(t *testing.T) {
	n := harness.New(t, fake.Tagged().EKS())
	n.AddProxy(site, &fake.Proxy{})
	n.Env["HTTPS_PROXY"] = site
	n.Start(n.Trust(), checkFlag, proxyFile(n, "HTTPS_PROXY=http://site.example:80 80")).Wait()
	n.Await(unreachable)
	n.Await("last_reload_successful 0")
	harness.WantFailure(t, n.Exporter.Report(), fact.CloudAPI, fact.Proxy, "Correct the proxy file")
	n.WantRequests(checkHost, 0)
	n.WantRequests(fake.EC2Host, 0)

	harness.WantField(t, n.Reload("proxy.env", "HTTPS_PROXY="+site), fact.Cluster, "Payments", fact.CloudAPI)
	n.Await(reachable)
}

func TestProxyURLGivenAsTheFileShowsNoPassword(t *testing.T) {
	n := harness.New(t, fake.Platforms()["generic"])
	if n.Detect("--proxy.file=http://ops:" + fake.Secret + "@site.example:8080"); !strings.Contains(n.Log.String(), "where a file is expected") {
		t.Errorf("the log is:\n%s", &n.Log) // the harness looks for the password
	}
}
