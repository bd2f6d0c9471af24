package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// mover takes a machine to a state. set, undo and a rollback each use one.
type mover struct {
	host     host.Host
	progress io.Writer
	// timeout limits the start of one service.
	timeout time.Duration

	want state
	// changed has the files that differ from what a running service may have read.
	changed state
	// daemons are the otherDaemons of the first look.
	daemons []host.Unit
	// isRollback makes it go on after a failure, to restore as much as it can.
	isRollback bool

	// errs has the steps that failed. They decide nothing, but can explain a difference.
	errs     []error
	warnings []string
}

// move returns the last look at the machine, and how that differs from the wanted state.
func (m *mover) move(ctx context.Context) (machine, []string) {
	now, differences, err := m.attempt(ctx)
	if err == nil && differences != nil && m.isRollback {
		now, differences, err = m.startAsBefore(ctx, now, differences)
	}
	if ctx.Err() != nil {
		return now, []string{"the command was interrupted"}
	}
	if err == nil && differences == nil {
		return now, nil
	}
	if err = errors.Join(append(m.errs, err)...); err != nil {
		differences = append(strings.Split(err.Error(), "\n"), differences...)
	}
	return now, differences
}

// attempt returns an error only if it cannot look at the machine, or a file cannot be written.
func (m *mover) attempt(ctx context.Context) (machine, []string, error) {
	if err := m.writeFiles(ctx); err != nil {
		return machine{}, nil, err
	}
	differences := m.updateTrust(ctx)
	first, err := look(ctx, m.host)
	if err != nil {
		return machine{}, nil, err
	}
	// What the settings show needs no restart to be found out.
	if found := append(differences, settingsDifferences(m.host, m.want, first)...); found != nil && !m.isRollback {
		return first, found, nil
	}

	for _, s := range first.services {
		want, _ := m.want.service(s.Name)
		failure, err := m.restartIfNeeded(ctx, s, want)
		if err != nil {
			return machine{}, nil, err
		}
		if failure != "" && !m.isRollback {
			return first, []string{failure}, nil
		}
	}
	now, found, err := m.judge(ctx)
	return now, append(differences, found...), err
}

// judge watches the units, and then compares the machine with the wanted state.
func (m *mover) judge(ctx context.Context) (machine, []string, error) {
	var services []string
	for _, s := range m.want.Services {
		if s.Status == up {
			services = append(services, s.Name)
		}
	}
	m.stopWhatWasStopped(ctx)
	watched, err := m.watch(ctx, services, m.want.Dependents)
	if err != nil {
		return machine{}, nil, err
	}
	m.startDaemons(ctx)
	m.stopWhatWasStopped(ctx)

	var dependents []string
	steady := map[string]host.Unit{}
	for _, name := range slices.Sorted(maps.Keys(watched)) {
		switch w := watched[name]; {
		case w.steady():
			steady[name] = w.Unit
		case !w.isService && !w.endedByItself():
			dependents = append(dependents, notRunning(w.Unit))
		}
	}
	now, err := look(ctx, m.host)
	if err != nil {
		return machine{}, nil, err
	}
	return now, slices.Concat(
		settingsDifferences(m.host, m.want, now), serviceDifferences(m.want, now, steady), dependents), nil
}

// writeFiles leaves out the exporter's, which follows only once the services have.
func (m *mover) writeFiles(ctx context.Context) error {
	for _, f := range m.want.Files {
		if f.Path == exporterProxyFile {
			continue
		}
		if err := m.host.Write(f.File); err != nil && !m.isRollback {
			return err
		} else if err != nil {
			m.errs = append(m.errs, err)
		}
		if !f.Exists && strings.HasSuffix(f.Path, dropInSuffix) {
			m.host.RemoveEmptyDir(path.Dir(f.Path))
		}
	}
	if m.changed.Files != nil {
		m.systemctl(ctx, "daemon-reload")
	}
	return nil
}

// updateTrust returns a difference if the trust store's program fails to take out a CA.
func (m *mover) updateTrust(ctx context.Context) []string {
	_, store, changed := m.changed.caFile()
	if !changed {
		return nil
	}
	system := trustSettings{root: "/"}
	_, err := m.host.Run(ctx, store.update[0], store.update[1:]...)
	trusted := system.certificates(m.host)
	lost := m.want.Trusted.without(trusted).without(ourCAs(m.host))
	if len(lost) > 0 {
		m.warnings = append(m.warnings, fmt.Sprintf("%s dropped %d CA certificates that had been added by hand. "+
			"They were put back into %s; to keep them for good, put them in %s.",
			store.update[0], len(lost), systemBundle(m.host, "/"), path.Dir(store.file)))
	}
	m.errs = append(m.errs, err, appendToBundle(m.host, lost))
	// The program does not flush its files. A mount that hangs is no reason to fail.
	_, _ = m.host.Run(ctx, "sync")
	if err != nil && len(trusted.without(m.want.Trusted)) > 0 {
		return []string{"the trust store has a CA that it should not have"}
	}
	return nil
}

// needsRestart decides by a look at the service. stale is a start of it that may have read the files as they were.
func (m *mover) needsRestart(s service, want serviceState, stale string) bool {
	untouched := want.Invocation != "" && s.InvocationID == want.Invocation && s.status() == want.Status
	switch {
	case want.Name == "" || want.Status == stopped || untouched:
		return false
	case s.status() != up || s.processDifference(want) != "":
		return true
	default:
		return s.InvocationID == stale && slices.ContainsFunc(m.changed.Files, s.reads)
	}
}

