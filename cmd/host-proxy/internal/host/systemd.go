package host

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Unit is what systemctl show says about a unit. A field with the name of a property has its value.
type Unit struct {
	// Name has its suffix, such as .service.
	Name                                     string
	LoadState, ActiveState, SubState, Result string
	Type, KillMode, User, UnitFileState      string
	InvocationID                             string
	MainPID, ControlPID, NRestarts           int
	// HasJob is set while a start, a stop or a restart is queued or under way.
	HasJob                              bool
	CanStart, CanStop, NeedDaemonReload bool
	// CommandLine is ExecStart, with its variables not yet expanded, and Program its first word.
	CommandLine, Program string
	// StartWasCancelled is set if systemctl stop has ended its start. That leaves it failed, though it was on purpose.
	StartWasCancelled bool

	Environment, UnsetEnvironment []string
	EnvironmentFiles              []EnvironmentFile
	DropInPaths                   []string
	// Dependents are the units that systemd stops or restarts with this one.
	Dependents         []string
	After, TriggeredBy []string
}

// EnvironmentFile is a file, or a pattern, from which a unit takes variables.
type EnvironmentFile struct {
	Path     string
	Optional bool
}

// ShortName returns the name as people write it: without .service.
func (u Unit) ShortName() string {
	return strings.TrimSuffix(u.Name, ".service")
}

// Loaded is false for a unit that is masked, has no file, or has a broken one.
func (u Unit) Loaded() bool {
	return u.LoadState == "loaded"
}

// Up reports whether the unit has finished starting.
func (u Unit) Up() bool {
	return u.ActiveState == "active" || u.ActiveState == "reloading"
}

// Inactive reports whether nothing of the unit is running, starting or stopping.
func (u Unit) Inactive() bool {
	return u.ActiveState == "inactive" || u.ActiveState == "failed"
}

// Down reports whether the unit is inactive, and systemd will not start it by itself.
func (u Unit) Down() bool {
	return u.Inactive() && !u.HasJob
}

// State returns the state as systemctl status prints it.
func (u Unit) State() string {
	if u.ActiveState == u.SubState {
		return u.ActiveState
	}
	return u.ActiveState + " (" + u.SubState + ")"
}

// Systemctl runs systemctl.
func (h Host) Systemctl(ctx context.Context, args ...string) error {
	_, err := h.Run(ctx, "systemctl", args...)
	return err
}

const unitProperties = "Id,LoadState,ActiveState,SubState,Result,Type,KillMode,User,UnitFileState,InvocationID," +
	"MainPID,ControlPID,NRestarts,Job,CanStart,CanStop,NeedDaemonReload,ExecStart,ExecStartPre," +
	"Environment,UnsetEnvironment,EnvironmentFiles,DropInPaths,After,TriggeredBy," +
	"RequiredBy,RequisiteOf,BoundBy,ConsistsOf,PropagatesStopTo"

// Units returns each of the named units once, also one that does not exist. A pattern matches those that
// systemd has in memory.
func (h Host) Units(ctx context.Context, names ...string) ([]Unit, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := h.Run(ctx, "systemctl", append([]string{"show", "--property=" + unitProperties, "--"}, names...)...)
	var units []Unit
	for block := range strings.SplitSeq(out, "\n\n") {
		u := parseUnit(block)
		if u.Name != "" && !slices.ContainsFunc(units, func(other Unit) bool { return other.Name == u.Name }) {
			units = append(units, u)
		}
	}
	return units, err
}

// Unit returns one unit.
func (h Host) Unit(ctx context.Context, name string) (Unit, error) {
	units, err := h.Units(ctx, name)
	if err != nil {
		return Unit{}, err
	}
	if len(units) == 0 {
		return Unit{}, fmt.Errorf("systemctl says nothing about %s", name)
	}
	return units[0], nil
}

var execStart = regexp.MustCompile(`path=(.*?) ; argv\[\]=(.*?) ; ignore_errors=`)

