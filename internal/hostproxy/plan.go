package hostproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Plan is all that a run of set or undo does. Making one changes nothing.
type Plan struct {
	// Proxy is what the services get, with the whole NO_PROXY. For undo it is not known.
	Proxy fetch.Proxy
	// RemovedRoots are the CA certificates of an earlier set that this one takes out of the trust store, as PEM.
	RemovedRoots string
	// StopsContainers is set if Docker runs without live-restore, and anything is restarted.
	StopsContainers bool

	isUndo  bool
	changes []change
	// updateTrust is a command, or nil.
	updateTrust []string
	restarts    []string
	// want is the environment that each service must then have. It is nil for undo.
	want     environment
	warnings []string

	// journal is as it was found, and undo is the record for a later undo, if this run sets one.
	journal  journal
	undo     []file
	services []service
}

type change struct {
	before, after file
}

// newPlan finds the services, and what an interrupted run has left.
func (h Host) newPlan(ctx context.Context) (*Plan, error) {
	var p Plan
	var err error
	if p.journal, err = h.readJournal(); err != nil {
		return nil, err
	}
	p.services, err = h.find(ctx)
	return &p, err
}

// complete adds the files that differ from what is wanted, and all that has to follow from changing them.
func (h Host) complete(ctx context.Context, p *Plan, wanted []file) error {
	interrupted := cmp.Or(p.journal.Unfinished, &unfinished{})
	touched := slices.Clone(interrupted.Before)
	for _, after := range wanted {
		before, err := h.read(after.Path)
		if err != nil {
			return err
		}
		if !before.equal(after) {
			p.changes, touched = append(p.changes, change{before, after}), append(touched, before)
		}
	}

	for _, store := range trustStores() {
		if !hasPath(touched, path.Join(store.dir, caName)) {
			continue
		}
		if p.updateTrust = store.update; !h.Has(store.update[0]) {
			return fmt.Errorf("%s is not installed, so the trust store cannot be changed; "+
				"install the package ca-certificates", store.update[0])
		}
	}

	// A Go program reads the trust store only once.
	all := p.updateTrust != nil || hasPath(touched, environmentFile)
	for _, s := range p.services {
		ownFile := hasPath(touched, dropInPath(s.name)) || hasPath(touched, s.script) ||
			s.docker && hasPath(touched, s.dockerd.configFile)
		outdated := all || ownFile || p.want != nil && !s.runsWith(p.want)
		if s.running && outdated || slices.Contains(interrupted.Restart, s.name) {
			p.restarts = append(p.restarts, s.name)
			if s.warning != "" {
				p.warnings = append(p.warnings, s.warning)
			}
		}
	}
	// Docker's unit may depend on containerd's, so any restart can reach it.
	p.StopsContainers = p.restarts != nil && slices.ContainsFunc(p.services, func(s service) bool {
		return s.docker && s.running && !s.dockerd.liveRestore
	})

	exporter, err := h.unit(ctx, exporterName)
	if exporter.running && p.updateTrust != nil ||
		exporter.loaded && slices.Contains(interrupted.Restart, exporterName) {
		p.restarts = append(p.restarts, exporterName)
	}
	return err
}

// runsWith reports whether the service's process has this proxy.
func (s service) runsWith(want environment) bool {
	if s.docker && s.dockerd.inForce != nil && label(s.dockerd.inForce.HTTPS) != label(want.get("HTTPS_PROXY")) {
		return false
	}
	return s.now.gives(want)
}

// IsEmpty reports whether there is nothing to do.
func (p *Plan) IsEmpty() bool {
	return p.changes == nil && p.restarts == nil && p.journal.Unfinished == nil
}

// String lists the steps. It shows no file's content, since that can be a password.
func (p *Plan) String() string {
	var text strings.Builder
	step := func(verb, what string) { fmt.Fprintf(&text, "%-10s%s\n", verb, what) }
	if !p.isUndo {
		step("proxy", cmp.Or(p.Proxy.Label(), fact.Direct))
	}
	if p.Proxy.NoProxy != "" {
		step("no_proxy", p.Proxy.NoProxy)
	}
	if p.IsEmpty() {
		return text.String() + "Nothing to change.\n"
	}
	if p.journal.Unfinished != nil {
		step("finish", "a run that was interrupted")
	}
	for _, c := range p.changes {
		switch {
		case !c.after.Exists:
			step("remove", c.after.Path)
		case c.before.Exists:
			step("change", c.after.Path)
		default:
			step("add", c.after.Path)
		}
	}
	if p.updateTrust != nil {
		step("run", strings.Join(p.updateTrust, " "))
	}
	step("run", "systemctl daemon-reload")
	for _, name := range p.restarts {
		step("restart", name)
	}
	if p.StopsContainers {
		step("warning", "Docker runs without live-restore, so its containers stop.")
	}
	for _, warning := range p.warnings {
		step("warning", warning)
	}
	return text.String()
}

// PlanUndo returns the plan that brings back the state before the last set that changed something.
func (h Host) PlanUndo(ctx context.Context) (*Plan, error) {
	p, err := h.newPlan(ctx)
	if err != nil {
		return nil, err
	}
	p.isUndo, p.undo = true, p.journal.Undo
	if interrupted := p.journal.Unfinished; interrupted != nil && !interrupted.IsUndo && interrupted.Before != nil {
		p.undo = interrupted.Before
	}
	if p.undo == nil {
		return nil, errors.New("there is nothing to undo: no set has changed this machine")
	}

	var wanted []file
	for _, saved := range slices.Backward(p.undo) {
		f, err := h.withLaterEdits(saved, p.services)
		if err != nil {
			return nil, err
		}
		// The exporter's directory is gone if its package has been removed.
		if f.Path != exporterProxyFile || h.exists(path.Dir(f.Path)) {
			wanted = append(wanted, f)
		}
	}
	return p, h.complete(ctx, p, wanted)
}

// withLaterEdits returns a saved file. If it is a service's own, only its proxy goes back, so that other edits
// since then stay.
func (h Host) withLaterEdits(saved file, services []service) (file, error) {
	isScript := slices.ContainsFunc(products(), func(p product) bool { return p.script == saved.Path })
	isDockers := slices.ContainsFunc(services, func(s service) bool {
		return s.docker && s.dockerd.configFile == saved.Path
	})
	if !isScript && !isDockers {
		return saved, nil
	}
	now, err := h.read(saved.Path)
	if err != nil || !now.Exists {
		return now, err
	}
	if isScript {
		now.Content = withProxyLinesOf(now.Content, saved.Content)
	} else if now.Content, err = withProxiesOf(now.Content, saved.Content); err != nil {
		return now, fmt.Errorf("%s %w", saved.Path, err)
	}
	return now, nil
}
