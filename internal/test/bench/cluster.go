package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const keptLabels = "topology.kubernetes.io/region,topology.kubernetes.io/zone,node.kubernetes.io/instance-type," +
	"karpenter.sh/capacity-type,karpenter.sh/nodepool"

// clusterBench is a real API server, and the Nodes that it has so far.
type clusterBench struct {
	bench
	server     *exec.Cmd
	client     *http.Client
	kubeconfig string
	nodes      int
}

// cluster compares --scope=cluster with a kube-state-metrics that reports only the Nodes' places.
func (b bench) cluster() {
	etcd, server, client := b.world.RealAPIServer()
	etcd.Args = append(etcd.Args, "--unsafe-no-fsync")
	fake.Must(0, etcd.Start())
	c := &clusterBench{bench: b, server: server, client: client, kubeconfig: "--kubeconfig=" + b.world.Write("kubeconfig", fmt.Sprintf(
		"{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}], "+
			"users: [{name: c, user: {token: %s}}], clusters: [{name: c, cluster: {server: %q, certificate-authority: ca.pem}}]}",
		fake.AdminToken, fake.APIServerURL))}
	defer func() { _, _ = etcd.Process.Kill(), c.server.Process.Kill() }()
	c.startServer()
	for _, nodes := range []int{500, 5000} {
		c.grow(nodes, 50)
		c.compare()
	}

	c.grow(20_000, 0)
	p := c.ours()
	defer p.stop()
	p.scrapeAtOnce(50, "gzip")
	fmt.Printf("\n20,000 Nodes: a peak of %.1f MiB.\n", p.memory("VmHWM"))
	c.grow(20_001, 0)
	p.await(func(body string) bool {
		return strings.Contains(body, "sync_success 0") && !strings.Contains(body, "cloud_provider_node_info")
	})
	fmt.Println("With one more, their series are dropped and the exporter goes on serving.")
}

func (c *clusterBench) startServer() {
	c.server = exec.Command(c.server.Path, c.server.Args[1:]...)
	fake.Must(0, c.server.Start())
	for c.send(http.MethodGet, "/readyz", "", "") != http.StatusOK {
		time.Sleep(100 * time.Millisecond)
	}
}

func (c *clusterBench) send(method, path, contentType, body string) int {
	reply, _ := fetch.Send(context.Background(), c.client, fetch.Request{
		Method: method, URL: fake.APIServerURL + path, Body: body,
		Header: http.Header{"Authorization": {"Bearer " + fake.AdminToken}, "Content-Type": {contentType}},
	})
	return reply.Status
}

func (c *clusterBench) patch(node int, subresource, body string) {
	if c.send(http.MethodPatch, fmt.Sprint("/api/v1/nodes/node-", node, subresource), "application/merge-patch+json", body) != http.StatusOK {
		panic("a change was refused")
	}
}

// grow adds Nodes until there are so many. With 50 images, one has 14 kB.
func (c *clusterBench) grow(nodes, images int) {
	for ; c.nodes < nodes; c.nodes++ {
		n, name := c.nodes, fmt.Sprint("node-", c.nodes)
		zone := "eu-west-1" + string(rune('a'+n%3))
		labels := fake.Labels{"karpenter.sh/capacity-type": "spot", "karpenter.sh/nodepool": "general", "kubernetes.io/hostname": name}
		for i := range 24 {
			labels[fmt.Sprint("example.test/label-", i)] = fmt.Sprint("value-", i)
		}
		var list []string
		for i := range images {
			list = append(list, fmt.Sprintf(`{"names":["registry.example.test/team/application-%d@sha256:%064x",`+
				`"registry.example.test/team/application-%[1]d:1.%[1]d.0"],"sizeBytes":100000000}`, i, n*images+i))
		}
		object := strings.Replace(fake.Node{
			Labels: labels.Placed("eu-west-1", zone, "m7g.large"), ProviderID: fmt.Sprintf("aws:///%s/i-%017x", zone, n),
			Kubelet: "v1.33.1-eks-abc1234", InternalIP: fmt.Sprintf("10.0.%d.%d", n/250, n%250),
		}.JSON(name), `"status":{`, `"status":{"images":[`+strings.Join(list, ",")+"],", 1)
		if c.send(http.MethodPost, "/api/v1/nodes", "application/json", object) != http.StatusCreated {
			panic("a Node was refused")
		}
	}
}

