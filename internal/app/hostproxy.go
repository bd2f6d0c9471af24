package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/connectivity"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/hostproxy"
)

// hostProxyFlags are those of host-proxy set and undo.
type hostProxyFlags struct {
	dryRun, check, stopContainers bool
	restartTimeout                time.Duration
}

func addHostProxy(cli *kingpin.Application, f *Flags) {
	parent := cli.Command("host-proxy",
		"Show or change the proxy of this machine's Kubernetes and container services. Needs root and systemd.")
	show := parent.Command("show", "Show the proxy of the host's services. Exits 1 if they disagree.").Default()
	addFormat(show, &f.Output, hostproxy.Formats()...)
	addOutputFile(show, &f.Output)

	h := &f.hostProxy
	set := parent.Command("set", "Give the host's services the proxy of --proxy.file, and restart them.")
	set.Flag("check", "Try the connectivity URLs with the new settings first. --no-check goes on without that.").
		Default("true").BoolVar(&h.check)
	undo := parent.Command("undo", "Bring back the state before the last set.")
	for _, command := range []*kingpin.CmdClause{set, undo} {
		command.Flag("dry-run", "Print the plan, and change nothing.").BoolVar(&h.dryRun)
		command.Flag("stop-containers",
			"Go on although Docker runs without live-restore, and will stop its containers.").BoolVar(&h.stopContainers)
		duration(command.Flag("restart.timeout", "How long one service may take to start."),
			&h.restartTimeout, 2*time.Minute, 1)
	}
}

// runHostProxy carries out show, set or undo.
func runHostProxy(ctx context.Context, flags *Flags, p Process) error {
	if p.ThisHost == nil {
		return usageError{errors.New("host-proxy needs Linux with systemd")}
	}
	host, err := p.ThisHost()
	if err != nil {
		return usageError{err}
	}
	if flags.Command == CommandHostProxyShow {
		return showHostProxy(ctx, host, flags.Output, p.Stdout)
	}

	options := flags.hostProxy
	if !options.dryRun {
		unlock, err := host.Lock()
		if err != nil {
			return err
		}
		defer unlock()
	}
	var plan *hostproxy.Plan
	if flags.Command == CommandHostProxySet {
		plan, err = planSet(ctx, host, flags, p.Stdout)
	} else {
		plan, err = host.PlanUndo(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}

	fmt.Fprint(p.Stdout, plan)
	if plan.StopsContainers && !options.stopContainers {
		return errors.New(`nothing was changed, since Docker would stop its containers: give --stop-containers, ` +
			`or set "live-restore": true in daemon.json and run systemctl reload docker`)
	}
	if options.dryRun {
		fmt.Fprint(p.Stdout, host.ByHand(ctx, plan, false), "\nThis was a dry run: nothing was changed.\n")
		return nil
	}
	if err := host.Apply(ctx, plan, options.restartTimeout, p.Stdout); err != nil {
		return err
	}
	fmt.Fprint(p.Stdout, host.ByHand(ctx, plan, true), "\nDone.\n")
	return nil
}

func showHostProxy(ctx context.Context, host hostproxy.Host, output Output, stdout io.Writer) error {
	status, err := host.Show(ctx)
	var text bytes.Buffer
	if err == nil {
		err = status.Write(&text, output.Format)
	}
	if err == nil {
		err = output.writeBytes(text.Bytes(), stdout)
	}
	switch {
	case err != nil:
		return usageError{err} // 1 would mean that the services disagree
	case !status.Agree:
		return errReported
	default:
		return nil
	}
}

// planSet returns the plan if the connectivity checks pass with its settings.
func planSet(ctx context.Context, host hostproxy.Host, flags *Flags, stdout io.Writer) (*hostproxy.Plan, error) {
	if !flags.namesProxyFile {
		return nil, usageError{errors.New("host-proxy set needs --proxy.file; an empty file means no proxy")}
	}
	e, err := New(flags, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, usageError{err}
	}
	defer e.Close()
	state := e.Config()
	targets := e.targets(state)
	if len(targets) == 0 && flags.hostProxy.check {
		return nil, usageError{fmt.Errorf("%w, or give --no-check", errNoURL)}
	}
	plan, err := host.PlanSet(ctx, state.Proxy, state.Roots)
	if err != nil {
		return nil, err
	}

	network := e.network(nil)
	if !flags.hostProxy.check {
		for _, warning := range network.Warnings {
			fmt.Fprintln(stdout, "warning  ", warning)
		}
		return plan, nil
	}
	route := fetch.NewRoute(plan.Proxy, state.Roots, flags.Settings.Host)
	defer route.Close()
	results := connectivity.CheckAll(ctx, route, targets, flags.Settings.DetectionTimeout)
	for i := range results {
		failIfRootIsRemoved(&results[i], plan.RemovedRoots)
	}
	network.Connectivity = explain.NewChecks(results)
	_ = network.WriteCheck(stdout, "text") // the change does not depend on a terminal that has gone
	fmt.Fprintln(stdout)

	switch {
	case network.FailedChecks() > 0 || ctx.Err() != nil:
		return nil, errors.New("the check failed")
	case network.Proxy != "" &&
		!slices.ContainsFunc(results, func(c fact.Check) bool { return c.Via == network.Proxy }):
		return nil, errors.New(
			"no URL went through the proxy; give one that NO_PROXY does not match, or give --no-check")
	default:
		return plan, nil
	}
}

// failIfRootIsRemoved fails a check that has passed only because the CA of an earlier set is still in the trust store.
func failIfRootIsRemoved(c *fact.Check, removed string) {
	stays := func(root string) bool { return !strings.Contains(removed, root) }
	if c.Problem == nil && len(c.Roots) > 0 && !slices.ContainsFunc(c.Roots, stays) {
		c.Problem = fact.Fail(fact.TLS,
			"the certificate rests on the CA of the last host-proxy set, which this one would remove").
			WithRemedy("Give that CA again with --tls.ca-file.")
	}
}
