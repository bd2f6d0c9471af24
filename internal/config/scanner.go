package config

import (
	"errors"
	"strings"
)

// scanner reads the words of an environment file or a systemd drop-in. It is our
// own because the dotenv libraries expand the $ in a password, and go-systemd's
// unit parser neither splits Environment= nor says on which line a fault is.
type scanner struct {
	rest string
	line int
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
		case c == '\\' && quote != '\'' && s.nextIsOneOf("\"'\\$`"):
			word.WriteString(s.take(1))
		default:
			word.WriteByte(c)
		}
	}
	if quote != 0 {
		return "", errors.New("has no closing quote")
	}
	return word.String(), nil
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
