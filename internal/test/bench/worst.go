package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// worstCase is a crowd of clients or a reply that could take much memory.
type worstCase struct {
	name    string
	machine fake.Machine
	// prepare returns more flags. It may be nil.
	prepare func(w *fake.World) []string
	// crowd connections each send request, and stay open.
	crowd   int
	request string
	tls     bool
}

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func worstCases() []worstCase {
	p := fake.Platforms()
	kubeadm := func(rest string) fake.Machine {
		return p["generic"].Joined(fake.Node{}, fake.ConfigMap("kube-system", "kubeadm-config", fake.Files{"ClusterConfiguration": "clusterName: big\n" + rest}))
	}
	labelled := func(n int) fake.Machine {
		labels := fake.Labels{}
		for i := range n {
			labels[fmt.Sprint("label-", i)] = "value"
		}
		return p["generic"].Joined(fake.Node{Labels: labels}, nil)
	}
	ec2 := func(reply string) func(*fake.World) []string {
		return func(w *fake.World) []string {
			w.Break(fake.EC2Host, fake.Reply(http.StatusOK, "<DescribeInstancesResponse>"+reply))
			return nil
		}
	}
	return []worstCase{
		{name: "3,500 idle connections", machine: p["eks"], crowd: 3500},
		{name: "400 requests with unfinished headers", machine: p["eks"], crowd: 400, request: "GET /metrics HTTP/1.1\r\n" + repeat(2200, "%x:\r\n")},
		{name: "300 requests whose body never comes", machine: p["eks"], crowd: 300, request: "GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n"},
		{name: "1,500 TLS connections, no password", machine: p["eks"], crowd: 1500, request: "GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n", tls: true},
		{
			name: "100 URLs, 300 clients that do not read", machine: p["eks"],
			prepare: func(w *fake.World) []string {
				urls := repeat(100, "- https://127.0.0.1:1/%0230d\n")
				return []string{"--config.file=" + w.Write("config.yml", "connectivity_urls:\n"+urls)}
			},
			crowd: 300, request: strings.Repeat("GET /explain?format=json HTTP/1.1\r\nHost: a\r\n\r\n", 100),
		},
		{name: "kubeadm-config, 2,000 duplicate keys", machine: kubeadm(strings.Repeat("k: v\n", 2000))},
		{name: "kubeadm-config of 3.5 MB", machine: kubeadm(strings.Repeat("- 10.0.0.1\n", 290_000))},
		{name: "kubeadm-config of 7 MB", machine: kubeadm(strings.Repeat("- 10.0.0.1\n", 600_000))},
		{name: "EC2 reply nested 1,300,000 deep", machine: p["eks-api"], prepare: ec2(strings.Repeat("<a>", 1_300_000))},
		{name: "EC2 reply with 15,900 instances", machine: p["eks-api"], prepare: ec2("<reservationSet><item><instancesSet>" + strings.Repeat("<item/>", 15_900))},
		{name: "Node with 99,000 labels", machine: labelled(99_000)},
		{name: "Node with 190,000 labels", machine: labelled(190_000)},
		{name: "1 MiB from every metadata service", machine: fake.Machine{Metadata: fake.Reply(http.StatusOK, strings.Repeat("a", 1<<20))}},
	}
}

// worst prints the peak resident memory of each case.
func (b bench) worst() {
	fmt.Printf("\n%-40s %10s %12s\n", "Worst cases:", "peak (MiB)", "scrape (ms)")
	for i, c := range worstCases() {
		w := fake.Start(c.machine, b.world.Path(fmt.Sprint("worst", i)))
		args := append(w.Args, w.Trust(), "--cache.ttl=1s")
		if c.prepare != nil {
			args = append(args, c.prepare(w)...)
		}
		if c.tls {
			certificate := w.CA.Issue("")
			w.Write("cert.pem", fake.CertificatePEM(certificate.Leaf))
			w.Write("key.pem", fake.KeyPEM(certificate.PrivateKey))
			args = append(args, "--web.config.file="+w.Write("web.yml", "tls_server_config: {cert_file: cert.pem, key_file: key.pem}\n"+
				"basic_auth_users: {bench: '"+string(fake.Must(bcrypt.GenerateFromPassword([]byte("bench"), bcrypt.MinCost)))+"'}"))
		}
		p := launch("cloud_provider_info{", w.Environ(), b.exporter, args...)
		crowd := c.gather(p.address)
		slowest := slices.Max(p.scrapes(30, 100*time.Millisecond))
		fmt.Printf("%-40s %10.0f %12.0f\n", c.name, p.memory("VmHWM"), slowest)
		for _, conn := range crowd {
			conn.Close()
		}
		p.stop()
		w.Close()
	}
}

func (c worstCase) gather(address string) (crowd []net.Conn) {
	for range c.crowd {
		conn := fake.Must(fake.DialLoopback(context.Background(), "tcp", address))
		if c.tls {
			conn = tls.Client(conn, &tls.Config{InsecureSkipVerify: true})
		}
		_, _ = io.WriteString(conn, c.request) // the exporter may have closed it already
		crowd = append(crowd, conn)
	}
	return crowd
}
