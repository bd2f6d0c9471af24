package hostproxy

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// unit is what systemctl show says about a service.
type unit struct {
	name   string
	loaded bool
	// state is such as "active (running)".
	state string
	// active is set once it has started. running is set while it is starting, too.
	active, running bool
	// stopped is set if systemd will not start it again by itself.
	stopped bool
	pid     int
	// invocation changes with each start.
	invocation string
	execStart  string

	environment      []string
	environmentFiles []string
	unset            []string
}

func (h Host) systemctl(ctx context.Context, args ...string) (string, error) {
	return h.command(ctx, "systemctl", args...)
}

func (h Host) unit(ctx context.Context, name string) (unit, error) {
	out, err := h.systemctl(ctx, "show", name+".service",
		"--property=LoadState,ActiveState,SubState,MainPID,InvocationID,"+
			"ExecStart,Environment,EnvironmentFiles,UnsetEnvironment")
	if err != nil {
		return unit{}, err
	}
	u := unit{name: name}
	properties := map[string]string{}
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		properties[key] += value
		if path, _, _ := strings.Cut(value, " (ignore_errors="); key == "EnvironmentFiles" && path != "" {
			u.environmentFiles = append(u.environmentFiles, path)
		}
	}
	state, subState := properties["ActiveState"], properties["SubState"]
	u.pid, _ = strconv.Atoi(properties["MainPID"])
	u.loaded = properties["LoadState"] == "loaded"
	u.state = state + " (" + subState + ")"
	u.active = u.pid > 0 && (state == "active" || state == "reloading")
	// A service may hang in its start because its proxy is out of reach. One that waits
	// for systemd to restart it has no process, and will get the new settings by itself.
	u.running = u.active || u.pid > 0 && state == "activating"
	u.stopped = state == "failed" || state == "inactive"
	u.invocation, u.execStart = properties["InvocationID"], properties["ExecStart"]
	u.environment, u.unset = words(properties["Environment"]), words(properties["UnsetEnvironment"])
	return u, nil
}

// words splits a list as systemctl prints it.
func words(list string) []string {
	all := regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`).FindAllString(list, -1)
	for i, word := range all {
		if inner, quoted := strings.CutPrefix(word, `"`); quoted {
			all[i] = unescape(strings.TrimSuffix(inner, `"`))
		}
	}
	return all
}

func dropInPath(unit string) string {
	return "/etc/systemd/system/" + unit + ".service.d/" + dropInName
}
