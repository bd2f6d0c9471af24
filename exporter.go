// Some proxies that inspect TLS sign with a negative serial number.
//go:debug x509negativeserial=1

// Command cloud_provider_exporter tells Prometheus where a node runs, and how it knows.
//
// app.Run binds the flags to auto.Settings, gives the detector from auto.New to
// collector.New, and then serves or prints.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

//go:embed VERSION
var release string

func main() {
	// A plain go build or go install sets no version.
	version.Version = cmp.Or(version.Version, strings.TrimSpace(release))

	limitRuntime()

	host := provider.Host{Getenv: os.Getenv, Hostname: os.Hostname}
	if code, ran := app.RunAsService(host); ran {
		os.Exit(code)
	}

	// Otherwise the process is killed when the reader of its log goes away.
	signal.Ignore(syscall.SIGPIPE)
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	process := app.Process{Host: host, Stdout: os.Stdout, Stderr: os.Stderr, Hangups: hangups}
	if runtime.GOOS == "linux" {
		process.ConfigDir = config.DefaultDir
	}
	code := app.Run(ctx, os.Args[1:], process)
	stop()
	os.Exit(code)
}

// limitRuntime makes a process that runs on every node use one core and little
// memory, unless the user has set GOMAXPROCS or GOMEMLIMIT.
func limitRuntime() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// With the binary's own pages, this keeps a burst of garbage under 64 MiB resident.
		debug.SetMemoryLimit(32 << 20)
	}
}
