package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// file is the content of the config file.
type file struct {
	Settings
	caFile string
	caLine int
}

func readFile(path string, names []string) (file, error) {
	text, err := ReadText(path)
	if err != nil {
		return file{}, err
	}
	f, err := parseFile(text, names)
	if err != nil {
		return file{}, fmt.Errorf("%s: %w", path, err)
	}
	if f.caFile != "" && !filepath.IsAbs(f.caFile) {
		f.caFile = filepath.Join(filepath.Dir(path), f.caFile)
	}
	return f, nil
}

// key is a key of a mapping, and what to do with its value.
type key struct {
	name string
	set  func(value *yaml.Node) error
}

// parseFile walks the YAML tree itself, since the decoder's errors quote values,
// and those of a wrong proxy URL would have no line.
func parseFile(text []byte, names []string) (file, error) {
	top, err := ParseYAML(text)
	if err != nil {
		return file{}, err
	}
	var f file
	keys := []key{scalar("cloud_provider", &f.Provider, func(name string) (string, error) { return matchName(name, names) })}
	for field := range fact.NumFields {
		if field.Primary() {
			keys = append(keys, scalar(strings.ReplaceAll(field.Flag(), "-", "_"), &f.Overrides[field], checked))
		}
	}
	keys = append(keys,
		key{"proxy", func(value *yaml.Node) error {
			return decodeMapping(value, "proxy", []key{
				scalar("http_proxy", &f.Proxy.HTTP, fetch.ParseProxyURL),
				scalar("https_proxy", &f.Proxy.HTTPS, fetch.ParseProxyURL),
				scalar("no_proxy", &f.Proxy.NoProxy, func(list string) (string, error) { return fetch.ParseNoProxy(list), nil }),
			})
		}},
		key{"ca_file", func(value *yaml.Node) error {
			f.caLine = value.Line
			return scalar("ca_file", &f.caFile, func(path string) (string, error) { return path, nil }).set(value)
		}},
		key{"connectivity_urls", f.setTargets},
	)
	err = decodeMapping(top, "", keys)
	return f, err
}

func checked(value string) (string, error) {
	return value, fact.CheckValue(value)
}

func (f *file) setTargets(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return fmt.Errorf("line %d: connectivity_urls must be a list", list.Line)
	}
	if len(list.Content) > MaxTargets {
		return fmt.Errorf("line %d: connectivity_urls has more than %d items", list.Line, MaxTargets)
	}
	for _, item := range list.Content {
		node := cmp.Or(item.Alias, item)
		url, codes := node.Value, []int(nil)
		if node.Kind == yaml.MappingNode {
			if err := decodeMapping(node, "an item of connectivity_urls", []key{
				scalar("url", &url, func(text string) (string, error) { return text, nil }),
				{"valid_status_codes", func(value *yaml.Node) (err error) {
					codes, err = statusCodes(value)
					return err
				}},
			}); err != nil {
				return err
			}
		}
		var err error
		if f.Targets, err = AddTarget(f.Targets, url); err != nil {
			return fmt.Errorf("line %d: an item of connectivity_urls %w", item.Line, err)
		}
		f.Targets[len(f.Targets)-1].ValidStatusCodes = codes
	}
	return nil
}

func statusCodes(list *yaml.Node) ([]int, error) {
	wrong := fmt.Errorf("line %d: valid_status_codes must be a list of numbers from 100 to 599", list.Line)
	if list.Kind != yaml.SequenceNode || len(list.Content) > 500 {
		return nil, wrong
	}
	var codes []int
	for _, item := range list.Content {
		code, err := strconv.Atoi(cmp.Or(item.Alias, item).Value)
		if err != nil || code < 100 || code > 599 {
			return nil, wrong
		}
		codes = append(codes, code)
	}
	return codes, nil
}

// scalar takes a value as it was typed, so an account ID keeps its leading zeros.
func scalar(name string, target *string, parse func(string) (string, error)) key {
	return key{name, func(value *yaml.Node) (err error) {
		if value.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: %s must be a single value", value.Line, name)
		}
		if text := strings.TrimSpace(value.Value); text != "" {
			if *target, err = parse(text); err != nil {
				return fmt.Errorf("line %d: %s %w", value.Line, name, err)
			}
		}
		return nil
	}}
}

func decodeMapping(mapping *yaml.Node, name string, keys []key) error {
	var valid []string
	for _, k := range keys {
		valid = append(valid, k.name)
	}
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: %s must hold the keys %s", mapping.Line, name, strings.Join(valid, ", "))
	}
	seen := make([]bool, len(keys))
	for k, value := range Pairs(mapping) {
		i := slices.Index(valid, k.Value)
		switch {
		case i < 0:
			return fmt.Errorf("line %d: unknown key%s; the valid keys are %s", k.Line, mention(k.Value), strings.Join(valid, ", "))
		case seen[i]:
			return fmt.Errorf("line %d: %s is given twice", k.Line, k.Value)
		}
		if seen[i] = true; IsNull(value) {
			continue
		}
		if err := keys[i].set(value); err != nil {
			return err
		}
	}
	return nil
}
