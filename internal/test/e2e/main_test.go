//go:build e2e

// Package e2e runs the built exporter against real programs. A missing program
// fails its test: .ci/install-tools gets them all.
//
// The tests run in a network namespace that has only loopback, where fixed
// ports are free and no real metadata service can be reached. Those that use a
// script of the directory real need root on amd64.
package e2e

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	// builtVariable holds the directory of the built programs inside the namespace.
	builtVariable = "CLOUD_PROVIDER_EXPORTER_E2E"
	exporterURL   = "http://127.0.0.1:19637"
)

func TestMain(m *testing.M) {
	if os.Getenv(builtVariable) != "" {
		fake.Isolate()
		os.Exit(m.Run())
	}
	if err := buildAndSeal(); err != nil {
		log.Fatal(err)
	}
}

// buildAndSeal builds while there is still a network, and runs the tests without one.
func buildAndSeal() error {
	dir, err := os.MkdirTemp("", "e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	namespace := "-rn"
	if os.Getuid() == 0 {
		namespace = "-n"
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"make", "release", "TARBALLS=" + dir + "/release"},
		{"sh", "-c", `tar -xzf "$0"/release/*.linux-$1.tar.gz -C "$0" --strip-components=1`, dir, runtime.GOARCH},
		{"make", "packages", "PLATFORMS=linux/amd64", "VERSION=99.0.0", "TARBALLS=" + dir + "/versions/next"},
		{"sh", "-c", `mkdir "$0/last" && git archive "$(cat .ci/last-release)" | tar -x -C "$0/last" &&
			make -C "$0/last" packages PLATFORMS=linux/amd64 TARBALLS="$0/versions/last"`, dir},
		{"go", "build", "-o", dir, "./examples/demo"},
		{"env", "CGO_ENABLED=0", "go", "build", "-o", dir, "internal/test/e2e/real/lib/probe.go"},
		append([]string{"unshare", namespace, "sh", "-c", `ip link set lo up && exec "$@"`, "sh", self}, os.Args[1:]...),
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = "../../..", os.Stdout, os.Stderr, append(os.Environ(), builtVariable+"="+dir)
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
	}
	return nil
}

func built(name string) string {
	return filepath.Join(os.Getenv(builtVariable), name)
}

func version() string {
	return strings.TrimSpace(string(fake.Must(os.ReadFile("VERSION"))))
}

// released returns the one file of the release that matches a pattern.
func released(t *testing.T, pattern string) string {
	t.Helper()
	files := fake.Must(filepath.Glob(built("release/" + pattern)))
	if len(files) != 1 {
		t.Fatalf("%s matches %v", pattern, files)
	}
	return files[0]
}

// run returns what a program prints. It fails the test if the program does.
func run(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

type daemon struct {
	*exec.Cmd
	log fake.Log
}

// start runs a program until the test ends.
func start(t *testing.T, cmd *exec.Cmd) *daemon {
	t.Helper()
	d := &daemon{Cmd: cmd}
	cmd.Stdout, cmd.Stderr = &d.log, &d.log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		kill := time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() })
		defer kill.Stop()
		if err := cmd.Wait(); err != nil && cmd.Path == built("cloud_provider_exporter") {
			t.Errorf("after SIGTERM: %v", err)
		}
		if text := d.log.String(); t.Failed() {
			t.Logf("%s said:\n%s", cmd.Path, text[max(0, len(text)-4000):])
		}
	})
	return d
}

// exporter returns the command that runs the unpacked archive, outside the checkout.
func exporter(w *fake.World, args ...string) *exec.Cmd {
	cmd := exec.Command(built("cloud_provider_exporter"), slices.Concat(args, w.Args)...)
	cmd.Dir, cmd.Env = w.Dir, w.Environ()
	return cmd
}

// get returns the body of any answer, or "" if there is none.
func get(t *testing.T, url string) string {
	reply, _ := fetch.Send(t.Context(), fake.Client(), fetch.Request{URL: url})
	return string(reply.Body)
}

// await returns the body at url once it holds part.
func await(t *testing.T, url, part string) (body string) {
	t.Helper()
	fake.Eventually(t, part+" at "+url, func() bool {
		body = get(t, url)
		return strings.Contains(body, part)
	})
	return body
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
