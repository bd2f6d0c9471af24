package fact

import (
	"regexp"
	"sync"
)

// Pattern is a regular expression whose named groups are named after fields. It is compiled on first use, since
// a machine needs few of those that the platforms have.
type Pattern struct {
	// Regexp panics if the expression is not valid.
	Regexp func() *regexp.Regexp
}

// NewPattern takes a constant expression.
func NewPattern(expr string) *Pattern {
	return &Pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })}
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
func (p *Pattern) Extract(text string) (values Values) {
	if !p.Matches(text) {
		return values
	}
	for i, part := range p.Regexp().FindStringSubmatch(text) {
		if f, ok := FieldNamed(p.Regexp().SubexpNames()[i]); ok && part != "" {
			values[f] = part
		}
	}
	return values
}

// Gives reports whether the pattern has a group for a field.
func (p *Pattern) Gives(f Field) bool {
	return p != nil && p.Regexp().SubexpIndex(f.String()) >= 0
}
