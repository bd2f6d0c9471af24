package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var dropInLine = fact.NewPattern(`(?m)^[ \t]*(?:(?i:\[(?:Service|Manager)\])|` +
	`(?:Default)?Environment[ \t]*=[ \t]*["']?[\w-]+=|EnvironmentFile=)`)

// isDropIn tells systemd's syntax from the shell's, in which ENVIRONMENT is a name like any other.
func isDropIn(text []byte) bool {
	return dropInLine.Regexp().Match(text)
}

// readDropIn reads the Environment= lines of a systemd drop-in.
func readDropIn(s *scanner, v *variables) error {
	for s.skipSpaces(); s.rest != ""; s.skipSpaces() {
		text := s.peekLine()
		key, _, _ := strings.Cut(text, "=")
		switch name := strings.ToLower(strings.TrimSpace(key)); {
		case s.nextIsOneOf("#;"):
			s.take(len(text) + 1)
		case key != text && (name == "environment" || name == "defaultenvironment"): // AKS writes the second
			s.take(len(key) + 1)
			if err := readEnvironmentList(s, v); err != nil {
				return err
			}
		case isProxyKey(strings.TrimPrefix(name, "export ")):
			return fmt.Errorf(`line %d: in a systemd drop-in, write Environment="%s=value"`,
				s.line, strings.TrimSpace(key))
		case name == "environmentfile":
			v.notDirect(s.line, "EnvironmentFile is not followed; give that file as --proxy.file")
			s.restOfLine()
		default:
			if name != "unsetenvironment" && mentionsProxy.Matches(text) {
				v.notDirect(s.line, "a proxy variable is outside Environment=")
			}
			v.warnIfRestOfList(s.line, text)
			s.restOfLine()
		}
	}
	return nil
}

// readEnvironmentList reads what follows Environment=.
func readEnvironmentList(s *scanner, v *variables) error {
	atEnd := func() bool {
		s.skipSpaces()
		return s.rest == "" || s.nextIsOneOf("\n#;")
	}
	if atEnd() {
		v.assignments = nil // an empty list undoes those before it
	}
	for count := 0; !atEnd(); count++ {
		line := s.line
		word, err := s.word(false)
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case count == maxPerLine:
			return tooManyOn(line)
		case err != nil:
			return fmt.Errorf("line %d: Environment %w", line, err)
		case isProxyKey(name) && !assigns:
			return fmt.Errorf("line %d: want %s=value, with no spaces around =", line, name)
		case !assigns, !isProxyKey(name) && mentionsProxy.Matches(word):
			v.notDirect(line, "Environment wants items of the form NAME=value")
		default:
			a := assignment{name, strings.ReplaceAll(value, "%%", "%"), line}
			if err := cmp.Or(checkRestOfLine(a, s.peekLine()), v.set(a)); err != nil {
				return err
			}
		}
	}
	s.restOfLine()
	return nil
}
