package hostproxy

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// fault is what a unit does when it starts with the proxy that it refuses.
type fault int

const (
	exits fault = iota
	hangs
	crashesLater
)

type fakeUnit struct {
	environment, files, unset []string
	commandLine               string
	// requires is stopped and restarted with this unit's, and wants is only started with it.
	requires, wants string
	masked          bool
	// refuses is a proxy with which the unit has its fault.
	refuses string
	fault   fault
	// script has variables that a start script gives its child, and childName is that child's.
	script    []string
	childName string

	// dropIns are the paths and the text as of the last daemon-reload.
	dropIns    []string
	dropInText string

	state         string
	pid, childPID int
	variables     []string
	crashAt       time.Time
}

// add installs a unit and starts it.
func (m *fakeMachine) add(name string, u *fakeUnit) {
	m.units[name] = u
	m.systemctl("daemon-reload", "")
	m.start(name)
}

func (u *fakeUnit) settings() (files, unset []string) {
	files, unset = slices.Clone(u.files), slices.Clone(u.unset)
	for line := range strings.Lines(u.dropInText) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); {
		case key == "EnvironmentFile":
			files = append(files, strings.TrimPrefix(value, "-"))
		case key == "UnsetEnvironment" && value == "":
			unset = nil
		case key == "UnsetEnvironment":
			unset = append(unset, strings.Fields(value)...)
		}
	}
	return files, unset
}

var plainAssignment = regexp.MustCompile(`(?m)^(\w+)='?([^'\n]*)`)

func (m *fakeMachine) variables(given, files, unset []string) []string {
	text := "PATH=/bin\n" + strings.Join(given, "\n")
	for _, file := range files {
		text += "\n" + m.text(file)
	}
	byName := map[string]string{}
	for _, match := range plainAssignment.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(unset, match[1]) {
			byName[match[1]] = match[1] + "=" + match[2]
		}
	}
	return slices.Sorted(maps.Values(byName))
}

func (m *fakeMachine) startVariables(u *fakeUnit) []string {
	files, unset := u.settings()
	return m.variables(u.environment, files, unset)
}

func (m *fakeMachine) systemdRun(args []string) string {
	var given, files []string
	for _, arg := range args {
		if variable, found := strings.CutPrefix(arg, "--setenv="); found {
			given = append(given, variable)
		} else if file, found := strings.CutPrefix(arg, "--property=EnvironmentFile=-"); found {
			files = append(files, file)
		}
	}
	return strings.Join(m.variables(given, files, nil), "\x00") + "\x00"
}

func (m *fakeMachine) addProcess(name, unit string, parent int, variables []string) (pid int) {
	m.lastPID++
	dir := fmt.Sprintf("proc/%d/", m.lastPID)
	m.Write(dir+"stat", fmt.Sprintf("%d (%s) S %d%s %[1]d", m.lastPID, name, parent, strings.Repeat(" 0", 17)))
	m.Write(dir+"cgroup", "0::/system.slice/"+unit+".service\n")
	m.Write(dir+"environ", strings.Join(variables, "\x00"))
	return m.lastPID
}

func (m *fakeMachine) start(name string) {
	u := m.units[name]
	if m.tick(name); u.state == "active" || u.state == "activating" {
		return
	}
	for _, needed := range []string{u.requires, u.wants} {
		if needed != "" {
			m.start(needed)
		}
	}
	if u.requires != "" && m.units[u.requires].state != "active" {
		return
	}
	u.state, u.variables, u.crashAt = "active", m.startVariables(u), time.Time{}
	u.pid = m.addProcess("main", name, 1, u.variables)
	if u.script != nil {
		u.childPID = m.addProcess(cmp.Or(u.childName, "child"), name, u.pid, m.variables(slices.Concat(u.variables, u.script), nil, nil))
	}
	if u.refuses == "" || !slices.Contains(newEnvironment(u.variables).urls(), u.refuses) {
		return
	}
	switch u.fault {
	case exits:
		m.end(name, "failed")
	case hangs:
		u.state = "activating"
	case crashesLater:
		u.crashAt = time.Now().Add(4 * time.Second)
	}
}

