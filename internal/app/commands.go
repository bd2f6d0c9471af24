package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"runtime/debug"
	"strings"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/connectivity"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/flags"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

const (
	exitOK = iota
	exitFailed
	exitUsage
)

// Process is what the program gets from the operating system.
type Process struct {
	provider.Host
	Stdout, Stderr io.Writer
	Hangups        <-chan os.Signal
	// ConfigDir, if not empty, has the default config.yml and proxy.env.
	ConfigDir string
	// logHandler, if not nil, replaces the log on stderr.
	logHandler func(promslog.Config) slog.Handler
}

func (p Process) logger(config promslog.Config) *slog.Logger {
	if p.logHandler != nil {
		return slog.New(p.logHandler(config))
	}
	config.Writer = p.Stderr
	return promslog.New(&config)
}

// usageError is a wrong flag or file.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// errReported is a failure that the output or the log already shows.
var errReported = errors.New("failed")

var errNoURL = errors.New("there is no URL to check: give --connectivity.url, " +
	"or connectivity_urls in the config file (connectivityURLs in the chart)")

// Run carries out a command line, without the program's name, and returns the exit status.
func Run(ctx context.Context, args []string, p Process) int {
	err := run(ctx, args, p)
	if err == nil || errors.Is(err, flags.ErrAnswered) {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintf(p.Stderr, "%s: %s\n", Name, strings.Join(strings.Fields(err.Error()), " "))
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		return exitUsage
	}
	return exitFailed
}

func run(ctx context.Context, args []string, p Process) error {
	flags, err := ParseFlags(args, p.Host, p.Stdout)
	if err != nil {
		return usageError{err}
	}
	flags.useDefaultFiles(p.ConfigDir)
	if flags.WholeCluster && p.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(math.MaxInt64) // the limit for one machine would have garbage collected all the time
	}
	if err := CheckWebConfig(*flags.Web.WebConfigFile); err != nil {
		return usageError{err}
	}
	logger := p.logger(flags.Log)
	e, err := New(flags, logger)
	if err != nil {
		return usageError{err}
	}
	defer e.Close()
	switch flags.Command {
	case CommandCheckConfig:
		fmt.Fprintf(p.Stdout, "The configuration is valid.\nconfig    %s\n",
			cmp.Or(flags.Settings.ConfigFile, "no file"))
		return e.network(nil).WriteCheck(p.Stdout, "text")
	case CommandCheck:
		return check(ctx, e, p.Stdout)
	case CommandDetect:
		return detect(ctx, e, p.Stdout)
	default:
		return serve(ctx, e, p.Hangups)
	}
}

func check(ctx context.Context, e *Exporter, stdout io.Writer) error {
	state := e.Current()
	targets := e.targets(state)
	if len(targets) == 0 {
		return usageError{errNoURL}
	}
	network := e.network(connectivity.CheckAll(ctx, state.Route, targets, e.flags.Settings.DetectionTimeout))
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := network.WriteCheck(stdout, e.flags.Output.Format); err != nil || network.FailedChecks() == 0 {
		return err
	}
	return errReported
}

func detect(ctx context.Context, e *Exporter, stdout io.Writer) error {
	e.Start()
	e.Finish(ctx)
	output, report, err := e.flags.Output, e.Report(), ctx.Err()
	fieldIsEmpty := output.Field != "" && report.Value(output.Field) == ""
	failed := !report.Success || report.Incomplete || fieldIsEmpty
	if report.Nodes != nil {
		report, failed = report.WithEachNode(), !report.Nodes.Success
	}
	if err == nil {
		err = output.Write(report, failed, stdout)
	}
	if err != nil {
		e.logger.Error("No result was written", "err", err)
	}
	if err != nil || failed {
		return errReported
	}
	return nil
}

func serve(ctx context.Context, e *Exporter, hangups <-chan os.Signal) error {
	flags, logger := e.flags, e.logger
	logger.Info("Starting "+Name, "version", version.Info(), "build_context", version.BuildContext())
	e.Start()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go e.Watch(ctx, hangups)
	context.AfterFunc(ctx, e.Close) // releases scrapes that wait for a first result, so that they can drain

	server := NewServer(Handler(e, flags.Routes, logger), flags.Settings.DetectionTimeout, logger)
	if err := Serve(ctx, server, flags.Web, logger); err != nil {
		logger.Error("Cannot serve", "err", err)
		return errReported
	}
	return nil
}
