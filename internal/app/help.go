package app

import (
	"slices"
	"strings"

	"github.com/alecthomas/kingpin/v2"
)

const helpTemplate = `{{with .Context.SelectedCommand -}}
Usage: {{$.App.Name}} {{.FullCommand}}{{if .Commands}} <command>{{end}} [flags]

{{.Help|Wrap 0}}
{{- with .FlattenedCommands}}
Commands:
{{commandRows .|FormatTwoColumns}}
{{- end}}
Flags:
{{flagsOf .FullCommand .Flags $.App.Flags|FlagsToTwoColumns|FormatTwoColumns}}
{{- else -}}
Usage: {{.App.Name}} [command] [flags]

{{.App.Help|Wrap 0}}
Commands:
{{commandRows .App.FlattenedCommands|FormatTwoColumns}}
Each command has its own --help. The flags of serve:
{{.App.Flags|FlagsToTwoColumns|FormatTwoColumns}}
{{- end}}`

// useHelpTemplate puts the commands first, and shows each only the flags that it uses.
// It accepts the others too, so that one list of flags can serve several commands.
func useHelpTemplate(cli *kingpin.Application) {
	cli.UsageTemplate(helpTemplate).UsageFuncs(map[string]any{
		"commandRows": func(commands []*kingpin.CmdModel) (rows [][2]string) {
			for _, command := range commands {
				if command.Name != "help" {
					rows = append(rows, [2]string{command.FullCommand, command.Help})
				}
			}
			return rows
		},
		"flagsOf": func(command string, own, shared []*kingpin.FlagModel) []*kingpin.FlagModel {
			unused := func(flag *kingpin.FlagModel) bool {
				return flag.Name != "help" && !uses(Command(command), flag.Name)
			}
			return slices.Concat(own, slices.DeleteFunc(slices.Clone(shared), unused))
		},
	})
}

// uses reports whether a command uses one of the flags that all accept.
func uses(command Command, flag string) bool {
	switch command {
	case CommandServe:
		return true
	case CommandDetect:
		return !strings.HasPrefix(flag, "web.") &&
			!slices.Contains([]string{"cache.ttl", "notices.interval", "config.check", "version"}, flag)
	case CommandCheck:
		return slices.Contains(
			[]string{"config.file", "proxy.file", "tls.ca-file", "connectivity.url", "detection.timeout"}, flag)
	default:
		return false
	}
}
