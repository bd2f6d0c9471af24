package host

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Process is a process of the machine.
type Process struct {
	PID int
	// Name is the program's, cut to 15 characters.
	Name string
	// Started is in clock ticks since the boot.
	Started uint64
	// Unit is the innermost unit that it runs in.
	Unit string
	// Contained is set for a container, for its shim, and for whatever a shim has started.
	Contained bool

	parent int
}

// Processes returns those that are alive, in no order.
func (h Host) Processes() []Process {
	machine := h.pidNamespace(1)
	byPID := map[int]Process{}
	for _, dir := range h.Glob("/proc/[0-9]*") {
		if p, alive := h.process(dir); alive {
			p.Contained = p.Contained || h.pidNamespace(p.PID) != machine
			byPID[p.PID] = p
		}
	}
	var all []Process
	for _, p := range byPID {
		// The limit is for a loop, which a PID that is used again while /proc is read could make.
		for ancestor, depth := p, 0; ancestor.PID > 1 && depth < 64; ancestor, depth = byPID[ancestor.parent], depth+1 {
			p.Contained = p.Contained || ancestor.IsShim()
		}
		all = append(all, p)
	}
	return all
}

// IsShim reports whether the process is one that a runtime leaves beside each container.
func (p Process) IsShim() bool {
	return p.Name == "containerd-shim" || p.Name == "conmon" || p.Name == "conmonrs"
}

func (h Host) process(dir string) (p Process, alive bool) {
	// See proc_pid_stat(5). The name may hold spaces and parentheses.
	const state, parent, started = 0, 1, 19
	stat := h.Text(dir + "/stat")
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) <= started || fields[state] == "Z" {
		return p, false
	}
	p.Name = stat[open+1 : end]
	p.PID, _ = strconv.Atoi(path.Base(dir))
	p.parent, _ = strconv.Atoi(fields[parent])
	p.Started, _ = strconv.ParseUint(fields[started], 10, 64)

	for line := range strings.Lines(h.Text(dir + "/cgroup")) {
		if !strings.HasPrefix(line, "0::") && !strings.Contains(line, ":name=systemd:") {
			continue
		}
		groups := strings.Split(strings.TrimSpace(line), "/")
		slices.Reverse(groups)
		isUnit := func(name string) bool { return path.Ext(name) == ".service" || path.Ext(name) == ".scope" }
		if i := slices.IndexFunc(groups, isUnit); i >= 0 {
			p.Unit, p.Contained = groups[i], i > 0 // a runtime may keep its containers in groups below its own
		}
	}
	return p, true
}

func (h Host) pidNamespace(pid int) string {
	namespace, _ := os.Readlink(h.Path(fmt.Sprintf("/proc/%d/ns/pid", pid)))
	return namespace
}

// Environ returns the variables that a process was started with, as NAME=value. A program that sets its
// own title overwrites some of them, as k3s does, or all: then overwritten is set.
func (h Host) Environ(pid int) (variables []string, overwritten bool) {
	text := h.Text(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(text, "\x00"), text != "" && !strings.Contains(text, "=")
}

// CommandLine returns the arguments of a process, with spaces between them.
func (h Host) CommandLine(pid int) string {
	return strings.ReplaceAll(h.Text(fmt.Sprintf("/proc/%d/cmdline", pid)), "\x00", " ")
}

// RootOf returns the directory through which the files are seen as a process sees them.
func (h Host) RootOf(pid int) string {
	if root := fmt.Sprintf("/proc/%d/root", pid); h.Exists(root) {
		return root
	}
	return "/"
}
