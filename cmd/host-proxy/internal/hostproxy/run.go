package hostproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Options are those that set and undo share.
type Options struct {
	DryRun, StopContainers bool
	// RestartTimeout limits the start of one service.
	RestartTimeout time.Duration
	// Progress gets the check, the plan and each restart, as text.
	Progress io.Writer
}

// command is one set or undo.
type command struct {
	Options
	*plan
	report Report
	// proxy is that of a set, with the whole NO_PROXY.
	proxy fetch.Proxy
	// confirm, if not nil, adds to the differences of a machine that is otherwise as asked.
	confirm func(context.Context, machine) []string
}

// Set gives every service the site's proxy, and has the machine trust its CAs. network says where they came from.
func Set(ctx context.Context, h host.Host, site Site, network explain.Network, o Options) Report {
	return run(ctx, h, o, func(c *command) error {
		proxy, err := c.wantSite(ctx, site)
		if err != nil {
			return err
		}
		c.proxy = proxy
		c.report.describe(proxy)
		c.report.Warnings = c.siteWarnings(proxy)
		if site.Check == nil {
			c.report.Warnings = slices.Concat(network.Warnings, c.report.Warnings)
			return nil
		}
		return c.check(ctx, site, network)
	})
}

// Undo goes back one set.
func Undo(ctx context.Context, h host.Host, o Options) Report {
	return run(ctx, h, o, func(c *command) error {
		err := c.wantEarlierState()
		if s, found := c.first.representative(); err == nil && found {
			if want, _ := c.want.service(s.Name); want.Next != nil {
				c.report.describe(want.Next.proxy())
			}
		}
		return err
	})
}

func run(ctx context.Context, h host.Host, o Options, makePlan func(*command) error) Report {
	c := command{Options: o}
	var err error
	if !o.DryRun {
		var unlock func()
		if unlock, err = h.Lock(); err != nil {
			return c.refuse(err)
		}
		defer unlock()
		err = reloadUnits(ctx, h)
	}
	if err == nil {
		c.plan, err = newPlan(ctx, h)
	}
	if err == nil {
		err = makePlan(&c)
	}
	if err == nil {
		c.announce()
		err = c.obstacles(o.StopContainers)
	}
	switch {
	case ctx.Err() != nil:
		return c.refuse(errors.New("the command was interrupted"))
	case err != nil:
		return c.refuse(err)
	case o.DryRun:
		c.report.DryRun = true
		if c.isSet { // after an undo, the services' own files decide
			c.report.ByHand = c.byHand(ctx, c.first, c.proxy)
		}
		return c.report
	default:
		return c.carryOut(ctx)
	}
}

// reloadUnits has systemd read unit files that were edited. The reload after our own drop-ins would in any case, and
// the first look has to see what that brings.
func reloadUnits(ctx context.Context, h host.Host) error {
	if err := removeLeftovers(ctx, h); err != nil {
		return err
	}
	units, err := productUnits(ctx, h)
	if err != nil || !slices.ContainsFunc(units, func(u host.Unit) bool { return u.NeedDaemonReload }) {
		return err
	}
	return h.Systemctl(ctx, "daemon-reload")
}

func (c *command) refuse(err error) Report {
	r := Report{ExitStatus: AsItWas, DryRun: c.DryRun, Check: c.report.Check, Plan: c.report.Plan}
	r.Failures, r.Next = strings.Split(err.Error(), "\n"), "Nothing was changed."
	if c.plan != nil && c.journal.Unfinished != nil {
		r.Next += " An earlier command is still unfinished."
	}
	return r
}

// check tries the URLs with the new settings, and then with what each service would have.
func (c *command) check(ctx context.Context, site Site, network explain.Network) error {
	proxy := c.proxy
	checker := &checker{
		Check: *site.Check, host: c.host, siteRoots: site.Roots, results: map[checkSettings][]fact.Check{},
	}
	results := checker.run(ctx, checkSettings{proxy: proxy, roots: c.want.Trusted.pem(), negativeSerials: true})
	network.Connectivity = explain.NewChecks(results)
	c.report.Check = &network
	_ = network.WriteCheck(c.Progress, "text") // the change does not depend on a terminal that has gone
	fmt.Fprintln(c.Progress)

	usesProxy := func(result fact.Check) bool { return result.Via == network.Proxy }
	switch {
	case network.FailedChecks() > 0 && len(c.first.trusted.without(c.want.Trusted)) > 0:
		return errors.New("the check failed. It does not trust the CA of the last set, which this one would remove; " +
			"if that is needed, give it again with --tls.ca-file")
	case network.FailedChecks() > 0:
		return errors.New("the check failed")
	case network.Proxy != "" && !slices.ContainsFunc(results, usesProxy):
		return errors.New("no URL went through the proxy, since NO_PROXY matches each: " + proxy.NoProxy +
			"; give another URL, --no-keep-no-proxy or --no-check")
	}
	if failures := checker.foresee(ctx, c.plan, environmentFor(proxy)); failures != nil {
		return errors.New(strings.Join(failures, "\n"))
	}
	c.confirm = checker.confirm
	return nil
}

