package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// DecodeJSON decodes text into the struct at target. Unknown keys are ignored.
func DecodeJSON[T any](text []byte, target *T) error {
	err := json.Unmarshal(text, target)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := LineAt(text, int(typeErr.Offset))
		if typeErr.Field == "" {
			return fmt.Errorf("line %d: want a JSON object", line)
		}
		return fmt.Errorf("line %d: %s: the value has the wrong type", line, typeErr.Field)
	}
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: look for a comment, a comma too many, or a file cut short", LineAt(text, int(syntaxErr.Offset)-1))
	}
	return err
}

// Member is one key of a JSON object.
type Member struct {
	Key   string
	Value json.RawMessage
	// Offset is where the key ends.
	Offset int
}

// JSONMembers yields the members of a valid JSON object in order, and nothing for other JSON.
func JSONMembers(text []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		if first, _ := decoder.Token(); first != json.Delim('{') {
			return
		}
		for decoder.More() {
			token, _ := decoder.Token()
			key, _ := token.(string)
			member := Member{Key: key, Offset: int(decoder.InputOffset())}
			if decoder.Decode(&member.Value) != nil || !yield(member) {
				return
			}
		}
	}
}

// ParseYAML returns the mapping at the top of text. An empty document is an
// empty mapping.
func ParseYAML(text []byte) (*yaml.Node, error) {
	if countYAMLItems(text) > maxYAMLItems {
		return nil, ErrTooManyItems
	}
	top := &yaml.Node{Kind: yaml.MappingNode}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, yamlSyntaxError(text, err)
		case IsNull(document.Content[0]):
		case found:
			return nil, fmt.Errorf("line %d: a second YAML document; want only one", document.Line)
		case document.Content[0].Kind != yaml.MappingNode:
			return nil, fmt.Errorf("line %d: want lines of the form \"key: value\"", document.Content[0].Line)
		default:
			top, found = document.Content[0], true
		}
	}
}

// ErrTooManyItems is the error of ParseYAML for a file that it refuses to parse.
var ErrTooManyItems = errors.New("line 1: the file has more than 100,000 keys and values")

// The parser takes about 200 bytes for each key or value, however short it is.
const maxYAMLItems = 100_000

// countYAMLItems returns an upper bound on the keys and values in text.
func countYAMLItems(text []byte) (n int) {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("#")) {
			continue
		}
		for i, c := range line {
			endsWord := i+1 == len(line) || line[i+1] <= ' '
			switch {
			case c == ',', c == '[', c == '{', endsWord && (c == ':' || c == '?'):
				n += 2
			case endsWord && c == '-':
				n++
			}
		}
	}
	return n
}

// Pairs yields the keys and values of a YAML mapping, with aliases followed.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], cmp.Or(pair[1].Alias, pair[1])) {
				return
			}
		}
	}
}

// IsNull reports whether a YAML value was left out.
func IsNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

var (
	unknownAnchor = fact.NewPattern(`unknown anchor '(.*)' referenced`)
	// invisibleFault is an indented "key: value" line, or a key, with the wrong kind of space.
	invisibleFault        = fact.NewPattern(`(?m)^ *\t\s*\w+:|^ *\w+:\x{a0}`)
	invisibleFaultMessage = fact.NewPattern(`cannot start any token|tab character|mapping values|expected ':'`)
)

func yamlSyntaxError(text []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	// The one message of the parser that quotes its input, which may be a
	// password that starts with a star.
	if match := unknownAnchor.Regexp().FindStringSubmatch(message); match != nil {
		line := LineAt(text, bytes.Index(text, []byte("*"+match[1])))
		return fmt.Errorf("line %d: not valid YAML: a value that starts with * needs quotes", line)
	}
	// The parser's words for these two do not say what to look for.
	if at := invisibleFault.Regexp().FindIndex(text); at != nil && invisibleFaultMessage.Matches(message) {
		return fmt.Errorf("line %d: not valid YAML: a tab or a no-break space stands where a plain space must", LineAt(text, at[0]))
	}
	if line, cause, ok := strings.Cut(message, ": "); ok && strings.HasPrefix(line, "line ") {
		return fmt.Errorf("%s: not valid YAML: %s", line, cause)
	}
	// The parser gives no number to the first line, nor to a control character.
	offset := bytes.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' && r != '\r' })
	return fmt.Errorf("line %d: not valid YAML: %s", LineAt(text, offset), message)
}
