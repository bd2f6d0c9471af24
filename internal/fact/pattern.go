package fact

import (
	"regexp"
	"sync"
)

// Pattern is a regular expression that is compiled on first use, since a node
// needs few of those in the program. A named group must be named after a field.
type Pattern struct {
	expr   string
	once   sync.Once
	regexp *regexp.Regexp
}

// NewPattern takes a constant expression. A test checks each one in the source.
func NewPattern(expr string) *Pattern {
	return &Pattern{expr: expr}
}

// Regexp returns the compiled expression.
func (p *Pattern) Regexp() *regexp.Regexp {
	p.once.Do(func() { p.regexp = regexp.MustCompile(p.expr) })
	return p.regexp
}

// Matches reports whether text matches. A nil Pattern and empty text never do.
func (p *Pattern) Matches(text string) bool {
	return p != nil && text != "" && p.Regexp().MatchString(text)
}

// Find returns the last group of the match, or with no group the match, or "".
func (p *Pattern) Find(text string) string {
	if !p.Matches(text) {
		return ""
	}
	match := p.Regexp().FindStringSubmatch(text)
	return match[len(match)-1]
}

// Extract returns the groups that are named after a field, such as (?P<zone>…).
func (p *Pattern) Extract(text string) Values {
	var values Values
	if !p.Matches(text) {
		return values
	}
	names := p.Regexp().SubexpNames()
	for i, part := range p.Regexp().FindStringSubmatch(text) {
		if f, ok := FieldNamed(names[i]); ok && part != "" {
			values[f] = part
		}
	}
	return values
}

// Gives reports whether the pattern has a group for a field.
func (p *Pattern) Gives(f Field) bool {
	return p != nil && p.Regexp().SubexpIndex(f.String()) >= 0
}
