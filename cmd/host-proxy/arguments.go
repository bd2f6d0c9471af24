package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/hostproxy"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/flags"
)

const name = "host-proxy"

// arguments is a parsed command line.
type arguments struct {
	command, output, outputFile string
	options                     hostproxy.Options

	// The others are those of set.
	files              config.Loader
	gaveConfigFile     bool
	check, keepNoProxy bool
	targets            []config.Target
	checkTimeout       time.Duration
}

func parseArguments(args []string, stdout io.Writer) (a arguments, err error) {
	if info, known := debug.ReadBuildInfo(); known { // go install sets no version of ours
		version.Version = cmp.Or(version.Version, strings.TrimPrefix(info.Main.Version, "v"))
	}
	cli := kingpin.New(name,
		"Shows and changes the proxy of this machine's Kubernetes and container services. Needs root and systemd.")
	cli.Version(version.Print(name)).HelpFlag.Short('h')

	show := cli.Command("show", "Show each service's proxy. Exits 1 if they disagree, or a change is unfinished.").Default()
	flags.Output(show, &a.output, hostproxy.Formats()...)
	flags.OutputFile(show, &a.outputFile)

	set := cli.Command("set", "Give the services the proxy of --proxy.file, and restart them.")
	flags.LastOf(set.Flag("proxy.file",
		"An environment file, systemd drop-in or aksedge-config.json that sets the proxy. An empty one means none.").
		PlaceHolder("FILE"), &a.files.ProxyFile)
	set.Flag("tls.ca-file", "The CA certificates of a proxy that inspects TLS.").
		PlaceHolder("FILE").StringVar(&a.files.CAFile)
	flags.LastOf(set.Flag("config.file", "A YAML file with connectivity_urls and ca_file. "+
		"The default is "+config.DefaultDir+"/config.yml, if it exists.").
		IsSetByUser(&a.gaveConfigFile).PlaceHolder("FILE"), &a.files.ConfigFile)
	flags.ConnectivityURL(set.Flag, &a.targets)
	flags.Duration(set.Flag("detection.timeout", "The limit on one connectivity check."),
		&a.checkTimeout, fact.DefaultTimeout, 1)
	set.Flag("check", "Try the connectivity URLs before and after the change. --no-check goes on without that.").
		Default("true").BoolVar(&a.check)
	set.Flag("keep-no-proxy", "Keep in NO_PROXY what the services skipped before the first set.").
		Default("true").BoolVar(&a.keepNoProxy)

	undo := cli.Command("undo", "Go back one set.")
	for _, command := range []*kingpin.CmdClause{set, undo} {
		command.Flag("dry-run", "Print the plan, and change nothing.").BoolVar(&a.options.DryRun)
		command.Flag("stop-containers", "Go on although a restart stops containers, as Docker's does without live-restore.").
			BoolVar(&a.options.StopContainers)
		flags.Duration(command.Flag("restart.timeout", "How long one service may take to start."),
			&a.options.RestartTimeout, 2*time.Minute, 1)
		flags.Output(command, &a.output, "text", "json")
	}
	a.command, err = flags.Parse(cli, args, stdout)
	return a, err
}

// set returns an error for a wrong flag or file.
func set(ctx context.Context, h host.Host, a arguments) (hostproxy.Report, error) {
	if a.files.ProxyFile == "" {
		return hostproxy.Report{}, errors.New("set needs --proxy.file; an empty file means no proxy")
	}
	if !a.gaveConfigFile {
		a.files.ConfigFile = config.DefaultConfigFile(h.Path(config.DefaultDir))
	}
	// Only the files count: root's own variables are often those of the old proxy.
	a.files.Getenv = func(string) string { return "" }
	loaded, err := a.files.Load()
	if err != nil {
		return hostproxy.Report{}, err
	}
	site := hostproxy.Site{Proxy: loaded.Proxy, Roots: loaded.Roots, KeepNoProxy: a.keepNoProxy}
	if a.targets == nil {
		a.targets = loaded.Targets
	}
	if a.check && a.targets == nil {
		return hostproxy.Report{}, errors.New("there is no URL to check: give --connectivity.url, " +
			"or connectivity_urls in the config file, or give --no-check")
	} else if a.check {
		site.Check = &hostproxy.Check{Targets: a.targets, Timeout: a.checkTimeout}
	}
	network := explain.Network{Proxy: loaded.Proxy.Label(), ProxyFrom: loaded.ProxyFrom, Warnings: loaded.Warnings}
	return hostproxy.Set(ctx, h, site, network, a.options), nil
}
