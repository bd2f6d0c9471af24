package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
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

// Run carries out a command line, without the program's name, and returns the exit status.
func Run(ctx context.Context, args []string, p Process) int {
	refuse := func(err error) int {
		fmt.Fprintf(p.Stderr, "%s: %s\n", Name, strings.Join(strings.Fields(err.Error()), " "))
		return exitUsage
	}
	flags, err := ParseFlags(args, p.Host, p.Stdout)
	if errors.Is(err, ErrAnswered) {
		return exitOK
	} else if err != nil {
		return refuse(err)
	}
	if err := CheckWebConfig(*flags.Web.WebConfigFile); err != nil {
		return refuse(err)
	}
	logger := p.logger(flags.Log)
	e, err := New(flags, logger)
	if err != nil {
		return refuse(err)
	}
	defer e.Close()

	switch flags.Command {
	case CommandCheckConfig:
		fmt.Fprintln(p.Stdout, "The configuration is valid.")
		_ = e.Report().WriteSettings(p.Stdout) // the exit status is the result
		return exitOK
	case CommandCheck:
		if len(e.targets(e.Config())) == 0 {
			return refuse(errors.New("there is no URL to check: give --connectivity.url, or connectivity_urls in --config.file"))
		}
		return checkURLs(ctx, e, p.Stdout)
	case CommandDetect:
		return detect(ctx, e, flags.Output, p.Stdout, logger)
	default:
		return serve(ctx, e, flags, p.Hangups, logger)
	}
}

func checkURLs(ctx context.Context, e *Exporter, stdout io.Writer) int {
	report := e.Check(ctx)
	if report.WriteSettings(stdout) != nil || ctx.Err() != nil || slices.ContainsFunc(report.Connectivity, func(c explain.Check) bool { return !c.Success }) {
		return exitFailed
	}
	return exitOK
}

func detect(ctx context.Context, e *Exporter, output Output, stdout io.Writer, logger *slog.Logger) int {
	e.Start()
	e.Finish(ctx)
	report, err := e.Report(), ctx.Err()
	failed := !report.Success || output.Field != "" && report.Value(output.Field) == ""
	if err == nil {
		err = output.Write(report, failed, stdout)
	}
	if err != nil {
		logger.Error("No result was written", "err", err)
	}
	if err != nil || failed {
		return exitFailed
	}
	return exitOK
}

func serve(ctx context.Context, e *Exporter, flags *Flags, hangups <-chan os.Signal, logger *slog.Logger) int {
	logger.Info("Starting "+Name, "version", version.Info(), "build_context", version.BuildContext())
	e.Start()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go e.Watch(ctx, hangups)
	context.AfterFunc(ctx, e.Close) // releases scrapes that wait for a first result, so that they can drain

	server := NewServer(Handler(e, flags.Routes, logger), flags.Settings.DetectionTimeout, logger)
	if err := Serve(ctx, server, flags.Web, logger); err != nil {
		logger.Error("Cannot serve", "err", err)
		return exitFailed
	}
	return exitOK
}
