package config

import (
	"fmt"
	"slices"
	"strings"
)

// maxWarnings keeps a file full of faults from filling the log.
const maxWarnings = 10

// warner notes something that was skipped or ignored.
type warner func(format string, args ...any)

func (s *Loaded) warn(format string, args ...any) {
	if len(s.Warnings) < maxWarnings {
		s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
	}
}

// about returns a warner whose warnings start with a file's path.
func (w warner) about(path string) warner {
	return func(format string, args ...any) { w("%s: %s", path, fmt.Sprintf(format, args...)) }
}

// misspelt reports whether name is within two edits of one of the keys, in any
// letter case, without being one of them.
func misspelt(name string, keys ...string) bool {
	name = strings.ToUpper(name)
	return !slices.Contains(keys, name) &&
		slices.ContainsFunc(keys, func(key string) bool { return withinEdits(name, key, 2) })
}

func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || edits == 0 {
		return len(a)+len(b) <= edits
	}
	return withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) || withinEdits(a[1:], b[1:], edits-1)
}
