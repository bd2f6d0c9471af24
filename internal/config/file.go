package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// configYAML is the format of the config file.
type configYAML struct {
	CloudProvider scalar `yaml:"cloud_provider"`
	ClusterName   scalar `yaml:"cluster_name"`
	Region        scalar `yaml:"region"`
	Zone          scalar `yaml:"zone"`
	InstanceType  scalar `yaml:"instance_type"`
	AccountID     scalar `yaml:"account_id"`
	Proxy         struct {
		HTTP    scalar `yaml:"http_proxy"`
		HTTPS   scalar `yaml:"https_proxy"`
		NoProxy scalar `yaml:"no_proxy"`
	} `yaml:"proxy"`
	CAFile  scalar       `yaml:"ca_file"`
	Targets []targetYAML `yaml:"connectivity_urls"`
}

const validKeys = "cloud_provider, cluster_name, region, zone, instance_type, account_id, " +
	"proxy.http_proxy, proxy.https_proxy, proxy.no_proxy, ca_file, connectivity_urls"

// scalar is a value as it was typed, so an account ID keeps its leading zeros.
type scalar struct {
	text string
	line int
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *scalar) UnmarshalYAML(node *yaml.Node) error {
	s.text, s.line = strings.TrimSpace(node.Value), node.Line
	return node.Decode(new(string))
}

// targetYAML is an item of connectivity_urls: a URL, or a mapping.
type targetYAML struct {
	URL              scalar `yaml:"url"`
	ValidStatusCodes []int  `yaml:"valid_status_codes"`
}

// UnmarshalYAML has the older of the library's two signatures, since only that one refuses unknown keys.
func (t *targetYAML) UnmarshalYAML(decode func(any) error) error {
	if decode(&t.URL) == nil {
		return nil
	}
	type mapping targetYAML
	return decode((*mapping)(t))
}

// file is the content of the config file, checked.
type file struct {
	Loaded
	caFile scalar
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
	if f.caFile.text != "" && !filepath.IsAbs(f.caFile.text) {
		f.caFile.text = filepath.Join(filepath.Dir(path), f.caFile.text)
	}
	return f, nil
}

func parseFile(text []byte, names []string) (file, error) {
	var c configYAML
	if err := DecodeYAML(text, &c); errors.Is(err, errUnknownKey) {
		return file{}, fmt.Errorf("%w; the valid keys are %s", err, validKeys)
	} else if err != nil {
		return file{}, err
	}

	f := file{caFile: c.CAFile}
	if err := (assignment{"no_proxy", c.Proxy.NoProxy.text, c.Proxy.NoProxy.line}).checkList(); err != nil {
		return file{}, err
	}
	f.Proxy.NoProxy = fetch.ParseNoProxy(c.Proxy.NoProxy.text)
	label := func(text string) (string, error) { return text, fact.CheckValue(text) }
	for _, key := range []struct {
		name   string
		value  scalar
		target *string
		parse  func(string) (string, error)
	}{
		{"cloud_provider", c.CloudProvider, &f.Provider, func(name string) (string, error) {
			return matchName(name, names)
		}},
		{"cluster_name", c.ClusterName, &f.Overrides[fact.Cluster], label},
		{"region", c.Region, &f.Overrides[fact.Region], label},
		{"zone", c.Zone, &f.Overrides[fact.Zone], label},
		{"instance_type", c.InstanceType, &f.Overrides[fact.InstanceType], label},
		{"account_id", c.AccountID, &f.Overrides[fact.AccountID], label},
		{"http_proxy", c.Proxy.HTTP, &f.Proxy.HTTP, fetch.ParseProxyURL},
		{"https_proxy", c.Proxy.HTTPS, &f.Proxy.HTTPS, fetch.ParseProxyURL},
	} {
		if key.value.text == "" {
			continue
		}
		var err error
		if *key.target, err = key.parse(key.value.text); err != nil {
			return file{}, fmt.Errorf("line %d: %s %w", key.value.line, key.name, err)
		}
	}
	for _, item := range c.Targets {
		if err := f.addTarget(item); err != nil {
			return file{}, fmt.Errorf("line %d: an item of connectivity_urls %w", cmp.Or(item.URL.line, 1), err)
		}
	}
	return f, nil
}

func (f *file) addTarget(item targetYAML) (err error) {
	if slices.ContainsFunc(item.ValidStatusCodes, func(code int) bool { return code < 100 || code > 599 }) {
		return errors.New("has valid_status_codes that are not numbers from 100 to 599")
	}
	f.Targets, err = AddTarget(f.Targets, item.URL.text, item.ValidStatusCodes...)
	return err
}
