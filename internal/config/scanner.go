package config

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// scanner reads the words of an environment file or a systemd drop-in. It is our
// own because the dotenv libraries expand the $ in a password, and go-systemd's
// unit parser neither splits Environment= nor says on which line a fault is.
type scanner struct {
	rest string
	line int
	// inDropIn is set for systemd's escapes, instead of the shell's.
	inDropIn bool
}

// word reads up to white space that is outside quotes. A proxy's value never
// spans lines, so there a missing quote is caught on its own line.
func (s *scanner) word(multiline bool) (string, error) {
	var word strings.Builder
	var quote byte
	for s.rest != "" {
		c := s.rest[0]
		if quote == 0 && s.atEndOfWord() || c == '\n' && !multiline {
			break
		}
		s.take(1)
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '\\' && strings.HasPrefix(s.rest, "\n"):
			s.take(1)
		case c == '\\':
			word.WriteString(s.escaped(quote))
		default:
			word.WriteByte(c)
		}
	}
	if quote != 0 {
		return "", errors.New("has no closing quote")
	}
	return word.String(), nil
}

var (
	numericEscape = fact.NewPattern(`^(?:x[[:xdigit:]]{2}|[0-3][0-7]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
	// A shell would drop the backslash before a letter too, but in DOMAIN\user it is meant.
	bareEscape = fact.NewPattern(`\\([^\pL\pN])`)
)

// escaped reads what follows a backslash, and returns what the two stand for.
func (s *scanner) escaped(quote byte) string {
	if code := numericEscape.Regexp().FindString(s.rest); s.inDropIn && code != "" {
		if text, err := strconv.Unquote(`"\` + code + `"`); err == nil {
			s.take(len(code))
			return text
		}
	}
	next, _ := utf8.DecodeRuneInString(s.rest)
	special := s.nextIsOneOf("\"\\$`")
	switch {
	case s.inDropIn && (special || next == '\''), quote == '"' && special:
		return s.take(1)
	case !s.inDropIn && quote == 0 && s.rest != "" && !unicode.IsLetter(next) && !unicode.IsNumber(next):
		return s.take(1)
	default:
		return `\`
	}
}

func (s *scanner) nextIsOneOf(chars string) bool {
	return s.rest != "" && strings.Contains(chars, s.rest[:1])
}

// atEndOfWord is true at white space, and at a semicolon that ends a shell statement.
func (s *scanner) atEndOfWord() bool {
	if after, found := strings.CutPrefix(s.rest, ";"); found {
		return after == "" || strings.ContainsAny(after[:1], " \t\n") || strings.HasPrefix(after, "export ")
	}
	return s.nextIsOneOf(" \t\n")
}

// skipContinuations skips backslashes that end a line.
func (s *scanner) skipContinuations() {
	for strings.HasPrefix(s.rest, "\\\n") {
		s.take(2)
	}
}

// skipSpaces stays on the line, or those that continue it.
func (s *scanner) skipSpaces() {
	for s.skipContinuations(); s.nextIsOneOf(" \t"); s.skipContinuations() {
		s.take(1)
	}
}

// peekLine returns the rest of the line without reading it.
func (s *scanner) peekLine() string {
	text, _, _ := strings.Cut(s.rest, "\n")
	return text
}

// restOfLine reads to the end of the line, and on past a backslash there.
func (s *scanner) restOfLine() string {
	var all strings.Builder
	for {
		text := s.peekLine()
		s.take(len(text) + 1)
		text, continues := strings.CutSuffix(text, `\`)
		all.WriteString(text)
		if !continues || s.rest == "" {
			return all.String()
		}
	}
}

func (s *scanner) take(n int) string {
	taken := s.rest[:min(n, len(s.rest))]
	s.rest, s.line = s.rest[len(taken):], s.line+strings.Count(taken, "\n")
	return taken
}