func (c *command) announce() {
	if s := c.report.Setting; s != nil {
		writeRow(c.Progress, "proxy", cmp.Or(s.Proxy, fact.Direct))
		if s.NoProxy != "" {
			writeRow(c.Progress, "no_proxy", s.NoProxy)
		}
	}
	c.report.Plan = c.actions()
	for _, action := range c.report.Plan {
		writeRow(c.Progress, action.Verb, action.Object)
	}
	if c.isEmpty() {
		fmt.Fprintln(c.Progress, "Nothing to change.")
	}
	for _, s := range c.restarts() {
		c.report.Warnings = appendIfAny(c.report.Warnings, s.restartWarning)
	}
	for _, s := range c.first.services {
		if s.killsContainers && c.StopContainers && len(c.restarts()) > 0 {
			c.report.Warnings = append(c.report.Warnings, "A restart of "+s.ShortName()+" stops its containers.")
		}
	}
}

// carryOut moves the machine to the wanted state, or else back. The journal lets the next command finish or
// undo the job if this process is killed.
func (c *command) carryOut(ctx context.Context) Report {
	daemons, err := otherDaemons(ctx, c.host, c.record.Before.state)
	if err == nil && !c.isEmpty() {
		err = journal{Steps: c.journal.Steps, Unfinished: &c.record}.write(c.host)
	}
	if err != nil {
		return c.refuse(err)
	}
	forward := mover{
		host: c.host, progress: c.Progress, timeout: c.RestartTimeout, daemons: daemons, want: c.want, changed: c.changed,
	}
	back := forward
	now, failures := forward.move(ctx)
	if failures == nil && c.confirm != nil {
		failures = c.confirm(ctx, now)
	}
	ctx = context.WithoutCancel(ctx)
	if failures == nil {
		return c.succeed(ctx, &forward, now)
	}

	fmt.Fprintf(c.Progress, "Failed: %s\nPutting everything back.\n", sentences(failures))
	back.want, back.isRollback = c.record.Before.state, true
	now, differences := back.move(ctx)
	if c.journal.Unfinished != nil { // only then may the exporter have been changed
		back.moveExporter(ctx)
	}
	r := Report{Check: c.report.Check, Plan: c.report.Plan, Failures: failures, Warnings: back.warnings}
	if differences == nil {
		err = journal{Steps: c.journal.Steps}.write(c.host)
	}
	if differences != nil || err != nil {
		r.Differences = differences
		return c.giveUp(r, now, err)
	}
	r.ExitStatus, r.Next = AsItWas, "Everything was put back."
	for _, s := range now.services {
		if s.status() == down {
			r.Next += fmt.Sprintf(" %s was not running before either. To go on without it, run "+
				"systemctl stop %[1]s; systemctl reset-failed %[1]s, and then this command again.", s.ShortName())
		}
	}
	return r
}

// succeed writes the journal last. Until then, the same command finishes this job and does not start another.
func (c *command) succeed(ctx context.Context, m *mover, now machine) Report {
	m.moveExporter(ctx)
	r := c.report
	r.Warnings = append(r.Warnings, m.warnings...)
	proxy := c.proxy
	if s, found := now.representative(); found && s.next.env != nil {
		proxy = s.next.env.proxy()
	}
	r.describe(proxy)
	r.ByHand = c.byHand(ctx, now, proxy)
	for _, s := range now.services {
		if want, _ := c.want.service(s.Name); want.Status == down && s.status() == down {
			r.Warnings = append(r.Warnings, "As before the set, "+notRunning(s.Unit)+".")
		}
	}

	before := c.record.Before
	before.Files, before.Dependents, before.Trusted = before.differingFiles(c.host), nil, nil
	done := journal{Steps: c.steps}
	if r.AddedUndoStep = c.isSet && len(before.Files) > 0; r.AddedUndoStep {
		done.Steps = append(done.Steps, before)
	}
	if err := done.write(c.host); err != nil {
		r.AddedUndoStep, r.Failures = false, []string{"the services have the proxy, but the journal cannot say so"}
		return c.giveUp(r, now, err)
	}
	return r
}

// giveUp leaves the command unfinished in the journal. err is why that could not be written, if so.
func (c *command) giveUp(r Report, now machine, err error) Report {
	if err != nil {
		r.Differences = append(r.Differences, err.Error())
	}
	r.ExitStatus = Neither
	r.Next = "Correct that. Then run host-proxy undo to go back, or the same set to go on."
	if !c.isSet {
		r.Next = "Correct that. Then run host-proxy undo again."
	}
	for _, s := range now.services {
		if s.status() == down {
			c.record.Broken = append(c.record.Broken, s.Name)
			r.Next += fmt.Sprintf(" To go on without %s, first run systemctl stop %[1]s; systemctl reset-failed %[1]s.",
				s.ShortName())
		}
	}
	// If this fails, the record from before the first change stands.
	_ = journal{Steps: c.journal.Steps, Unfinished: &c.record}.write(c.host)
	return r
}

// representative returns the service whose proxy stands for the machine's: a part of the cluster, if there is one.
func (m machine) representative() (service, bool) {
	if m.services == nil {
		return service{}, false
	}
	return m.services[max(0, slices.IndexFunc(m.services, func(s service) bool { return s.kubernetes }))], true
}

func (r *Report) describe(proxy fetch.Proxy) {
	r.Setting, r.HasPassword = new(settingOf(proxy)), hasLogin(proxy.HTTPS)
}
