package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/model"
	"github.com/xhit/go-str2duration/v2"
)

// value is a kingpin.Value whose errors name the flag, which kingpin's do not.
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

func parsed(flag *kingpin.FlagClause, set func(string) error) {
	flag.SetValue(value{flag.Model().Name, set})
}

type repeatedValue struct{ value }

// IsCumulative tells kingpin that the flag may be given more than once.
func (repeatedValue) IsCumulative() bool { return true }

func repeated(flag *kingpin.FlagClause, add func(string) error) {
	flag.SetValue(repeatedValue{value{flag.Model().Name, add}})
}

// lastOf takes the last value given, so that a user's arguments replace those of the unit or the chart.
func lastOf(flag *kingpin.FlagClause, target *string) {
	repeated(flag, func(text string) error {
		*target = text
		return nil
	})
}

// oneOf accepts the choices in any letter case. The first is the default.
func oneOf(flag *kingpin.FlagClause, target *string, choices ...string) {
	parsed(flag.Default(choices[0]), choose(target, choices))
}

func choose(target *string, choices []string) func(string) error {
	return func(text string) error {
		if *target = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(choices, *target) {
			return fmt.Errorf("%q is not one of %v", text, choices)
		}
		return nil
	}
}

func duration(flag *kingpin.FlagClause, target *time.Duration, preset, least time.Duration) {
	parsed(flag.Default(model.Duration(preset).String()), func(text string) (err error) {
		if *target, err = str2duration.ParseDuration(text); err != nil {
			return fmt.Errorf("%q is not a duration such as 500ms, 10s or 5m", text)
		}
		if *target < least {
			return fmt.Errorf("%s is too short", text)
		}
		return nil
	})
}
