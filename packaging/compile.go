package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// platform has Go's names for a system and a processor. 32-bit ARM is always version 7.
type platform struct{ os, arch string }

func parsePlatforms(list string) (platforms []platform, err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		system, arch, _ := strings.Cut(name, "/")
		if arch == "armv7" || arch == "arm/v7" {
			arch = "arm"
		}
		if system == "" || arch == "" || strings.Contains(arch, "/") {
			return nil, fmt.Errorf("PLATFORMS: %q is not like linux/amd64 or linux/armv7", name)
		}
		if p := (platform{system, arch}); !slices.Contains(platforms, p) {
			platforms = append(platforms, p)
		}
	}
	if len(platforms) == 0 {
		return nil, errors.New("PLATFORMS is empty")
	}
	return platforms, nil
}

// String returns the name that Prometheus's archives use.
func (p platform) String() string {
	if p.arch == "arm" {
		return p.os + "-armv7"
	}
	return p.os + "-" + p.arch
}

func (p platform) environ() []string {
	return append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch, "GOARM=7")
}

func (r *release) linuxPlatforms() []platform {
	return slices.DeleteFunc(slices.Clone(r.platforms), func(p platform) bool { return p.os != "linux" })
}

// binary returns where compile puts the exporter.
func (r *release) binary(p platform) string {
	if p.os == "windows" {
		return filepath.Join(r.scratch, p.String(), program+".exe")
	}
	return filepath.Join(r.scratch, p.String(), program)
}

// hostProxy returns where compile puts that program, which is only for Linux.
func (r *release) hostProxy(p platform) string {
	return filepath.Join(r.scratch, p.String(), hostProxy)
}

// commands returns the Go packages of a platform's programs.
func (p platform) commands() []string {
	if p.os == "linux" {
		return []string{".", "./cmd/" + hostProxy}
	}
	return []string{"."}
}

func (r *release) compile(p platform, commands ...string) error {
	// The same variables that the Makefile and .promu.yml set.
	ldflags := fmt.Sprintf("-s -w %[1]s.Version=%s %[1]s.Revision=%[3]s %[1]s.Branch=%[4]s %[1]s.BuildDate=%[5]s",
		"-X github.com/prometheus/common/version", r.version, r.revision, r.branch, r.date.Format("20060102-15:04:05"))
	dir := filepath.Dir(r.binary(p)) + string(filepath.Separator)
	args := append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", dir}, commands...)
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = p.environ(), os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("building for %s: %w", p, err)
	}
	return nil
}
