// Package flags has the kinds of flag that both programs use. Their errors name the flag, which kingpin's do not.
package flags

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/model"
	"github.com/xhit/go-str2duration/v2"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

// ErrAnswered means that the help or the version has been printed, and the program should exit.
var ErrAnswered = errors.New("help or version printed")

// Parse returns the command that args ask for. Help goes to stdout.
func Parse(cli *kingpin.Application, args []string, stdout io.Writer) (string, error) {
	answered := false
	cli.UsageWriter(stdout).Terminate(func(int) { answered, cli = true, cli.UsageWriter(io.Discard) })
	command, err := cli.Parse(args)
	switch {
	case answered:
		return "", ErrAnswered
	case err == nil:
		return command, nil
	case strings.HasPrefix(err.Error(), "unexpected "): // this is what kingpin calls a mistyped command
		var names []string
		for _, known := range cli.Model().Commands {
			if known.Name != "help" {
				names = append(names, known.Name)
			}
		}
		err = fmt.Errorf("%w; the commands are %s", err, strings.Join(names, ", "))
	}
	return "", fmt.Errorf("%w; see --help", err)
}

type value struct {
	name string
	set  func(string) error
}

func (v value) String() string { return "" }

func (v value) Set(text string) error {
	if err := v.set(text); err != nil {
		return fmt.Errorf("--%s: %w", v.name, err)
	}
	return nil
}

// Parsed calls set with the flag's text.
func Parsed(flag *kingpin.FlagClause, set func(string) error) {
	flag.SetValue(value{flag.Model().Name, set})
}

type repeatedValue struct{ value }

// IsCumulative tells kingpin that the flag may be given more than once.
func (repeatedValue) IsCumulative() bool { return true }

// Repeated calls add each time the flag is given.
func Repeated(flag *kingpin.FlagClause, add func(string) error) {
	flag.SetValue(repeatedValue{value{flag.Model().Name, add}})
}

// LastOf takes the last value given, so that a user's arguments replace those of the unit or the chart.
func LastOf(flag *kingpin.FlagClause, target *string) {
	Repeated(flag, func(text string) error {
		*target = text
		return nil
	})
}

// OneOf accepts the choices in any letter case. The first is the default.
func OneOf(flag *kingpin.FlagClause, target *string, choices ...string) {
	Parsed(flag.Default(choices[0]), Choose(target, choices))
}

// Choose returns a function for Parsed that accepts the choices in any letter case.
func Choose(target *string, choices []string) func(string) error {
	return func(text string) error {
		if *target = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(choices, *target) {
			return fmt.Errorf("%q is not one of %v", text, choices)
		}
		return nil
	}
}

// Duration accepts days and weeks too.
func Duration(flag *kingpin.FlagClause, target *time.Duration, preset, least time.Duration) {
	Parsed(flag.Default(model.Duration(preset).String()), func(text string) (err error) {
		if *target, err = str2duration.ParseDuration(text); err != nil {
			return fmt.Errorf("%q is not a duration such as 500ms, 10s or 5m", text)
		}
		if *target < least {
			return fmt.Errorf("%s is too short", text)
		}
		return nil
	})
}

// Output adds --output. The first format is the default.
func Output(command *kingpin.CmdClause, target *string, formats ...string) {
	OneOf(command.Flag("output", "The format of the result: "+strings.Join(formats, ", ")+"."), target, formats...)
}

// OutputFile adds --output.file.
func OutputFile(command *kingpin.CmdClause, target *string) {
	command.Flag("output.file", "Replace this file atomically instead of printing. - prints.").
		PlaceHolder("FILE").StringVar(target)
}

// ConnectivityURL adds --connectivity.url.
func ConnectivityURL(add func(name, help string) *kingpin.FlagClause, targets *[]config.Target) {
	flag := add("connectivity.url", "An https URL that must be reachable. Repeatable.").PlaceHolder("URL")
	Repeated(flag, func(text string) (err error) {
		if strings.TrimSpace(text) != "" {
			*targets, err = config.AddTarget(*targets, text)
		}
		return err
	})
}
