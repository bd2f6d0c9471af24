package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var (
	typeErrorParts = fact.NewPattern(
		`(?s)^(?:line (\d+): (?:field (.*) not found in type|mapping key "(.*)" already defined)?)?`)
	leadingKey    = fact.NewPattern(`^[ -]*([a-zA-Z_]+):`)
	unknownAnchor = fact.NewPattern(`unknown anchor '(.*)' referenced`)
)

// JSONError returns the decoder's error about text with its line, and without any of the text.
func JSONError(text []byte, err error) error {
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := LineAt(text, int(typeErr.Offset))
		if typeErr.Field == "" {
			return fmt.Errorf("line %d: want a JSON object", line)
		}
		return fmt.Errorf("line %d: %s: the value has the wrong type", line, typeErr.Field)
	}
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: look for a comment, a comma too many, a no-break space, "+
			"or a file cut short",
			LineAt(text, int(syntaxErr.Offset)-1))
	}
	return err
}

// LineOfKey returns the line that has a key of a JSON or YAML file, in any letter case.
func LineOfKey(text []byte, name string) int {
	if found := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `["']?\s*:`).FindIndex(text); found != nil {
		return LineAt(text, found[0])
	}
	return 1
}

// maxMappingKeys limits one mapping, because the decoder compares every key with every other.
const maxMappingKeys = 256

var errUnknownKey = errors.New("unknown key")

// DecodeYAML decodes one document into target. A key that a struct lacks is an
// error. The decoder's errors quote values, so only their line and key are kept.
func DecodeYAML[T any](text []byte, target *T) error {
	var tree, second yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(text))
	for _, document := range []*yaml.Node{&tree, &second} {
		if err := parser.Decode(document); err != nil && !errors.Is(err, io.EOF) {
			return yamlSyntaxError(text, err)
		}
	}
	switch {
	case tree.IsZero():
		return nil
	case !second.IsZero() && second.Content[0].Tag != "!!null":
		return fmt.Errorf("line %d: a second YAML document; want only one", second.Line)
	case hasLargeMapping(&tree):
		return fmt.Errorf("line 1: a mapping has more than %d keys", maxMappingKeys)
	}

	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(target)
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return yamlTypeError(text, typeErr.Errors[0])
	}
	if err != nil {
		return errors.New("line 1: not valid YAML: a tag, a merge or an alias cannot be used")
	}
	return nil
}

func hasLargeMapping(node *yaml.Node) bool {
	if node.Kind == yaml.MappingNode && len(node.Content)/2 > maxMappingKeys {
		return true
	}
	return slices.ContainsFunc(node.Content, hasLargeMapping)
}

func yamlTypeError(text []byte, message string) error {
	parts := typeErrorParts.Regexp().FindStringSubmatch(message)
	line, _ := strconv.Atoi(cmp.Or(parts[1], "1"))
	if unknown := parts[2]; unknown != "" {
		return fmt.Errorf("line %d: %w%s", line, errUnknownKey, mention(unknown))
	}
	if repeated := parts[3]; repeated != "" {
		return fmt.Errorf("line %d: a key%s is given twice", line, mention(repeated))
	}
	if lines := bytes.Split(text, []byte("\n")); line <= len(lines) {
		if key := leadingKey.Regexp().FindSubmatch(lines[line-1]); key != nil {
			return fmt.Errorf("line %d: %s: the value has the wrong type", line, key[1])
		}
	}
	return fmt.Errorf(`line %d: the value has the wrong type; want lines of the form "key: value"`, line)
}

func yamlSyntaxError(text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	// This is the one message of the parser that quotes its input, which may be a
	// password that starts with a star.
	if match := unknownAnchor.Regexp().FindStringSubmatch(message); match != nil {
		line := LineAt(text, bytes.Index(text, []byte("*"+match[1])))
		return fmt.Errorf("line %d: not valid YAML: a value that starts with * needs quotes", line)
	}
	line, cause, hasLine := strings.Cut(message, ": ")
	if !hasLine || !strings.HasPrefix(line, "line ") { // the parser gives no number to the first line
		line, cause = "line 1", message
	}
	if bytes.ContainsAny(text, "\t\u00a0") {
		cause += "; look for a tab or a no-break space"
	}
	return fmt.Errorf("%s: not valid YAML: %s", line, cause)
}
