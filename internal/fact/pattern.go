package fact

import (
	"regexp"
)

// Pattern is a regular expression whose named groups are named after fields.
type Pattern struct {
	*regexp.Regexp
}

// NewPattern compiles a constant expression, and panics if it is not valid.
func NewPattern(expr string) *Pattern {
	p := &Pattern{regexp.MustCompile(expr)}
	for _, name := range p.SubexpNames() {
		if _, isField := FieldNamed(name); !isField && name != "" {
			panic("the group " + name + " is not a field")
		}
	}
	return p
}

// Matches reports whether text matches. A nil Pattern and empty text never do.
func (p *Pattern) Matches(text string) bool {
	return p != nil && text != "" && p.MatchString(text)
}

// Find returns the last group of the match, or with no group the match, or "".
func (p *Pattern) Find(text string) string {
	if !p.Matches(text) {
		return ""
	}
	match := p.FindStringSubmatch(text)
	return match[len(match)-1]
}

// Extract returns the groups that are named after a field, such as (?P<zone>…).
func (p *Pattern) Extract(text string) Values {
	var values Values
	if !p.Matches(text) {
		return values
	}
	names := p.SubexpNames()
	for i, part := range p.FindStringSubmatch(text) {
		if f, ok := FieldNamed(names[i]); ok && part != "" {
			values[f] = part
		}
	}
	return values
}

// Gives reports whether the pattern has a group for a field.
func (p *Pattern) Gives(f Field) bool {
	return p != nil && p.SubexpIndex(f.String()) >= 0
}
