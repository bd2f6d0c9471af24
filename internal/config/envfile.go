package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// This scanner reads environment files and systemd drop-ins. It is our own
// because the dotenv libraries expand the $ in a password, and go-systemd's unit
// parser neither splits Environment= nor says on which line a fault is.

var (
	assignmentStart = fact.NewPattern(`^((?i:export|declare[ \t]+-x)[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*`)
	// nextAssignment matches what separates two assignments on a shell line, and
	// the start of the second. A password may hold ";x=", so that is not enough.
	nextAssignment = fact.NewPattern(`([ \t]*(?:;|&&)[ \t]*)(?:export[ \t]+\w+|\w+_(?i:proxy)=)|((?:[ \t]*(?:;|&&))?[ \t]+)[A-Za-z_]\w*=`)
	// harmless matches a comment, a section, or the export of what is already set.
	harmless      = fact.NewPattern(`^(?:[#;]|\[[A-Za-z-]+\][ \t]*$|export(?:[ \t]+\w+)+[ \t;]*(?:#.*)?$)`)
	mentionsProxy = fact.NewPattern(`(?i)\b(?:https?|no|all)_proxy\b`)
	lineComment   = fact.NewPattern(`(?:^|[ \t])#.*`)
)

// maxPerLine keeps the time for one line linear in its length.
const maxPerLine = 32

type scanner struct {
	rest string
	line int
	// onLine counts the assignments so far on a line that has several.
	onLine    int
	variables variables
	// doubt is why the file cannot be taken to mean "direct".
	doubt error
}

func parseEnvironment(text []byte, warn warner) (fetch.Proxy, error) {
	s := scanner{rest: string(text), line: 1, variables: newVariables(warn)}
	for s.rest != "" {
		if err := s.statement(); err != nil {
			return fetch.Proxy{}, err
		}
	}
	if s.variables.switchedOff {
		return fetch.Proxy{}, nil
	}
	proxy, err := s.variables.proxy()
	if err == nil && proxy.HTTP == "" && proxy.HTTPS == "" {
		err = s.doubt
	}
	return proxy, err
}

func (s *scanner) statement() error {
	s.rest = strings.TrimLeft(s.rest, " \t")
	line := s.line
	text, _, _ := strings.Cut(s.rest, "\n")
	match := assignmentStart.FindStringSubmatch(text)
	switch {
	case strings.ContainsAny(text, "\x00\r"):
		return fmt.Errorf("line %d: holds a NUL or a lone CR; save the file as UTF-8 with LF or CRLF line ends", line)
	case s.onLine > maxPerLine:
		return fmt.Errorf("line %d: sets more than %d variables", line, maxPerLine)
	case match == nil:
		s.take(len(text) + 1)
		if s.onLine = 0; text == "" || harmless.Matches(text) {
			return nil
		}
		if name := mentionsProxy.Find(text); name != "" && !strings.EqualFold(name, "all_proxy") {
			return fmt.Errorf("line %d: want %s=value", line, name)
		}
		s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: want NAME=value, and the file sets no proxy", line))
		return nil
	}
	name, shell := match[2], match[1] != "" || s.onLine > 0
	if shell && nextAssignment.Matches(text[len(strings.TrimRight(match[0], " \t")):]) { // the value may be empty
		match[0] = strings.TrimRight(match[0], " \t")
	}
	s.take(len(match[0]))
	if strings.EqualFold(name, "Environment") || strings.EqualFold(name, "DefaultEnvironment") { // AKS writes the second
		return s.environment()
	}
	if name == "EnvironmentFile" {
		s.doubt = fmt.Errorf("line %d: EnvironmentFile is not followed; give that file as --proxy.file", line)
	}
	ours := isProxyKey(name) && !strings.EqualFold(name, "ALL_PROXY")
	value, err := s.value(ours, shell || isProxyKey(name) || strings.Contains(text, "export "))
	switch {
	case err != nil && ours:
		return fmt.Errorf("line %d: %s %w", line, name, err)
	case err != nil:
		return fmt.Errorf("line %d: a value %w", line, err)
	case !isProxyKey(name) && !strings.HasPrefix(value, "$") && mentionsProxy.Matches(value):
		s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: a proxy variable is inside another value", line))
	}
	return s.variables.set(assignment{name, value, line})
}

