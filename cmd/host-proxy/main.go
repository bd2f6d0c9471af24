// A CA file may hold a certificate with a negative serial number. The check judges that as each service would.
//go:debug x509negativeserial=1

// Command host-proxy shows and changes the proxy of a machine's Kubernetes and container services.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/hostproxy"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/flags"
)

func main() {
	// A session that drops must not end a change half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], host.This, os.Stdout, os.Stderr)
	stop()
	os.Exit(int(status))
}

// run carries out a command line, without the program's name.
func run(
	ctx context.Context, args []string, thisHost func() (host.Host, error), stdout, stderr io.Writer,
) hostproxy.ExitStatus {
	a, err := parseArguments(args, stdout)
	if errors.Is(err, flags.ErrAnswered) {
		return hostproxy.AsAsked
	}
	var h host.Host
	if err == nil {
		h, err = thisHost()
	}
	a.options.Progress = stdout
	if a.output == "json" {
		a.options.Progress = stderr
	}

	var report hostproxy.Report
	switch {
	case err != nil:
	case a.command == "set":
		report, err = set(ctx, h, a)
	case a.command == "undo":
		report = hostproxy.Undo(ctx, h, a.options)
	default:
		if report.ExitStatus, err = show(ctx, h, a, stdout); err == nil {
			return report.ExitStatus
		}
	}
	if err != nil {
		report.ExitStatus, report.Failures = hostproxy.Untouched, []string{strings.Join(strings.Fields(err.Error()), " ")}
	}
	report.WriteEnd(a.options.Progress, stderr)
	if a.output == "json" && a.command != "show" {
		_ = json.NewEncoder(stdout).Encode(report) // the exit status is about the machine
	}
	return report.ExitStatus
}

func show(ctx context.Context, h host.Host, a arguments, stdout io.Writer) (hostproxy.ExitStatus, error) {
	status, err := hostproxy.Show(ctx, h)
	var text bytes.Buffer
	if err == nil {
		err = status.Write(&text, a.output)
	}
	if err == nil {
		err = config.WriteOutput(a.outputFile, text.Bytes(), stdout)
	}
	if !status.Agree || status.Unfinished {
		return hostproxy.AsItWas, err
	}
	return hostproxy.AsAsked, err
}
