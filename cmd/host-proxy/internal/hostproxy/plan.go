package hostproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// plan is a command before its first change. Making one changes nothing.
type plan struct {
	host    host.Host
	journal journal
	// first is the first look, and dependents are those of its services.
	first      machine
	dependents []host.Unit

	// record is in the journal while the command lasts. A rollback goes to its state.
	record unfinished
	isSet  bool
	want   state
	// steps are the journal's once the command has succeeded, apart from the one that a set adds.
	steps []step
	// changes are the wanted files that differ from the machine's.
	changes []file
	// changed also has those that an interrupted command has written.
	changed state
}

// newPlan looks at the machine, and adds that to what an interrupted command has saved.
func newPlan(ctx context.Context, h host.Host) (*plan, error) {
	p := &plan{host: h}
	var err error
	if p.journal, err = readJournal(h); err != nil {
		return nil, err
	}
	if p.first, err = look(ctx, h); err != nil {
		return nil, err
	}
	if p.dependents, err = dependentsOf(ctx, h, p.first.services); err != nil {
		return nil, err
	}
	// A unit that crashes every few seconds is up most of the time.
	suspects := slices.Clone(p.dependents)
	for _, s := range p.first.services {
		suspects = append(suspects, s.Unit)
	}
	suspects = slices.DeleteFunc(suspects, func(u host.Unit) bool { return !u.Up() || u.NRestarts == 0 })
	crashing, err := unsteady(ctx, h, suspects, steadyTime)
	if err != nil {
		return nil, err
	}

	p.steps, p.record = p.journal.Steps, *cmp.Or(p.journal.Unfinished, &unfinished{})
	before := &p.record.Before
	saved := before.state
	before.Files, before.Services = slices.Clone(saved.Files), nil
	for _, s := range p.first.services {
		now := s.state()
		if slices.Contains(crashing, s.Name) {
			now.Status, now.Main = down, nil
		}
		before.Services = append(before.Services, p.record.merged(saved, now, h))
	}
	// One that an interrupted command has saved may have been removed since.
	earlier, err := h.Units(ctx, saved.Dependents...)
	before.Dependents = nil
	for _, u := range slices.Concat(earlier, p.dependents) {
		if u.Loaded() && !slices.Contains(crashing, u.Name) && !slices.Contains(before.Dependents, u.Name) {
			before.Dependents = append(before.Dependents, u.Name)
		}
	}
	if ca, _, changed := saved.caFile(); changed {
		adding := p.record.NewCAs.with(ourCAs(h)).without(parseCertificates(string(ca.Content)))
		before.Trusted = saved.Trusted.with(p.first.trusted.without(adding))
	} else {
		before.Trusted = p.first.trusted
	}
	p.record.Broken = nil
	return p, err
}

// merged returns the state of a service before the interrupted command, or else its state now.
func (u unfinished) merged(saved state, now serviceState, h host.Host) serviceState {
	earlier, found := saved.service(now.Name)
	if !found && saved.Files == nil {
		return now
	}
	if earlier.Next == nil { // what it has now may come from the interrupted command
		earlier = withUnknownPast(h, now, cmp.Or(earlier.Status, now.Status))
	}
	startedSince := earlier.Status == stopped && now.Status != stopped
	stoppedSince := now.Status == stopped && slices.Contains(u.Broken, now.Name)
	if startedSince || stoppedSince {
		earlier.Status, earlier.Main = now.Status, nil
	}
	return earlier
}

// withUnknownPast returns a state that accepts whatever the service's files give, and whatever its processes have
// now that does not come from host-proxy.
func withUnknownPast(h host.Host, now serviceState, status status) serviceState {
	ours := scriptEnvironment(h.Text(environmentFile)).urls()
	seen := slices.DeleteFunc(slices.Clone(now.Seen), func(value string) bool { return slices.Contains(ours, value) })
	return serviceState{Name: now.Name, Status: status, Seen: seen}
}

// addedCAs returns the CAs that the machine trusted before this command only because a set had added them.
func (p *plan) addedCAs() certificates {
	added := ourCAs(p.host)
	if ca, _, saved := p.record.Before.caFile(); saved {
		added = parseCertificates(string(ca.Content))
	}
	for _, s := range p.journal.Steps {
		added = added.without(s.AlreadyTrusted)
	}
	if store, err := findTrustStore(p.host); err == nil {
		added = added.without(installedCAs(p.host, store))
	}
	return added
}