func (c *clusterBench) ours() *process {
	return c.launch("\ncloud_provider_node_info{", exec.Command(c.exporter, append(c.world.Args,
		"--scope=cluster", c.kubeconfig, "--node-name=node-0", "--web.listen-address=127.0.0.1:8080")...))
}

func (c *clusterBench) theirs() *process {
	return c.launch("\nkube_node_labels{", exec.Command(c.peer, c.kubeconfig, "--host=127.0.0.1", "--telemetry-host=127.0.0.1",
		"--resources=nodes", "--metric-allowlist=kube_node_info,kube_node_labels", "--enable-gzip-encoding",
		"--metric-labels-allowlist=nodes=["+keptLabels+"]"))
}

// launch returns once every Node has the series.
func (c *clusterBench) launch(series string, cmd *exec.Cmd) *process {
	cmd.Env = c.world.Environ()
	p := &process{cmd: cmd, url: "http://127.0.0.1:8080/metrics", client: fake.Client()}
	began := time.Now()
	fake.Must(0, cmd.Start())
	p.await(func(body string) bool { return strings.Count(body, series) == c.nodes })
	p.started = time.Since(began)
	return p
}

func (c *clusterBench) compare() {
	const scrapes, updates = 50, 500
	names := []string{
		"start to ready (s)", "CPU to get ready (s)", "CPU for a scrape (ms)", "CPU for a gzip scrape (ms)", "peak memory so far (MiB)",
		"CPU for a status update (ms)", "peak after a relist (MiB)", "peak after 50 scrapers (MiB)",
	}
	var figures [2][]float64
	for side, start := range []func() *process{c.ours, c.theirs} {
		p := start()
		cpuOf := func(times int, do func(i int)) float64 {
			before := p.cpu()
			for i := range times {
				do(i)
			}
			return (p.cpu() - before) / float64(times)
		}
		mark := fmt.Sprintf("pool-%d-%d", c.nodes, side)
		figures[side] = []float64{
			p.started.Seconds(), p.cpu() / 1e3,
			cpuOf(scrapes, func(int) { p.scrapeAtOnce(1, "identity") }), cpuOf(scrapes, func(int) { p.scrapeAtOnce(1, "gzip") }),
			p.memory("VmHWM"),
			cpuOf(updates, func(i int) {
				c.patch(i, "/status", `{"status":{"conditions":[{"type":"Ready","status":"True","message":"`+mark+`"}]}}`)
			}),
		}

		// A new API server cannot continue the old watch.
		_, _ = c.server.Process.Kill(), c.server.Wait()
		c.startServer()
		c.patch(0, "", `{"metadata":{"labels":{"karpenter.sh/nodepool":"`+mark+`"}}}`)
		p.await(func(body string) bool { return strings.Contains(body, mark) })
		figures[side] = append(figures[side], p.memory("VmHWM"))
		p.scrapeAtOnce(50, "gzip")
		p.scrapeAtOnce(50, "identity")
		figures[side] = append(figures[side], p.memory("VmHWM"))
		p.stop()
	}
	fmt.Printf("\n%-30s %9s %19s\n", fmt.Sprint(c.nodes, " Nodes"), "exporter", "kube-state-metrics")
	for i, name := range names {
		fmt.Printf("%-30s %9.2f %19.2f\n", name, figures[0][i], figures[1][i])
	}
}

// read returns a whole scrape, of any size, or "" if it fails.
func (p *process) read(encoding string) string {
	request := fake.Must(http.NewRequestWithContext(context.Background(), http.MethodGet, p.url, nil))
	request.Header.Set("Accept-Encoding", encoding)
	response, err := p.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	return string(fake.Must(io.ReadAll(response.Body)))
}

func (p *process) await(done func(body string) bool) {
	for began := time.Now(); !done(p.read("identity")); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			p.stop()
			panic(p.cmd.Path + " does not follow the Nodes")
		}
	}
}

func (p *process) scrapeAtOnce(clients int, encoding string) {
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			if p.read(encoding) == "" {
				panic("a scrape failed")
			}
		})
	}
	all.Wait()
}
