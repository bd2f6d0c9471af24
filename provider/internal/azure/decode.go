package azure

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

// decodeFile reads a file as Azure's cloud controller does: as JSON or YAML, with
// keys in any letter case, and ignoring those that it does not know.
func decodeFile[T comparable](path string) (T, error) {
	var content, empty T
	if path == "" {
		return empty, nil
	}
	text, err := config.ReadText(path)
	if err != nil {
		return empty, err
	}
	asJSON := text
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		if asJSON, err = yamlToJSON(text); err != nil {
			return empty, fmt.Errorf("%s: %w", path, err)
		}
	}
	err = json.Unmarshal(asJSON, &content)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return empty, fmt.Errorf("%s: line %d: %s: want %s", path,
			config.LineOfKey(text, typeErr.Field), typeErr.Field, typeErr.Value)
	}
	if err != nil {
		return empty, fmt.Errorf("%s: %w", path, config.JSONError(text, err))
	}
	if content == empty {
		return empty, fmt.Errorf("%s: has none of the expected keys, such as resourceManagerEndpoint", path)
	}
	return content, nil
}

// yamlToJSON keeps each top-level value as it was typed, so that a secret of digits is not read as a number.
func yamlToJSON(text []byte) ([]byte, error) {
	var nodes map[string]yaml.Node
	if err := config.DecodeYAML(text, &nodes); err != nil {
		return nil, err
	}
	values := map[string]json.RawMessage{}
	for key, node := range nodes {
		var scalar string
		if node.Decode(&scalar) == nil {
			values[key], _ = json.Marshal(scalar) // a string always encodes
		} else {
			values[key] = json.RawMessage("[]")
		}
	}
	return json.Marshal(values)
}

// scalar is a string, a number or a boolean, without outer white space.
type scalar string

// UnmarshalJSON implements json.Unmarshaler. The decoder adds the key to its error.
func (s *scalar) UnmarshalJSON(data []byte) error {
	text := string(data)
	switch data[0] {
	case '{', '[':
		return &json.UnmarshalTypeError{Value: "a single value"}
	case '"', 'n': // a string or null
		text = ""
		_ = json.Unmarshal(data, &text) // it has been parsed already
	}
	*s = scalar(strings.TrimSpace(text))
	return nil
}

func (s scalar) is(word string) bool {
	return strings.EqualFold(string(s), word)
}

// endpoint is an https URL, or empty.
type endpoint string

// UnmarshalJSON implements json.Unmarshaler.
func (e *endpoint) UnmarshalJSON(data []byte) error {
	if (*scalar)(e).UnmarshalJSON(data) != nil || !validEndpoint(string(*e)) {
		return &json.UnmarshalTypeError{Value: endpointForm}
	}
	return nil
}
