// Command bench measures the exporter beside node_exporter or kube-state-metrics, on Linux.
//
//	bench EXPORTER NODE_EXPORTER [PART]...
//	bench EXPORTER KUBE_STATE_METRICS cluster
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	rounds          = 21
	scrapesPerRound = 500
	soakScrapes     = 100_000
)

type bench struct {
	exporter, peer string
	world          *fake.World
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: bench EXPORTER NODE_EXPORTER [compare|soak|hang|idle|worst]...")
	}
	dir := fake.Must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(dir)
	b := bench{install(os.Args[1], dir), install(os.Args[2], dir), fake.Start(fake.Platforms()["eks"], dir)}
	defer b.world.Close()

	fmt.Printf("A simulated EKS node on %d cores. The binary has %.1f MB.\n", runtime.NumCPU(), float64(fake.Must(os.Stat(b.exporter)).Size())/1e6)
	if slices.Contains(os.Args[3:], "cluster") {
		b.cluster()
	}
	for _, part := range []struct {
		name string
		run  func()
	}{{"compare", b.compare}, {"soak", b.soak}, {"hang", b.hang}, {"idle", b.idle}, {"worst", b.worst}} {
		if chosen := os.Args[3:]; len(chosen) == 0 || slices.Contains(chosen, part.name) {
			part.run()
		}
	}
}

// install copies a program into dir. How much of a binary counts as resident
// depends on how it came into the page cache, so both come in the same way.
func install(program, dir string) string {
	path := filepath.Join(dir, filepath.Base(program))
	fake.Must(exec.Command("cp", program, path).Output())
	return path
}

func (b bench) ours(args ...string) *process {
	return launch("cloud_provider_detection_success 1", b.world.Environ(), b.exporter, append(args, b.world.Args...)...)
}

func (b bench) theirs() *process {
	return launch("node_dmi_info", b.world.Environ(), b.peer, "--path.sysfs="+b.world.Path("sys"),
		"--collector.disable-defaults", "--collector.dmi", "--collector.textfile", "--collector.textfile.directory="+b.world.Dir)
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func (b bench) compare() {
	names := [...]string{"CPU for each scrape (ms)", "resident memory (MiB)", "private memory (MiB)", "start to first scrape (ms)"}
	var samples [2][len(names)][]float64
	for range rounds {
		for side, start := range []func() *process{func() *process { return b.ours() }, b.theirs} {
			p := start()
			before := p.cpu()
			p.scrapes(scrapesPerRound, 0)
			for i, value := range []float64{(p.cpu() - before) / scrapesPerRound, p.memory("VmRSS"), p.memory("RssAnon"), p.started.Seconds() * 1e3} {
				samples[side][i] = append(samples[side][i], value)
			}
			p.stop()
		}
	}
	fmt.Printf("\nMedians of %d alternating rounds of %d scrapes:\n%-28s %9s %14s %6s\n", rounds, scrapesPerRound, "", "exporter", "node_exporter", "ratio")
	for i, name := range names {
		ours, theirs := quantile(samples[0][i], 0.5), quantile(samples[1][i], 0.5)
		fmt.Printf("%-28s %9.2f %14.2f %6.2f\n", name, ours, theirs, ours/theirs)
	}
}

func (b bench) soak() {
	p := b.ours("--cache.ttl=1s")
	defer p.stop()
	fmt.Printf("\nWith a refresh every second:\n%8s %13s %11s\n", "scrapes", "private (MiB)", "goroutines")
	for done := soakScrapes / 5; done <= soakScrapes; done += soakScrapes / 5 {
		p.scrapes(soakScrapes/5, 0)
		fmt.Printf("%8d %13.2f %11.0f\n", done, p.memory("RssAnon"), number(fake.Must(p.scrape()), "go_goroutines "))
	}
	fmt.Printf("Peak resident memory: %.1f MiB\n", p.memory("VmHWM"))
}

func (b bench) hang() {
	p := b.ours("--cache.ttl=1s")
	defer p.stop()
	fmt.Printf("\nScrape latency (ms):\n%-24s %7s %7s %7s\n", "", "median", "p99", "max")
	for _, state := range []struct {
		name    string
		handler http.Handler
	}{{"healthy", nil}, {"every upstream hanging", fake.Hang()}} {
		b.world.Break(fake.MetadataService, state.handler)
		b.world.Break(fake.KubernetesService, state.handler)
		times := p.scrapes(2000, 5*time.Millisecond)
		fmt.Printf("%-24s %7.2f %7.2f %7.2f\n", state.name, quantile(times, 0.5), quantile(times, 0.99), quantile(times, 1))
	}
	if !strings.Contains(fake.Must(p.scrape()), `reason="timeout"`) {
		panic("no upstream hung")
	}
}

// idle compares exporters that nobody scrapes, with notices off and on. AWS's
// poll is the dearest: four requests.
func (b bench) idle() {
	const period = 2 * time.Minute
	b.world.Break(fake.KubernetesService, nil)
	b.world.Break(fake.MetadataService, b.world.Announcing(fake.NoticePaths()["aws"].Quiet).Metadata)
	sides := []*process{b.ours(), b.ours("--notices")}
	time.Sleep(time.Second)
	before := []float64{sides[0].cpu(), sides[1].cpu()}
	var peak [2]float64
	for range period / time.Second {
		time.Sleep(time.Second)
		for i, p := range sides {
			peak[i] = max(peak[i], p.memory("RssAnon"))
		}
	}
	fmt.Printf("\nIdle for %s:\n%-12s %14s %14s\n", period, "", "% of a core", "peak private")
	for i, p := range sides {
		fmt.Printf("%-12s %14.3f %14.2f\n", []string{"notices off", "notices on"}[i], (p.cpu()-before[i])/period.Seconds()/10, peak[i])
		if i == 1 && !strings.Contains(fake.Must(p.scrape()), "notice_poll_success 1") {
			panic("the polls failed")
		}
		p.stop()
	}
}