// complete saves each file that is to change, and says which CAs are to be trusted.
func (p *plan) complete() error {
	before := &p.record.Before
	p.want.Dependents = before.Dependents
	p.want.Trusted = before.Trusted
	ca, _, hasCA := p.want.caFile()
	if hasCA {
		p.want.Trusted = before.Trusted.without(p.addedCAs()).with(parseCertificates(string(ca.Content)))
		p.record.NewCAs = p.record.NewCAs.with(p.want.Trusted.without(before.Trusted))
	}

	p.changed.Files = slices.Clone(before.Files)
	for _, f := range slices.Clone(p.want.Files) {
		now, err := p.host.Read(f.Path)
		if err != nil && f.Path == exporterProxyFile {
			continue // following it will give a warning
		} else if err != nil {
			return err
		}
		// Somebody may have made the trust store anew without our file.
		notInForce := f.Path == ca.Path && len(p.want.Trusted.without(p.first.trusted)) > 0
		if !now.Equal(f.File) {
			p.changes = append(p.changes, f)
		} else if !notInForce {
			continue
		}
		if _, saved := before.file(f.Path); !saved {
			before.Files = append(before.Files, file{File: now, Format: f.Format})
			p.changed.Files = append(p.changed.Files, f)
		}
	}
	if _, store, changed := p.changed.caFile(); changed && !p.host.Has(store.update[0]) {
		return fmt.Errorf("%s is not installed, so the trust store cannot be changed; "+
			"install the package ca-certificates", store.update[0])
	}
	return nil
}

// restarts returns the services that are expected to be restarted.
func (p *plan) restarts() []service {
	m := mover{changed: p.changed}
	return slices.DeleteFunc(slices.Clone(p.first.services), func(s service) bool {
		want, _ := p.want.service(s.Name)
		before, _ := p.record.Before.service(s.Name)
		if want.Main == nil && want.Next != nil { // its next start is not yet the wanted one
			s.next.env = want.Next
		}
		crashes := want.Status == up && before.Status == down
		return !crashes && !m.needsRestart(s, want, s.InvocationID)
	})
}

func (p *plan) isEmpty() bool {
	return p.changed.Files == nil && len(p.restarts()) == 0 && p.journal.Unfinished == nil
}

// obstacles returns why a restart must not be tried.
func (p *plan) obstacles(stopContainers bool) error {
	restarts := p.restarts()
	var errs []error
	for _, s := range restarts {
		if want, _ := p.want.service(s.Name); want.Status == up && obstacle(p.host, s.Unit) != "" {
			errs = append(errs, fmt.Errorf("%s cannot be restarted: %s", s.ShortName(), obstacle(p.host, s.Unit)))
		}
	}
	if len(restarts) == 0 {
		return nil
	}
	for _, u := range p.dependents {
		// One that refuses a start by hand is still restarted by systemd itself.
		u.CanStart, u.CanStop = true, true
		if why := obstacle(p.host, u); why != "" {
			errs = append(errs, fmt.Errorf("%s would be stopped, and could not start again: %s", u.ShortName(), why))
		}
	}
	// One unit may depend on another, so any restart can reach each of them.
	for _, s := range p.first.services {
		if s.killsContainers && !stopContainers {
			errs = append(errs, s.containersWouldStop())
		}
	}
	return errors.Join(errs...)
}

func (s service) containersWouldStop() error {
	const flag = "give --stop-containers"
	switch {
	case !s.docker || s.dockerd.liveRestore:
		return fmt.Errorf("%s has KillMode=%s, so a restart would stop its containers: %s", s.ShortName(), s.KillMode, flag)
	case s.dockerd.mayBeInSwarm: // a node of a swarm does not start with live-restore
		return errors.New("a restart would stop Docker's containers: " + flag)
	default:
		return fmt.Errorf(`a restart would stop Docker's containers: %s, or set "live-restore": true in %s `+
			"and run systemctl reload docker", flag, s.dockerd.configFile)
	}
}

// actions lists what is to be done. It shows no file's content, since that can be a password.
func (p *plan) actions() []Action {
	actions := []Action{}
	if p.journal.Unfinished != nil {
		actions = append(actions, Action{"finish", "a command that was interrupted"})
	}
	for _, f := range p.changes {
		switch now, _ := p.host.Read(f.Path); {
		case !f.Exists:
			actions = append(actions, Action{"remove", f.Path})
		case now.Link != "":
			actions = append(actions, Action{"replace", f.Path + ", a link to " + now.Link})
		case now.Exists:
			actions = append(actions, Action{"change", f.Path})
		default:
			actions = append(actions, Action{"add", f.Path})
		}
	}
	if _, store, changed := p.changed.caFile(); changed {
		actions = append(actions, Action{"run", strings.Join(store.update, " ")})
	}
	if p.changed.Files != nil {
		actions = append(actions, Action{"run", "systemctl daemon-reload"})
	}
	for _, s := range p.restarts() {
		actions = append(actions, Action{"restart", s.ShortName()})
	}
	return actions
}