// reads reports whether the service reads a file when it starts. A Go program reads the trust store only then.
func (s service) reads(f file) bool {
	_, isCA := trustStoreOf(f.Path)
	return isCA || f.Path == environmentFile || strings.HasPrefix(f.Path, dropInDir(s.Name)) ||
		f.Format == daemonJSONFormat && s.docker || f.Format == scriptFormat && s.script != ""
}

// restartIfNeeded looks at the service again, since the restart of another may have restarted it.
func (m *mover) restartIfNeeded(ctx context.Context, first service, want serviceState) (failure string, err error) {
	u, err := m.host.Unit(ctx, first.Name)
	if err != nil {
		return "", err
	}
	s, err := lookAtService(ctx, m.host, first.product, u, m.host.Processes())
	if err != nil || !m.needsRestart(s, want, first.InvocationID) {
		return "", err
	}
	return m.restart(ctx, u, want.Status == up)
}

// restart returns when the unit is up, or if it need not be, when its old process has gone.
func (m *mover) restart(ctx context.Context, before host.Unit, mustBeUp bool) (failure string, err error) {
	fmt.Fprintf(m.progress, "Restarting %s.\n", before.ShortName())
	// Otherwise earlier failures count against the limit on starts. It fails for a unit that has none.
	_ = m.host.Systemctl(ctx, "reset-failed", "--", before.Name)
	if !m.systemctl(ctx, "restart", "--no-block", "--", before.Name) && mustBeUp {
		return "systemd refuses to restart " + before.ShortName(), nil
	}
	// Most of the products have no limit of their own on a start.
	u := before
	err = poll(ctx, m.host, m.timeout, []string{before.Name}, func(units []host.Unit) bool {
		u = units[0]
		if mustBeUp {
			return u.Down() || u.Up() && !u.HasJob
		}
		return u.Inactive() || u.InvocationID != before.InvocationID
	})
	switch {
	case !mustBeUp || u.Up() && !u.HasJob:
		return "", err
	case u.Down():
		return fmt.Sprintf("%s did not start; see journalctl -u %[1]s", u.ShortName()), err
	default:
		return fmt.Sprintf("%s did not start within %s; see journalctl -u %[1]s", u.ShortName(), m.timeout), err
	}
}

// startAsBefore is for a service whose files had been changed since its start: those no longer give what it had.
func (m *mover) startAsBefore(ctx context.Context, now machine, differences []string) (machine, []string, error) {
	restarted := false
	for _, s := range now.services {
		want, _ := m.want.service(s.Name)
		asBefore := s.status() == up && maps.Equal(s.processes[0].env, want.Main)
		if want.Main == nil || asBefore || maps.Equal(want.Main, s.next.env) {
			continue
		}
		for _, f := range s.filesToStartOnceWith(m.host, want.Main) {
			m.errs = append(m.errs, m.host.Write(f))
		}
		m.systemctl(ctx, "daemon-reload")
		_, err := m.restart(ctx, s.Unit, true)
		m.errs, restarted = append(m.errs, err), true
	}
	if !restarted {
		return now, differences, nil
	}
	m.errs = append(m.errs, removeLeftovers(ctx, m.host))
	return m.judge(ctx)
}

func removeLeftovers(ctx context.Context, h host.Host) error {
	names := leftoversOfStartingOnce(h)
	if names == nil {
		return nil
	}
	var errs []error
	for _, name := range names {
		errs = append(errs, h.Write(host.File{Path: name}))
	}
	return errors.Join(append(errs, h.Systemctl(ctx, "daemon-reload"))...)
}

func (m *mover) start(ctx context.Context, u host.Unit) {
	fmt.Fprintf(m.progress, "Starting %s, which is %s.\n", u.ShortName(), u.State())
	_ = m.host.Systemctl(ctx, "reset-failed", "--", u.Name)
	m.systemctl(ctx, "start", "--no-block", "--", u.Name)
}

// stopWhatWasStopped is for a service that another unit has pulled in with Wants=.
func (m *mover) stopWhatWasStopped(ctx context.Context) {
	for _, want := range m.want.Services {
		if want.Status != stopped {
			continue
		}
		if u, err := m.host.Unit(ctx, want.Name); err == nil && !u.Down() {
			fmt.Fprintf(m.progress, "Stopping %s, which another unit has started.\n", u.ShortName())
			m.systemctl(ctx, "stop", "--", u.Name)
			_ = m.host.Systemctl(ctx, "reset-failed", "--", u.Name)
		}
	}
}

// startDaemons only warns of one that stays down, since it may have ended for a cause of its own.
func (m *mover) startDaemons(ctx context.Context) {
	var names, started []string
	for _, u := range m.daemons {
		names = append(names, u.Name)
	}
	units, _ := m.host.Units(ctx, names...) // the look that follows reports a systemd that does not answer
	for _, u := range units {
		if wasTakenDown(u, m.want.Services) {
			m.start(ctx, u)
			started = append(started, u.Name)
		}
	}
	since := time.Now()
	_ = poll(ctx, m.host, m.timeout, started, func(now []host.Unit) bool {
		units = now
		starting := slices.ContainsFunc(now, func(u host.Unit) bool { return u.HasJob })
		return now == nil || !starting && time.Since(since) >= time.Second
	})
	for _, u := range units {
		if !u.Up() {
			m.warnings = append(m.warnings, "Another service has ended meanwhile: "+notRunning(u)+".")
		}
	}
}

func (m *mover) systemctl(ctx context.Context, args ...string) (succeeded bool) {
	err := m.host.Systemctl(ctx, args...)
	m.errs = append(m.errs, err)
	return err == nil
}