// tick lets a unit crash when its time has come.
func (m *fakeMachine) tick(name string) {
	if u := m.units[name]; u.pid != 0 && !u.crashAt.IsZero() && time.Now().After(u.crashAt) {
		m.end(name, "failed")
	}
}

func (m *fakeMachine) end(name, state string) {
	u := m.units[name]
	for _, pid := range []int{u.pid, u.childPID} {
		m.must(os.RemoveAll(m.Path(fmt.Sprint("proc/", pid))))
	}
	u.state, u.pid = state, 0
}

// stop returns the units that it has stopped.
func (m *fakeMachine) stop(name string) []string {
	stopped := []string{name}
	for _, dependent := range m.dependents(name) {
		if m.units[dependent].pid != 0 {
			stopped = append(stopped, m.stop(dependent)...)
		}
	}
	m.end(name, "inactive")
	return stopped
}

func (m *fakeMachine) dependents(name string) []string {
	names := slices.Sorted(maps.Keys(m.units))
	return slices.DeleteFunc(names, func(other string) bool { return m.units[other].requires != name })
}

func (m *fakeMachine) systemctl(verb, name string) {
	switch verb {
	case "daemon-reload":
		for name, u := range m.units {
			u.dropIns, u.dropInText = m.host().Glob("/*/systemd/system/"+name+".service.d/[^.]*.conf"), ""
			slices.SortFunc(u.dropIns, func(a, b string) int { return cmp.Compare(path.Base(a), path.Base(b)) })
			for _, file := range u.dropIns {
				u.dropInText += m.text(file)
			}
		}
	case "reset-failed":
		if m.units[name].state == "failed" {
			m.units[name].state = "inactive"
		}
	case "stop":
		m.stop(name)
	case "start":
		m.start(name)
	case "restart":
		m.restarted = append(m.restarted, name)
		stopped := m.stop(name)
		// The power may fail between the stop and the start.
		_ = m.effect("start " + name)
		for _, name := range stopped {
			if required := m.units[name].requires; required == "" || name == stopped[0] || m.units[required].state == "active" {
				m.start(name)
			}
		}
	}
}

func (m *fakeMachine) show(patterns []string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m.units)) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name+".service") }) {
			m.showUnit(&text, name)
		}
	}
	for _, name := range patterns {
		if !strings.Contains(name, "*") && m.units[strings.TrimSuffix(name, ".service")] == nil {
			fmt.Fprintf(&text, "Id=%s\nLoadState=not-found\nActiveState=inactive\n\n", name)
		}
	}
	return text.String()
}

func (m *fakeMachine) showUnit(text *strings.Builder, name string) {
	m.tick(name)
	u, load, result := m.units[name], "loaded", "success"
	if u.masked {
		load = "masked"
	}
	if u.state == "failed" {
		result = "exit-code"
	}
	state := cmp.Or(u.state, "inactive")
	files, unset := u.settings()
	fmt.Fprintf(text, "Id=%s.service\nLoadState=%s\nActiveState=%s\nSubState=%s\nResult=%s\nMainPID=%d\nInvocationID=%[6]d\n",
		name, load, state, strings.Replace(state, "active", "running", 1), result, u.pid)
	fmt.Fprintf(text, "CanStart=yes\nCanStop=yes\nKillMode=process\nExecStart={ path=program ; argv[]=%s ; ignore_errors=no }\n", u.commandLine)
	fmt.Fprintf(text, "Environment=%s\nUnsetEnvironment=%s\nDropInPaths=%s\n",
		strings.Join(u.environment, " "), strings.Join(unset, " "), strings.Join(u.dropIns, " "))
	for _, file := range files {
		fmt.Fprintf(text, "EnvironmentFiles=%s (ignore_errors=yes)\n", file)
	}
	for _, dependent := range m.dependents(name) {
		fmt.Fprintf(text, "RequiredBy=%s.service \n", dependent)
	}
	text.WriteString("\n")
}
