package azure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// key is a key of one of Azure's files, and where its value goes.
type key struct {
	name  string
	value *string
}

// entry is a key as a file has it.
type entry struct {
	name, value string
	scalar      bool
	line        int
}

// readKeys reads a file as Azure's cloud controller does: as JSON or YAML, with
// keys in any letter case, and ignoring those that it does not know.
func readKeys(path string, keys []key) error {
	if path == "" {
		return nil
	}
	text, err := config.ReadText(path)
	if err != nil {
		return err
	}
	known := func(name string) int {
		return slices.IndexFunc(keys, func(k key) bool { return strings.EqualFold(k.name, name) })
	}
	parse := yamlEntries
	if json.Valid(text) { // YAML refuses some of JSON's escapes
		parse = jsonEntries
	}
	entries, err := parse(text, func(name string) bool { return known(name) >= 0 })
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(entries) == 0 {
		return fmt.Errorf("%s: has none of the expected keys, such as %s and %s", path, keys[0].name, keys[1].name)
	}
	for _, e := range entries {
		k, value := keys[known(e.name)], strings.TrimSpace(e.value)
		switch {
		case !e.scalar:
			return fmt.Errorf("%s: line %d: %s: want a single value", path, e.line, k.name)
		case (k.name == "resourceManagerEndpoint" || k.name == "activeDirectoryEndpoint") && !validEndpoint(value):
			return fmt.Errorf("%s: line %d: %s: %s", path, e.line, k.name, wantEndpoint)
		}
		*k.value = value
	}
	return nil
}

func jsonEntries(text []byte, wanted func(name string) bool) ([]entry, error) {
	var entries []entry
	line, counted := 1, 0
	for member := range config.JSONMembers(text) {
		if !wanted(member.Key) || string(member.Value) == "null" {
			continue
		}
		line, counted = line+config.LineAt(text[counted:], member.Offset-counted)-1, member.Offset
		e := entry{name: member.Key, value: string(member.Value), scalar: member.Value[0] != '{' && member.Value[0] != '[', line: line}
		_ = json.Unmarshal(member.Value, &e.value) // a number or a boolean stays as it is written
		entries = append(entries, e)
	}
	return entries, nil
}

// misread matches unquoted YAML that was meant as part of JSON: a comment, or a
// quoted string behind a no-break space.
var misread = fact.NewPattern(`["{\x{a0}\x{201c}\x{201d}\x{feff}]|(?:^|\s)(?://|/\*)`)

func yamlEntries(text []byte, wanted func(name string) bool) ([]entry, error) {
	top, err := config.ParseYAML(text)
	if err != nil && bytes.Contains(text, []byte("{")) {
		return nil, fmt.Errorf("%w; nor is it JSON: look for a comment, or a file cut short", err)
	} else if err != nil {
		return nil, err
	}
	var entries []entry
	for name, value := range config.Pairs(top) {
		for _, node := range []*yaml.Node{name, value} {
			if node.Style == 0 && (node == name || top.Style == yaml.FlowStyle) && misread.Matches(node.Value) {
				return nil, fmt.Errorf("line %d: not valid JSON: look for a comment, a no-break space or a curly quote", node.Line)
			}
		}
		if wanted(name.Value) && !config.IsNull(value) {
			entries = append(entries, entry{name.Value, value.Value, value.Kind == yaml.ScalarNode, value.Line})
		}
	}
	return entries, nil
}
