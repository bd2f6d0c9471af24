package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// maxPerLine keeps the time for one line linear in its length.
const maxPerLine = 32

// envFile reads an environment file, or a shell script that sets variables.
type envFile struct {
	*scanner
	*variables
	// onLine counts the assignments so far on a line that has several.
	onLine int
	// depth counts the open ifs, loops and functions. afterCondition is set if the line before
	// ends in && or ||, and afterReturn once the script may have ended.
	depth                       int
	afterCondition, afterReturn bool
}

var (
	assignmentStart = fact.NewPattern(`^((?i:export|declare[ \t]+-x)[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*`)
	// What separates two assignments on a shell line, and the start of the
	// second. A password may hold ";x=", so that is not enough.
	nextAssignment = fact.NewPattern(`([ \t]*(?:;|&&)[ \t]*)(?:export[ \t]+\w+|\w+_(?i:proxy)=)|` +
		`((?:[ \t]*(?:;|&&))?[ \t]+)[A-Za-z_]\w*=`)
	comment = fact.NewPattern(`(?:^|[ \t])#.*`)
	// A comment, a section, or the export of what is already set.
	harmless  = fact.NewPattern(`^(?:$|[#;]|\[[A-Za-z-]+\][ \t]*$|export(?:[ \t]+\w+)+[ \t;]*(?:#.*)?$)`)
	command   = fact.NewPattern(`^(?:[a-z/][\w/-]*(?:\(\))?|[\[{}:]+|\S+\))(?:[ \t;]|$)`)
	blockWord = fact.NewPattern(
		`(?:^|[;&|)]|\bthen|\belse|\bdo)[ \t]*(if|case|for|while|until|fi|esac|done|return|exit)\b|(\{$|^\})`)
	otherAssignment = fact.NewPattern(`\w+=`)
)

func tooManyOn(line int) error {
	return fmt.Errorf("line %d: sets more than %d variables", line, maxPerLine)
}

func readEnvFile(s *scanner, v *variables) error {
	f := envFile{scanner: s, variables: v}
	for f.rest != "" {
		if err := f.statement(); err != nil {
			return err
		}
	}
	return nil
}

func (f *envFile) statement() error {
	f.rest = strings.TrimLeft(f.rest, " \t")
	text := f.peekLine()
	match := assignmentStart.Regexp().FindStringSubmatch(text)
	switch {
	case match != nil && f.onLine == maxPerLine:
		return tooManyOn(f.line)
	case match != nil:
		return f.assignment(text, match[0], match[2], match[1] != "" || f.onLine > 0)
	case harmless.Regexp().MatchString(text):
		f.onLine = 0
		f.take(len(text) + 1)
		return nil
	default:
		f.onLine = 0
		return f.otherLine()
	}
}

// otherLine skips a command that has nothing to do with a proxy, such as ulimit.
func (f *envFile) otherLine() error {
	line := f.line
	text := strings.TrimSpace(comment.Regexp().ReplaceAllString(f.restOfLine(), ""))
	if name := mentionsProxy.Regexp().FindString(text); name != "" && !strings.EqualFold(name, "ALL_PROXY") {
		if command.Matches(text) && strings.Contains(text, name+"=") {
			return conditionError(line, name)
		}
		return fmt.Errorf("line %d: want %s=value", line, name)
	}
	f.warnIfRestOfList(line, text)
	lower := strings.ToLower(text)
	if !command.Matches(text) || strings.Contains(lower, "prox") || strings.HasPrefix(lower, "source ") {
		f.notDirect(line, "want NAME=value, and the file sets no proxy")
	}

	for _, name := range otherAssignment.Regexp().FindAllString(text, -1) {
		delete(f.values, strings.TrimSuffix(name, "=")) // its value is no longer known
	}
	for _, match := range blockWord.Regexp().FindAllStringSubmatch(text, -1) {
		switch match[1] + match[2] {
		case "return", "exit":
			f.afterReturn = true
		case "fi", "esac", "done", "}":
			f.depth = max(0, f.depth-1)
		default:
			f.depth++
		}
	}
	f.afterCondition = strings.HasSuffix(text, "&&") || strings.HasSuffix(text, "||")
	return nil
}

func conditionError(line int, name string) error {
	return fmt.Errorf("line %d: sets %s under a condition or in a command; "+
		"give a file with plain NAME=value lines", line, name)
}

// assignment reads NAME=value from a line of text that begins with start. With shell, others may follow on it.
func (f *envFile) assignment(text, start, name string, shell bool) error {
	line := f.line
	if trimmed := strings.TrimRight(start, " \t"); shell && nextAssignment.Matches(text[len(trimmed):]) {
		start = trimmed // the value may be empty
	}
	f.take(len(start))

	required := isProxyKey(name) && !strings.EqualFold(name, "ALL_PROXY")
	rest := f.peekLine()
	value, err := f.value(required, shell || isProxyKey(name) || strings.Contains(text, "export "))
	if err := checkRestOfLine(assignment{key: name, line: line}, afterValue(rest, value, shell)); err != nil {
		return err
	}
	conditional := f.depth > 0 || f.afterCondition || f.afterReturn
	f.afterCondition = f.afterCondition && f.onLine > 0
	switch {
	case err != nil && required:
		return fmt.Errorf("line %d: %s %w", line, name, err)
	case err != nil:
		return fmt.Errorf("line %d: a value %w", line, err)
	case conditional && isProxyKey(name):
		return conditionError(line, name)
	case conditional:
		delete(f.values, name)
		return nil
	case !isProxyKey(name) && !strings.HasPrefix(value, "$") && mentionsProxy.Matches(value):
		f.notDirect(line, "a proxy variable is inside another value")
	}
	return f.set(assignment{name, value, line})
}

// afterValue returns what follows a value in the text that it was read from. To a shell, a value ends at a bare space.
func afterValue(text, value string, shell bool) string {
	words := strings.Fields(text)
	inValue := max(1, len(strings.Fields(value)))
	if shell && !strings.ContainsAny(text, `"'\`) {
		inValue = 1
	}
	return strings.Join(words[min(inValue, len(words)):], " ")
}

// value reads the right side of NAME=value. Unless it starts with a quote it is
// taken with its quotes and spaces, as systemd takes it. A strict one is on one
// line, and ends at its closing quote.
func (f *envFile) value(strict, shell bool) (string, error) {
	if !f.nextIsOneOf(`"'`) {
		return bareEscape.Regexp().ReplaceAllString(strings.TrimSpace(f.restOfStatement(shell)), "$1"), nil
	}
	value, err := f.word(!strict)
	after := f.restOfStatement(shell)
	if err == nil && strict && after != "" {
		err = errors.New("has text after its closing quote")
	}
	return value + after, err
}

// restOfStatement reads to the end of the line or, with shell, to the next
// assignment on it. It leaves out a comment.
func (f *envFile) restOfStatement(shell bool) string {
	start := *f.scanner
	text := comment.Regexp().ReplaceAllString(f.restOfLine(), "")
	if next := nextAssignment.Regexp().FindStringSubmatchIndex(text); shell && next != nil {
		// Read again, up to the end of the separator. text lacks the continuations.
		*f.scanner = start
		for range max(next[3], next[5]) {
			f.skipContinuations()
			f.take(1)
		}
		f.skipContinuations()
		f.onLine++
		return text[:next[0]]
	}
	f.onLine = 0
	if shell {
		return strings.TrimRight(text, " \t;")
	}
	return strings.TrimRight(text, " \t")
}
