package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// aksEdgeConfig is what is read of aksedge-config.json. The rest of it holds a
// service principal's secret.
type aksEdgeConfig struct {
	SchemaVersion  json.RawMessage
	DeploymentType json.RawMessage
	Network        *struct {
		Proxy struct {
			HTTP, HTTPS, No string
		}
	}
}

// aksEdgeFile is that file, or the AksEdgeDeploy module's aide-userconfig.json,
// which embeds it or names it.
type aksEdgeFile struct {
	aksEdgeConfig
	AksEdgeConfig     *aksEdgeConfig
	AksEdgeConfigFile string
}

// readAKSEdge follows AksEdgeConfigFile once. dir is the directory of text's file.
func readAKSEdge(text []byte, dir string, read Files, warn warner) (fetch.Proxy, error) {
	proxy, named, err := parseAKSEdge(text, warn)
	if err != nil || named == "" {
		return proxy, err
	}
	path := filepath.FromSlash(strings.ReplaceAll(named, `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	read.Add(path)
	line := LineOfKey(text, "AksEdgeConfigFile")
	if text, err = ReadText(path); err != nil {
		// Not wrapped: the proxy file itself does exist.
		return proxy, fmt.Errorf("line %d: AksEdgeConfigFile: %s", line, err.Error())
	}
	if proxy, named, err = parseAKSEdge(text, warn.about(path)); err == nil && named != "" {
		err = errors.New("names yet another file")
	}
	if err != nil {
		return proxy, fmt.Errorf("line %d: AksEdgeConfigFile: %s: %w", line, path, err)
	}
	return proxy, nil
}

// parseAKSEdge returns the proxy, or the name of the file that has it.
func parseAKSEdge(text []byte, warn warner) (proxy fetch.Proxy, named string, err error) {
	var file aksEdgeFile
	if err := json.Unmarshal(text, &file); err != nil {
		return proxy, "", JSONError(text, err)
	}
	if named = strings.TrimSpace(file.AksEdgeConfigFile); named != "" && file.AksEdgeConfig == nil {
		return proxy, named, nil
	}
	warnOfUnknownKeys(text, "", warn)
	config := cmp.Or(file.AksEdgeConfig, &file.aksEdgeConfig)
	if config.Network == nil {
		// Another program's JSON may well set a proxy, so it cannot mean "direct".
		if config.SchemaVersion == nil && config.DeploymentType == nil &&
			string(bytes.Join(bytes.Fields(text), nil)) != "{}" {
			err = errors.New("line 1: is not an aksedge-config.json: it has no Network.Proxy")
		}
		return proxy, "", err
	}
	at := func(name, value string) assignment {
		return assignment{key: "Network.Proxy." + name, value: value, line: LineOfKey(text, name)}
	}
	given := config.Network.Proxy
	if no := at("No", given.No); strings.ContainsAny(strings.TrimSpace(no.value), "\r\n") {
		return proxy, "", fmt.Errorf("line %d: %s holds a line break", no.line, no.key)
	}
	proxy, err = newProxy(at("Http", given.HTTP), at("Https", given.HTTPS), at("No", given.No))
	return proxy, "", err
}

// warnOfUnknownKeys names the keys that look as if they were meant to set the
// proxy. parent is the key of object, in upper case.
func warnOfUnknownKeys(object []byte, parent string, warn warner) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // null has none
	known := map[string][]string{
		"": {"AKSEDGECONFIG", "NETWORK"}, "AKSEDGECONFIG": {"NETWORK"},
		"NETWORK": {"PROXY"}, "PROXY": {"HTTP", "HTTPS", "NO"},
	}[parent]
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch key := strings.ToUpper(name); {
		case slices.Contains(known, key):
			warnOfUnknownKeys(members[name], key, warn)
		case parent == "PROXY", strings.Contains(key, "PROX"), misspelt(key, "NETWORK", "PROXY"):
			warn("an unknown key%s is ignored; the proxy is set by Http, Https and No under Network.Proxy",
				mention(name))
		}
	}
}
