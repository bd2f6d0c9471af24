package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// This scanner reads environment files and systemd drop-ins. It is our own
// because the dotenv libraries expand the $ in a password, and go-systemd's unit
// parser neither splits Environment= nor says on which line a fault is.

var (
	assignmentStart = regexp.MustCompile(`^(?:(?i:export|declare[ \t]+-x)[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*`)
	// harmless matches a comment, a section, or the export of what is already set.
	harmless      = regexp.MustCompile(`^(?:$|[#;]|\[[A-Za-z-]+\][ \t]*$|export(?:[ \t]+\w+)+[ \t]*$)`)
	mentionsProxy = regexp.MustCompile(`(?i)\b(?:https?|no)_proxy\b`)
	lineComment   = regexp.MustCompile(`(?:^|[ \t])#.*`)
)

type scanner struct {
	rest string
	line int
	// found holds the assignments to proxy variables, and to no others.
	found []assignment
	// doubt is why the file cannot be taken to mean "direct".
	doubt error
}

func parseEnvironment(text []byte) (fetch.Proxy, error) {
	s := scanner{rest: string(text), line: 1}
	for s.rest != "" {
		if err := s.statement(); err != nil {
			return fetch.Proxy{}, err
		}
	}
	proxy, err := proxyOf(s.found)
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
	case match == nil:
		s.take(len(text) + 1)
		if harmless.MatchString(text) {
			return nil
		}
		if name := mentionsProxy.FindString(text); name != "" {
			return fmt.Errorf("line %d: want %s=value", line, name)
		}
		s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: want NAME=value, and the file sets no proxy", line))
		return nil
	}
	s.take(len(match[0]))
	name := match[1]
	if strings.EqualFold(name, "Environment") || strings.EqualFold(name, "DefaultEnvironment") { // AKS writes the second
		return s.environment()
	}
	if name == "EnvironmentFile" {
		s.doubt = fmt.Errorf("line %d: EnvironmentFile is not followed; give that file as --proxy.file", line)
	}
	value, err := s.value(isProxyKey(name))
	switch {
	case err != nil && isProxyKey(name):
		return fmt.Errorf("line %d: %s %w", line, name, err)
	case err != nil:
		return fmt.Errorf("line %d: a value %w", line, err)
	case isProxyKey(name):
		s.found = append(s.found, assignment{name, value, line})
	case mentionsProxy.MatchString(value):
		s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: a proxy variable is inside another value", line))
	}
	return nil
}

// value reads the right side of NAME=value. Unless it starts with a quote it is
// taken as it stands, quotes and all, as systemd takes it.
func (s *scanner) value(ours bool) (string, error) {
	if !strings.HasPrefix(s.rest, `"`) && !strings.HasPrefix(s.rest, `'`) {
		return strings.TrimSpace(lineComment.ReplaceAllString(s.restOfLine(), "")), nil
	}
	value, err := s.word(!ours)
	after := strings.TrimRight(lineComment.ReplaceAllString(s.restOfLine(), ""), " \t")
	if err == nil && ours && after != "" {
		err = errors.New("has text after its closing quote")
	}
	return value + after, err
}

// environment reads the list of a drop-in's Environment=.
func (s *scanner) environment() error {
	for first := true; ; first = false {
		for strings.HasPrefix(s.rest, " ") || strings.HasPrefix(s.rest, "\t") || strings.HasPrefix(s.rest, "\\\n") {
			s.take(1 + strings.Count(s.rest[:1], `\`))
		}
		if s.rest == "" || s.rest[0] == '\n' || s.rest[0] == '#' {
			if s.restOfLine(); first {
				s.found = nil // an empty list undoes those before it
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
		case isProxyKey(name):
			s.found = append(s.found, assignment{name, strings.ReplaceAll(value, "%%", "%"), line})
		case !assigns, mentionsProxy.MatchString(word):
			s.doubt = cmp.Or(s.doubt, fmt.Errorf("line %d: Environment wants items of the form NAME=value", line))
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
		if quote == 0 && (c == ' ' || c == '\t') || c == '\n' && (quote == 0 || !multiline) {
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
