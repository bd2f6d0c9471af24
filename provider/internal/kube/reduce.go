package kube

import (
	"cmp"
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

const (
	maxKubeconfigBytes = 8 << 20
	// maxContextBytes limits the current context, with its aliases expanded.
	maxContextBytes = 2 << 20
	// nodeBytes is what each key or value counts for, beside its text.
	nodeBytes = 200
)

// currentContextOnly returns a kubeconfig with only the current context, its
// cluster and its user. client-go expands every alias in a file and copies it
// several times, which for a large file takes far more memory than the file.
func currentContextOnly(text []byte) ([]byte, error) {
	top, err := config.ParseYAML(text)
	if err != nil {
		return nil, err
	}
	current := valueOf(top, "current-context")
	context := entryNamed(valueOf(top, "contexts"), current.Value)
	names := valueOf(context, "context")
	reduced := &yaml.Node{Kind: yaml.MappingNode}
	add := func(key string, value *yaml.Node, asList bool) {
		if value.IsZero() {
			return
		}
		if asList {
			value = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{value}}
		}
		reduced.Content = append(reduced.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	}
	add("apiVersion", valueOf(top, "apiVersion"), false)
	add("kind", valueOf(top, "kind"), false)
	add("current-context", current, false)
	add("contexts", context, true)
	add("clusters", entryNamed(valueOf(top, "clusters"), valueOf(names, "cluster").Value), true)
	add("users", entryNamed(valueOf(top, "users"), valueOf(names, "user").Value), true)

	budget := maxContextBytes
	if reduced = expand(reduced, &budget); budget < 0 {
		return nil, errors.New("the current context, with its aliases expanded, is larger than 2 MiB")
	}
	return yaml.Marshal(reduced)
}

// valueOf returns a mapping's value for a key, or a zero Node. It follows one level of merge keys.
func valueOf(mapping *yaml.Node, name string) *yaml.Node {
	found := &yaml.Node{}
	if mapping.Kind != yaml.MappingNode {
		return found
	}
	var merged *yaml.Node
	for key, value := range config.Pairs(mapping) {
		if key.Value == name {
			return value
		} else if key.Value == "<<" && value.Kind == yaml.MappingNode && len(value.Content) < 100 {
			merged = value
		}
	}
	for key, value := range config.Pairs(cmp.Or(merged, found)) {
		if key.Value == name {
			return value
		}
	}
	return found
}

// entryNamed returns the item of a list whose key name has that value, or a zero Node.
func entryNamed(list *yaml.Node, name string) *yaml.Node {
	for _, item := range list.Content {
		// The limit keeps many aliases of one large mapping from taking quadratic time.
		if item = cmp.Or(item.Alias, item); len(item.Content) < 100 && valueOf(item, "name").Value == name {
			return item
		}
	}
	return &yaml.Node{}
}

// expand copies a node without aliases or comments, until the budget is used up.
func expand(node *yaml.Node, budget *int) *yaml.Node {
	node = cmp.Or(node.Alias, node)
	expanded := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	*budget -= nodeBytes + len(node.Value)
	for _, child := range node.Content {
		if *budget >= 0 {
			expanded.Content = append(expanded.Content, expand(child, budget))
		}
	}
	return expanded
}
