// Package hostproxy shows and changes the proxy of the machine's own services.
//
// It compares machines, not steps. look reads what a machine is (look.go). A state is what it was or should be
// (state.go): the site's for set, a saved one for undo, and the first look for a rollback. move goes towards a
// state, looks again, and returns what still differs (move.go, judge.go). Every exit status comes from that (run.go).
package hostproxy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// machine is one look at a machine.
type machine struct {
	// services are in the order of restarting.
	services []service
	// unknown names the installations that are none of the services.
	unknown []string
	trusted certificates
}

// service is an installed service of a product.
type service struct {
	product
	host.Unit
	// commandLine is the unit's, with its variables expanded, and that of its process. It may hold a token.
	commandLine string
	// variables are all that a start would give it, as NAME=value. They may hold a token too.
	variables []string
	// assigned names the proxy variables that its settings make, also those that are then unset.
	assigned []string

	// next is what a start would give it. Its environment is nil for a masked unit, whose settings systemd hides.
	next process
	// processes are its main process, and then those started since. Containers and their shims are not among them.
	processes []process
	// killsContainers is set if a restart would stop containers.
	killsContainers bool
	// dockerd is nil for any other product.
	dockerd *dockerd
}

// process is what decides how a process reaches the network.
type process struct {
	name string
	env  environment
	// overwritten is set if the process has erased its variables, so that they are not known.
	overwritten bool
	trust       trustSettings
}

// productUnits returns the installed units that may be a product's, or an unknown installation.
func productUnits(ctx context.Context, h host.Host) ([]host.Unit, error) {
	names := slices.Clone(unknownUnits)
	for _, p := range products() {
		for _, name := range p.units {
			names = append(names, name+".service")
		}
		if p.otherNames != "" {
			// systemd has only some units in memory, and the installer puts its file here.
			names = append(names, p.otherNames)
			for _, file := range h.Glob(unitDir + p.otherNames) {
				names = append(names, path.Base(file))
			}
		}
	}
	isTemplate := func(name string) bool { return strings.HasSuffix(name, "@.service") }
	units, err := h.Units(ctx, slices.DeleteFunc(names, isTemplate)...)
	units = slices.DeleteFunc(units, func(u host.Unit) bool { return u.LoadState == "not-found" && u.Inactive() })
	slices.SortFunc(units, func(a, b host.Unit) int { return cmp.Compare(a.ShortName(), b.ShortName()) })
	return units, err
}

func look(ctx context.Context, h host.Host) (machine, error) {
	units, err := productUnits(ctx, h)
	if err != nil {
		return machine{}, err
	}
	m := machine{trusted: trustSettings{root: "/"}.certificates(h)}
	processes := h.Processes()
	for _, p := range products() {
		for _, u := range units {
			if !p.runsIn(u) {
				continue
			}
			s, err := lookAtService(ctx, h, p, u, processes)
			if err != nil {
				return machine{}, err
			}
			m.services = append(m.services, s)
		}
	}
	m.unknown = m.unknownInstallations(units, processes)
	return m, nil
}

func lookAtService(ctx context.Context, h host.Host, p product, u host.Unit, all []host.Process) (service, error) {
	s := service{product: p, Unit: u}
	if u.Loaded() {
		variables, err := h.StartVariables(ctx, u)
		if err != nil {
			return s, err
		}
		s.assigned = newEnvironment(variables).names()
		s.variables = slices.DeleteFunc(variables, func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains(u.UnsetEnvironment, name) || slices.Contains(u.UnsetEnvironment, variable)
		})
		s.next = process{env: newEnvironment(s.variables), trust: newTrustSettings(s.variables, h.RootOf(u.MainPID))}
		if p.script != "" {
			maps.Copy(s.next.env, scriptEnvironment(h.Text(p.script)))
		}
	}
	s.commandLine = os.Expand(u.CommandLine, func(name string) string { return lookUp(s.variables, name) }) +
		" " + h.CommandLine(u.MainPID)

	for _, own := range processesOf(u, all) {
		variables, overwritten := h.Environ(own.PID)
		s.processes = append(s.processes, process{
			name:        own.Name,
			env:         newEnvironment(variables),
			overwritten: overwritten,
			trust:       newTrustSettings(variables, h.RootOf(own.PID)),
		})
	}
	signalsAll := u.KillMode == "control-group" || u.KillMode == "mixed"
	s.killsContainers = signalsAll &&
		slices.ContainsFunc(all, func(other host.Process) bool { return other.Unit == u.Name && other.IsShim() })

	if p.docker {
		s.dockerd = lookAtDocker(ctx, h, u, s.commandLine)
		s.killsContainers = s.killsContainers || s.processes != nil && !s.dockerd.liveRestore
		if u.Loaded() {
			s.next.env = s.dockerd.startingWith(s.next.env)
		}
		if s.processes != nil {
			s.processes[0].env = s.dockerd.runningWith(s.processes[0].env)
		}
	}
	return s, nil
}

// processesOf returns a unit's main process, and then its others that are no older and are not of a container.
func processesOf(u host.Unit, all []host.Process) []host.Process {
	mainPID := cmp.Or(u.MainPID, u.ControlPID)
	var own []host.Process
	if i := slices.IndexFunc(all, func(p host.Process) bool { return p.PID == mainPID }); i >= 0 {
		own = append(own, all[i])
	} else if !u.Up() { // one that is up without a main process has forked
		return nil
	}
	var others []host.Process
	for _, p := range all {
		if p.Unit == u.Name && p.PID != mainPID && !p.Contained && (own == nil || p.Started >= own[0].Started) {
			others = append(others, p)
		}
	}
	slices.SortFunc(others, func(a, b host.Process) int {
		return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.PID, b.PID))
	})
	return append(own, others...)
}

func (m machine) unknownInstallations(units []host.Unit, processes []host.Process) []string {
	var names []string
	for _, u := range units {
		if slices.ContainsFunc(unknownUnits, func(pattern string) bool { return matches(pattern, u.Name) }) {
			names = append(names, u.ShortName())
		}
	}
	for _, p := range processes {
		_, known := m.service(p.Unit)
		named := slices.Contains(names, strings.TrimSuffix(p.Unit, ".service"))
		if slices.Contains(daemons, p.Name) && !p.Contained && !known && !named {
			names = append(names, fmt.Sprintf("%s in %s", p.Name, cmp.Or(p.Unit, "no unit")))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

func (m machine) service(name string) (service, bool) {
	if i := slices.IndexFunc(m.services, func(s service) bool { return s.Name == name }); i >= 0 {
		return m.services[i], true
	}
	return service{}, false
}

func (s service) status() status {
	switch {
	case s.Up() && s.processes != nil:
		return up
	case s.Down() && (s.ActiveState == "inactive" || s.StartWasCancelled || !s.Loaded()):
		return stopped
	default:
		return down
	}
}

// flagValue returns the value of the last such flag on a command line, or "".
func flagValue(commandLine, flag string) string {
	all := regexp.MustCompile(` `+flag+`[= ]+["']?([^\s"']+)`).FindAllStringSubmatch(commandLine, -1)
	if all == nil {
		return ""
	}
	return all[len(all)-1][1]
}
