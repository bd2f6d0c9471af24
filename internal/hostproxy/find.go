package hostproxy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// service is an installed service of a product.
type service struct {
	product
	unit
	// commandLine is the unit's, and that of its process, in which variables are expanded.
	commandLine string

	// now is the environment of its process, and next what a restart would give it.
	now, next environment
	// child is the environment of a containerd that it has started, or nil.
	child environment
	// assignments are all that its settings make, those that lose included.
	assignments []string
	// dockerd is nil for any other product.
	dockerd *dockerd
}

// find returns the installed services, in the order of the table.
func (h Host) find(ctx context.Context) ([]service, error) {
	defaults, err := h.systemctl(ctx, "show-environment")
	if err != nil {
		return nil, err
	}
	var services []service
	for _, p := range products() {
		for _, name := range p.units {
			u, err := h.unit(ctx, name)
			if err != nil {
				return nil, err
			}
			if u.loaded {
				services = append(services, h.inspect(ctx, p, u, assignmentsIn(defaults, false)))
			}
		}
	}
	return services, nil
}

func (h Host) inspect(ctx context.Context, p product, u unit, defaults []string) service {
	s := service{product: p, unit: u, commandLine: u.execStart}

	// This is systemd's order: the last wins.
	s.assignments = slices.Concat(defaults, u.environment)
	for _, pattern := range u.environmentFiles {
		for _, path := range h.glob(pattern) {
			s.assignments = append(s.assignments, assignmentsIn(h.text(path), false)...)
		}
	}
	s.next = newEnvironment(s.assignments)
	maps.DeleteFunc(s.next, func(name, value string) bool {
		return slices.Contains(u.unset, name) || slices.Contains(u.unset, name+"="+value)
	})
	if p.script != "" {
		fromScript := assignmentsIn(h.text(p.script), true)
		s.assignments = append(s.assignments, fromScript...)
		maps.Copy(s.next, newEnvironment(fromScript))
	}

	if u.running {
		s.now = h.runningEnvironment(u.pid)
		s.commandLine += " " + strings.ReplaceAll(h.text(fmt.Sprintf("/proc/%d/cmdline", u.pid)), "\x00", " ")
		if p.embedsContainerd {
			s.child = h.containerdOf(u.pid)
		}
	}
	if p.docker {
		s.dockerd = h.inspectDocker(ctx, s)
	}
	return s
}

// runningEnvironment is that of a service's main process. k3s and RKE2 overwrite
// some of theirs to hide their arguments, so if nothing is left, their containerd's counts.
func (h Host) runningEnvironment(pid int) environment {
	if own := h.environmentOf(pid); len(own) > 0 {
		return own
	}
	return h.containerdOf(pid)
}

// environmentOf returns what a process was started with.
func (h Host) environmentOf(pid int) environment {
	return newEnvironment(strings.Split(h.text(fmt.Sprintf("/proc/%d/environ", pid)), "\x00"))
}

// containerdOf returns the environment of a process's child containerd, or nil.
func (h Host) containerdOf(pid int) environment {
	for _, path := range h.glob("/proc/[0-9]*/stat") {
		var child, parent int
		var state rune
		_, err := fmt.Sscanf(h.text(path), "%d (containerd) %c %d", &child, &state, &parent)
		if err == nil && parent == pid {
			return h.environmentOf(child)
		}
	}
	return nil
}
