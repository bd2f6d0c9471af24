package explain

import (
	"io"
	"iter"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var needsNoQuotes = fact.NewPattern(`^[\w./:@%+,=-]+$`)

// values yields the name and the value of the provider, the cloud, the node and every field.
func (r Report) values() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		place := []Field{{Name: "provider", Value: r.Provider}, {Name: "cloud", Value: r.Cloud}, {Name: "node", Value: r.Node}}
		for _, f := range append(place, r.Fields...) {
			if !yield(f.Name, f.Value) {
				return
			}
		}
	}
}

// ValueNames returns the names that Value accepts.
func ValueNames() []string {
	var names []string
	for name := range New(Input{}).values() {
		names = append(names, name)
	}
	return names
}

// Value returns the provider, the cloud, the node or a field, by name.
func (r Report) Value(name string) string {
	for found, value := range r.values() {
		if found == name {
			return value
		}
	}
	return ""
}

// writeEnv writes what both a shell and systemd's EnvironmentFile read back
// unchanged. They agree on these four escapes inside double quotes.
func (r Report) writeEnv(w io.Writer) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`")
	var text strings.Builder
	for name, value := range r.values() {
		if value != "" && !needsNoQuotes.Matches(value) {
			value = `"` + escape.Replace(value) + `"`
		}
		text.WriteString("CLOUD_INFO_" + strings.ToUpper(name) + "=" + value + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
