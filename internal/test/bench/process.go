package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// process is an exporter under measurement. Any error ends the benchmark.
type process struct {
	cmd          *exec.Cmd
	address, url string
	client       *http.Client
	// started is the time from exec to the first complete scrape.
	started time.Duration
}

// launch starts a program and scrapes it until the answer holds complete.
func launch(complete string, env []string, program string, args ...string) *process {
	listener := fake.Must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	_ = listener.Close()
	p := &process{
		cmd: exec.Command(program, append(args, "--web.listen-address="+address)...), address: address, url: "http://" + address + "/metrics",
		// It keeps its connection, as Prometheus does. It does not ask for gzip, which only node_exporter would use.
		client: &http.Client{Transport: &http.Transport{DialContext: fake.DialLoopback, DisableCompression: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}},
	}
	if strings.Contains(strings.Join(args, " "), "--web.config.file") {
		p.url = "https://bench:bench@" + address + "/metrics"
	}
	p.cmd.Env = env
	began := time.Now()
	fake.Must(0, p.cmd.Start())
	for {
		if body, _ := p.scrape(); strings.Contains(body, complete) {
			p.started = time.Since(began)
			return p
		}
		if time.Since(began) > time.Minute {
			p.stop()
			panic(program + " gives no complete scrape")
		}
		time.Sleep(200 * time.Microsecond)
	}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *process) scrape() (string, error) {
	reply, err := fetch.Send(context.Background(), p.client, fetch.Request{URL: p.url})
	return string(reply.Body), err
}

// scrapes returns how long each of n scrapes took, in milliseconds.
func (p *process) scrapes(n int, pause time.Duration) []float64 {
	times := make([]float64, n)
	for i := range times {
		began := time.Now()
		fake.Must(p.scrape())
		times[i] = time.Since(began).Seconds() * 1e3
		time.Sleep(pause)
	}
	return times
}

// cpu returns the milliseconds that the process's threads have run for.
func (p *process) cpu() (total float64) {
	for _, path := range fake.Must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid))) {
		total += number(string(fake.Must(os.ReadFile(path))), "") / 1e6
	}
	return total
}

// memory returns a line of the process's status, in MiB.
func (p *process) memory(name string) float64 {
	return number(string(fake.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)))), name+":") / 1024
}

// number returns the number that follows prefix at the start of a line.
func number(text, prefix string) float64 {
	_, rest, found := strings.Cut("\n"+text, "\n"+prefix)
	if !found {
		panic("there is no " + prefix)
	}
	return fake.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}
