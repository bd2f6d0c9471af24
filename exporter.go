// Some proxies that inspect TLS sign with a negative serial number.
//go:debug x509negativeserial=1

// Command cloud_provider_exporter tells Prometheus where a node runs, and how it knows.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/logqueue"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

const (
	exitOK = iota
	exitFailed
	exitUsage
)

//go:embed VERSION
var release string

// process is what the program gets from the operating system.
type process struct {
	fetch.Host
	stdout, stderr io.Writer
	hangups        <-chan os.Signal
	// logHandler, if not nil, replaces the log on stderr.
	logHandler func(promslog.Config) slog.Handler
}

func (p process) logger(config promslog.Config) *slog.Logger {
	if p.logHandler != nil {
		return slog.New(p.logHandler(config))
	}
	config.Writer = p.stderr
	return promslog.New(&config)
}

func main() {
	// A plain go build or go install sets no version.
	version.Version = cmp.Or(version.Version, strings.TrimSpace(release))

	tuneRuntime()

	host := fetch.SystemHost()
	if code, ran := runAsService(host); ran {
		os.Exit(code)
	}

	// Otherwise the process is killed when the reader of its log goes away.
	signal.Ignore(syscall.SIGPIPE)
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], process{Host: host, stdout: os.Stdout, stderr: os.Stderr, hangups: hangups})
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, p process) int {
	refuse := func(err error) int {
		fmt.Fprintf(p.stderr, "%s: %s\n", app.Name, strings.Join(strings.Fields(err.Error()), " "))
		return exitUsage
	}
	flags, err := app.ParseFlags(args, p.stdout)
	if errors.Is(err, app.ErrAnswered) {
		return exitOK
	} else if err != nil {
		return refuse(err)
	}
	if err := app.CheckWebConfig(*flags.Web.WebConfigFile); err != nil {
		return refuse(err)
	}
	logger := logqueue.Wrap(p.logger(flags.Log))
	defer flush(logger)
	detector, err := auto.NewDetector(flags.DetectorOptions(p.Host)...)
	if err != nil {
		return refuse(err)
	}
	e := app.New(detector, flags.Exporter, logger) // Start passes the detector to collector.New
	defer e.Close()

	switch flags.Command {
	case app.CommandCheckConfig:
		fmt.Fprintln(p.stdout, "The configuration is valid.")
		_ = e.Report().WriteSettings(p.stdout) // the exit status is the result
		return exitOK
	case app.CommandCheck:
		if len(flags.Exporter.Targets)+len(e.Current().Settings.Targets) == 0 {
			return refuse(errors.New("there is no URL to check: give --connectivity.url, or connectivity_urls in --config.file"))
		}
		return check(ctx, e, p.stdout)
	case app.CommandDetect:
		return detect(ctx, e, flags.Output, p.stdout, logger)
	default:
		return serve(ctx, e, flags, p.hangups, logger)
	}
}

// flush gives a slow log a moment before the process exits.
func flush(logger *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	logqueue.Flush(ctx, logger)
}

func check(ctx context.Context, e *app.Exporter, stdout io.Writer) int {
	report := e.Check(ctx)
	if report.WriteSettings(stdout) != nil || ctx.Err() != nil || slices.ContainsFunc(report.Connectivity, func(c explain.Check) bool { return !c.Success }) {
		return exitFailed
	}
	return exitOK
}

func detect(ctx context.Context, e *app.Exporter, output app.Output, stdout io.Writer, logger *slog.Logger) int {
	e.Start()
	e.Finish(ctx)
	report, err := e.Report(), ctx.Err()
	if err == nil {
		err = output.Write(report, stdout)
	}
	if err != nil {
		logger.Error("No result was written", "err", err)
	}
	if err != nil || !report.Success || output.Field != "" && report.Value(output.Field) == "" {
		return exitFailed
	}
	return exitOK
}

func serve(ctx context.Context, e *app.Exporter, flags *app.Flags, hangups <-chan os.Signal, logger *slog.Logger) int {
	logger.Info("Starting "+app.Name, "version", version.Info(), "build_context", version.BuildContext())
	e.Start()

	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		e.Watch(ctx, hangups)
		e.Close() // releases scrapes that wait for a first result, so that they can drain
	})

	watching.Go(func() { app.WatchWebConfig(ctx, *flags.Web.WebConfigFile, logger) })
	if flags.Notices() {
		watching.Go(func() { returnMemory(ctx) })
	}

	server := app.NewServer(app.Handler(e, flags.Routes, logger), flags.Exporter.Timeout, logger)
	if err := app.Serve(ctx, server, flags.Web, logger); err != nil {
		logger.Error("Cannot serve", "err", err)
		return exitFailed
	}
	return exitOK
}
