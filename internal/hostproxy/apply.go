package hostproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
)

const (
	// settleTime is how long a restarted service must stay up. One that fails at its start often does so a
	// moment later.
	settleTime = 3 * time.Second
	// scriptTime is how long a service's start script may take to get to the real program.
	scriptTime = 15 * time.Second
	pollTime   = 250 * time.Millisecond
)

// applying is one run of a Plan.
type applying struct {
	Host
	*Plan
	timeout  time.Duration
	progress io.Writer
	// record is in the journal while the run lasts.
	record unfinished
	// restarted names the services that may be running with the new files.
	restarted []string
}

// Apply carries out a plan that was made under the same Lock. timeout limits each restart.
//
// If a step fails or ctx ends, it puts everything back. If the process is killed, the journal lets the next run
// finish or undo the job.
func (h Host) Apply(ctx context.Context, p *Plan, timeout time.Duration, progress io.Writer) error {
	if p.IsEmpty() {
		return nil
	}
	interrupted := cmp.Or(p.journal.Unfinished, &unfinished{})
	a := applying{Host: h, Plan: p, timeout: timeout, progress: progress, restarted: interrupted.Restart}
	// What an interrupted run has saved is from before any change, so it comes first.
	a.record = unfinished{IsUndo: p.isUndo, Before: slices.Clone(interrupted.Before), Restart: p.restarts}
	if p.isUndo && p.journal.Unfinished != nil {
		a.record.IsUndo = interrupted.IsUndo
	}
	for _, c := range p.changes {
		if !hasPath(a.record.Before, c.before.Path) {
			a.record.Before = append(a.record.Before, c.before)
		}
	}
	if err := h.writeJournal(journal{Undo: p.journal.Undo, Unfinished: &a.record}); err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}

	err := a.forward(ctx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(progress, "Failed: %s\nPutting everything back.\n", err)
	if backErr := a.back(context.WithoutCancel(ctx)); backErr != nil {
		return fmt.Errorf("%w; putting everything back failed too: %w; correct that, "+
			"and run host-proxy undo or set again", err, backErr)
	}
	return fmt.Errorf("%w; everything was put back", err)
}

func (a *applying) forward(ctx context.Context) error {
	for _, c := range a.changes {
		if err := a.write(c.after); err != nil {
			return err
		}
	}
	if err := a.reload(ctx); err != nil {
		return err
	}
	if err := a.confirmSettings(ctx); err != nil {
		return err
	}
	for _, name := range a.restarts {
		a.restarted = append(a.restarted, name)
		if err := a.restart(ctx, name, a.want); err != nil {
			return err
		}
	}
	// One restart can bring down a service that was restarted before.
	for _, name := range a.restarts {
		if err := a.await(ctx, name, a.want, 0); err != nil {
			return err
		}
	}

	done := journal{Undo: a.journal.Undo}
	if a.isUndo {
		done.Undo = a.undo
	} else if a.record.Before != nil {
		done.Undo = a.record.Before
	}
	return a.finish(ctx, done)
}

// back goes on after a failure, to restore as much as it can.
func (a *applying) back(ctx context.Context) error {
	var errs []error
	for _, f := range slices.Backward(a.record.Before) {
		errs = append(errs, a.write(f))
	}
	errs = append(errs, a.reload(ctx))
	for _, name := range a.restarts {
		if slices.Contains(a.restarted, name) {
			errs = append(errs, a.restart(ctx, name, nil))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return a.finish(ctx, journal{Undo: a.journal.Undo})
}

// finish ends the journal's record. The trust store's program does not flush its files, so that comes first.
func (a *applying) finish(ctx context.Context, j journal) error {
	if a.updateTrust != nil {
		_, _ = a.command(ctx, "sync") // a mount that hangs is no reason to fail
	}
	return a.writeJournal(j)
}

// reload puts the files in force for the next start of each service.
func (a *applying) reload(ctx context.Context) error {
	var trustErr error
	if a.updateTrust != nil {
		_, trustErr = a.command(ctx, a.updateTrust[0], a.updateTrust[1:]...)
	}
	_, err := a.systemctl(ctx, "daemon-reload")
	return errors.Join(trustErr, err)
}

// confirmSettings finds a setting that beats ours before anything is restarted, and for stopped services too.
func (a *applying) confirmSettings(ctx context.Context) error {
	if a.want == nil {
		return nil
	}
	services, err := a.find(ctx)
	for _, s := range services {
		if !maps.Equal(s.next, a.want) {
			return fmt.Errorf("%s has another setting that beats %s; see systemctl cat %[1]s", s.name, dropInName)
		}
	}
	return err
}

func (a *applying) restart(ctx context.Context, name string, want environment) error {
	began := time.Now()
	fmt.Fprintf(a.progress, "Restarting %s.\n", name)
	// Otherwise earlier failures count against the limit on starts. It fails for a unit that has none.
	_, _ = a.systemctl(ctx, "reset-failed", name+".service")

	// Most of the products have no limit of their own on a start.
	limited, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	if _, err := a.Run(limited, "systemctl", "restart", name+".service"); limited.Err() != nil {
		return fmt.Errorf("%s did not start within %s; see journalctl -u %[1]s", name, a.timeout)
	} else if err != nil {
		return fmt.Errorf("%s did not start; see journalctl -u %[1]s", name)
	}
	if err := a.await(ctx, name, want, settleTime); err != nil {
		return err
	}
	fmt.Fprintf(a.progress, "%s is up after %s.\n", name, time.Since(began).Round(time.Second))
	return nil
}

// await returns once one start of a service has been active for a time, with the environment want unless that is nil.
func (a *applying) await(ctx context.Context, name string, want environment, steady time.Duration) error {
	var since time.Time
	var invocation string
	for deadline := time.Now().Add(a.timeout + steady); ; {
		u, err := a.unit(ctx, name)
		if err != nil {
			return err
		}
		if !u.active || since.IsZero() || u.invocation != invocation {
			since, invocation = time.Now(), u.invocation
		}
		hasProxy := want == nil || name == exporterName || a.runningEnvironment(u.pid).gives(want)
		switch {
		case u.active && hasProxy && time.Since(since) >= steady:
			return nil
		case u.active && !hasProxy && time.Since(since) >= scriptTime:
			return fmt.Errorf("%s has started with another proxy, so something outside systemd sets it; "+
				"see systemctl cat %[1]s", name)
		case u.stopped, time.Now().After(deadline):
			return fmt.Errorf("%s does not stay up: it is %s; see journalctl -u %[1]s", name, u.state)
		}
		select {
		case <-time.After(pollTime):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
