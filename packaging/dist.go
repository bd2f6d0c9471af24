package main

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"time"
)

// dist makes an archive for each platform, and the chart.
func (r *release) dist() error {
	for _, p := range r.platforms {
		dir := fmt.Sprintf("%s-%s.%s", program, r.version, p)
		var c contents
		c.add(path.Join(dir, filepath.Base(r.binary(p))), 0o755, r.binary(p))
		files := []string{
			"LICENSE", "NOTICE", "CHANGELOG.md", "examples/config.yml", "examples/proxy/proxy.env",
			"examples/chart/files/rules.yml", "examples/chart/files/dashboard.json",
		}
		if p.os == "linux" {
			files = append(files, "examples/systemd/"+program+".service", linuxFiles+hostProxy+".1")
			c.add(path.Join(dir, hostProxy), 0o755, r.hostProxy(p))
		}
		if p.os == "windows" {
			// The script runs host-proxy in the VM of AKS Edge Essentials.
			files = append(files, "packaging/windows/Set-AksEdgeProxy.ps1")
			if err := r.compile(aksEdgeVM(), "./cmd/"+hostProxy); err != nil {
				return err
			}
			c.add(path.Join(dir, hostProxy+"-"+aksEdgeVM().String()), 0o755, r.hostProxy(aksEdgeVM()))
		}
		c.add(path.Join(dir, licensesName), 0o644, r.licenses())
		for _, file := range files {
			c.add(path.Join(dir, path.Base(file)), 0o644, file)
		}
		c.add(path.Join(dir, "arc-connectivity.yml"), 0o644, "examples/arc/connectivity.yml")
		if err := r.pack(dir+".tar.gz", c.tarGzip); err != nil {
			return err
		}
		if p.os == "windows" {
			if err := r.pack(dir+".zip", c.zip); err != nil {
				return err
			}
		}
	}
	return r.chart()
}

func aksEdgeVM() platform {
	return platform{"linux", "amd64"}
}

// chart gives the chart the release's version, so that it names the release's image.
func (r *release) chart() error {
	var c contents
	c.addTree(packageName, "examples/chart")
	for i, e := range c.entries {
		if e.name == packageName+"/Chart.yaml" {
			c.entries[i].data = regexp.MustCompile(`(?m)^(version|appVersion): .*`).
				ReplaceAll(e.data, []byte("${1}: "+r.version))
		}
	}
	return r.pack(fmt.Sprintf("%s-%s.tgz", packageName, r.version), c.tarGzip)
}

func (r *release) pack(name string, format func(time.Time) ([]byte, error)) error {
	data, err := format(r.date)
	if err != nil {
		return err
	}
	return r.write(name, data)
}