func parseUnit(block string) Unit {
	var u Unit
	p := map[string]string{}
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		p[key] += value
		if path, optional, found := strings.Cut(value, " (ignore_errors="); key == "EnvironmentFiles" && found {
			u.EnvironmentFiles = append(u.EnvironmentFiles, EnvironmentFile{Path: path, Optional: optional == "yes)"})
		}
	}
	u.Name, u.LoadState, u.ActiveState, u.SubState = p["Id"], p["LoadState"], p["ActiveState"], p["SubState"]
	u.Result, u.Type, u.KillMode, u.User = p["Result"], p["Type"], p["KillMode"], p["User"]
	u.UnitFileState, u.InvocationID = p["UnitFileState"], p["InvocationID"]
	u.MainPID, _ = strconv.Atoi(p["MainPID"])
	u.ControlPID, _ = strconv.Atoi(p["ControlPID"])
	u.NRestarts, _ = strconv.Atoi(p["NRestarts"])
	u.HasJob = p["Job"] != "" && p["Job"] != "0"
	u.CanStart, u.CanStop = p["CanStart"] == "yes", p["CanStop"] == "yes"
	u.NeedDaemonReload = p["NeedDaemonReload"] == "yes"
	if match := execStart.FindStringSubmatch(p["ExecStart"]); match != nil {
		u.Program, u.CommandLine = match[1], match[2]
	}
	u.StartWasCancelled = u.Result == "signal" && strings.Contains(p["ExecStartPre"], "status=15/TERM")
	u.Environment, u.UnsetEnvironment = words(p["Environment"]), words(p["UnsetEnvironment"])
	u.DropInPaths, u.After, u.TriggeredBy = words(p["DropInPaths"]), words(p["After"]), words(p["TriggeredBy"])
	for _, key := range []string{"RequiredBy", "RequisiteOf", "BoundBy", "ConsistsOf", "PropagatesStopTo"} {
		u.Dependents = append(u.Dependents, words(p[key])...)
	}
	return u
}

var (
	word     = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`)
	unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", `\n`, "\n", `\t`, "\t")
)

// words splits a list as systemctl prints it.
func words(list string) []string {
	all := word.FindAllString(list, -1)
	for i, text := range all {
		if inner, quoted := strings.CutPrefix(text, `"`); quoted {
			all[i] = unescape.Replace(strings.TrimSuffix(inner, `"`))
		}
	}
	return all
}

// runAsUnit is a shell command that runs its arguments as a transient unit, and waits for their output.
// systemd-run's own --pipe would need a D-Bus daemon, which a minimal machine lacks.
const runAsUnit = `exec systemd-run --quiet --collect --property=Type=oneshot --property=LogLevelMax=crit ` +
	`--property=DefaultDependencies=no --property=StandardOutput=file:/proc/$$/fd/1 "$@"`

// StartVariables returns the variables that a start of the unit would set, as NAME=value, before its
// UnsetEnvironment applies. systemd itself reads the files.
func (h Host) StartVariables(ctx context.Context, u Unit) ([]string, error) {
	// A value could be a password, so a marker stands for it on the command line.
	const marker = "=@host-proxy:unit@"
	args := []string{"-c", runAsUnit, "sh"}
	inUnit := map[string]string{}
	for _, variable := range u.Environment {
		name, _, _ := strings.Cut(variable, "=")
		inUnit[name+marker] = variable
		args = append(args, "--setenv="+name+marker)
	}
	for _, file := range u.EnvironmentFiles {
		args = append(args, "--property=EnvironmentFile=-"+file.Path)
	}
	out, err := h.Run(ctx, "sh", append(args, "env", "-0")...)
	if err == nil && out == "" { // there is always a PATH
		err = errors.New("it printed nothing")
	}
	if err != nil {
		return nil, fmt.Errorf("systemd-run cannot read the variables of %s: %w", u.ShortName(), err)
	}
	variables := strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
	for i, variable := range variables {
		if original, marked := inUnit[variable]; marked {
			variables[i] = original
		}
	}
	return variables, nil
}