// value reads the right side of NAME=value. Unless it starts with a quote it is
// taken as it is, quotes included, as systemd takes it. With shell, it ends
// where another assignment starts.
func (s *scanner) value(ours, shell bool) (value string, err error) {
	quoted := strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, `'`)
	if quoted {
		value, err = s.word(!ours)
	}
	after := s.restOfStatement(shell)
	switch {
	case !quoted:
		return strings.TrimSpace(after), nil
	case err == nil && ours && after != "":
		err = errors.New("has text after its closing quote")
	}
	return value + after, err
}

// restOfStatement reads to the end of the line or, with shell, to the next
// assignment on it. It leaves out a comment.
func (s *scanner) restOfStatement(shell bool) string {
	rest, line := s.rest, s.line
	text := lineComment.ReplaceAllString(s.restOfLine(), "")
	if next := nextAssignment.FindStringSubmatchIndex(text); shell && next != nil {
		// Read again, up to the end of the separator. text lacks the continuations.
		s.rest, s.line = rest, line
		for range max(next[3], next[5]) {
			for strings.HasPrefix(s.rest, "\\\n") {
				s.take(2)
			}
			s.take(1)
		}
		for strings.HasPrefix(s.rest, "\\\n") {
			s.take(2)
		}
		s.onLine++
		return text[:next[0]]
	}
	if s.onLine = 0; shell {
		return strings.TrimRight(text, " \t;")
	}
	return strings.TrimRight(text, " \t")
}

// environment reads the list of a drop-in's Environment=.
func (s *scanner) environment() error {
	for first := true; ; first = false {
		for strings.HasPrefix(s.rest, " ") || strings.HasPrefix(s.rest, "\t") || strings.HasPrefix(s.rest, "\\\n") {
			s.take(1 + strings.Count(s.rest[:1], `\`))
		}
		if s.rest == "" || s.rest[0] == '\n' || s.rest[0] == '#' {
			if s.restOfLine(); first {
				s.variables.assignments = nil // an empty list undoes those before it
			}
			return nil
		}
		line := s.line
		word, err := s.word(false)
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case err != nil:
			return fmt.Errorf("line %d: Environment %w", line, err)
		case isProxyKey(name) && !assigns:
			return fmt.Errorf("line %d: want %s=value, with no spaces around =", line, name)
		case !assigns, !isProxyKey(name) && mentionsProxy.Matches(word):
			s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: Environment wants items of the form NAME=value", line))
		default:
			if err := s.variables.set(assignment{name, strings.ReplaceAll(value, "%%", "%"), line}); err != nil {
				return err
			}
		}
	}
}

// word reads up to white space that is outside quotes. A proxy's value never
// spans lines, so there a missing quote is caught on its own line.
func (s *scanner) word(multiline bool) (string, error) {
	var word strings.Builder
	var quote byte
	for s.rest != "" {
		c := s.rest[0]
		if quote == 0 && (c == ' ' || c == '\t' || c == ';' && s.endsStatement()) || c == '\n' && (quote == 0 || !multiline) {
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
		case c == '\\' && quote != '\'' && s.rest != "" && strings.Contains("\"'\\$`", s.rest[:1]):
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

// endsStatement reports whether the semicolon at the start of the rest ends a shell statement.
func (s *scanner) endsStatement() bool {
	after := s.rest[1:]
	return after == "" || strings.ContainsAny(after[:1], " \t\n") || strings.HasPrefix(after, "export ")
}

// restOfLine reads to the end of the line, and on past a backslash there.
func (s *scanner) restOfLine() string {
	var all strings.Builder
	for {
		text, _, _ := strings.Cut(s.rest, "\n")
		s.take(len(text) + 1)
		text, continues := strings.CutSuffix(text, `\`)
		if all.WriteString(text); !continues || s.rest == "" {
			return all.String()
		}
	}
}

func (s *scanner) take(n int) string {
	taken := s.rest[:min(n, len(s.rest))]
	s.rest, s.line = s.rest[len(taken):], s.line+strings.Count(taken, "\n")
	return taken
}
