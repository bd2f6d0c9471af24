// Command packaging makes the files of a release. The Makefile runs it. It is a
// module of its own, so that the exporter does not depend on its libraries.
//
// The same commit, Go version and SOURCE_DATE_EPOCH give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	program   = "cloud_provider_exporter"
	hostProxy = "host-proxy"
	// packageName also names the image and the chart.
	packageName = "cloud-provider-exporter"
	summary     = "Prometheus exporter that says where each node runs"
	homepage    = "https://github.com/cloud-provider-exporter/cloud_provider_exporter"
	license     = "Apache-2.0"
	sumsFile    = "sha256sums.txt"
)

// release is what all the files of one release share. Paths are relative to the top of the repository.
type release struct {
	version, revision, branch string
	date                      time.Time
	platforms                 []platform
	// out receives the files, and scratch is removed at the end.
	out, scratch string
}

func main() {
	log.SetFlags(0)
	var r release
	root := flag.String("root", "..", "The top of the repository.")
	epoch := flag.String("epoch", "", "The date of every file, in seconds since 1970. The default is now.")
	platforms := flag.String("platforms", "", "Platforms such as linux/amd64, separated by spaces.")
	flag.StringVar(&r.version, "version", "", "The version.")
	flag.StringVar(&r.revision, "revision", "", "The commit.")
	flag.StringVar(&r.branch, "branch", "", "The branch.")
	flag.StringVar(&r.out, "out", ".tarballs", "The directory for the files.")
	flag.Parse()

	err := os.Chdir(*root)
	if err == nil {
		r.date, err = parseEpoch(*epoch)
	}
	if err == nil {
		r.platforms, err = parsePlatforms(*platforms)
	}
	if err == nil {
		err = r.make(flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseEpoch(epoch string) (time.Time, error) {
	if epoch == "" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH: %w", err)
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func (r *release) make(targets []string) (err error) {
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", program); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	if err := r.collectLicenses(); err != nil {
		return err
	}
	// The Dockerfile has its own build, and needs only this file.
	if slices.Equal(targets, []string{"licenses"}) {
		text, err := os.ReadFile(r.licenses())
		return errors.Join(err, r.write(licensesName, text))
	}
	for _, p := range r.platforms {
		if err := r.compile(p, p.commands()...); err != nil {
			return err
		}
	}
	for _, target := range targets {
		step, known := map[string]func() error{"dist": r.dist, "packages": r.packages, "image": r.image}[target]
		if !known {
			return fmt.Errorf("unknown target %q: want dist, packages or image", target)
		}
		if err := step(); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return r.writeSums()
}

func (r *release) write(name string, data []byte) error {
	path := filepath.Join(r.out, name)
	fmt.Println(path)
	return os.WriteFile(path, data, 0o644)
}

// writeSums also lists the files that earlier runs left, so that the targets can be made one by one.
func (r *release) writeSums() error {
	dir := os.DirFS(r.out)
	names, err := fs.Glob(dir, "cloud?provider?exporter?[0-9]*")
	if err != nil {
		return err
	}
	var sums strings.Builder
	for _, name := range names {
		if info, err := fs.Stat(dir, name); err == nil && info.IsDir() {
			continue // an unpacked archive
		}
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return r.write(sumsFile, []byte(sums.String()))
}
