package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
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
	line := lineOfKey(text, "AksEdgeConfigFile")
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
	if err := DecodeJSON(text, &file); err != nil {
		return proxy, "", err
	}
	if named = strings.TrimSpace(file.AksEdgeConfigFile); named != "" && file.AksEdgeConfig == nil {
		return proxy, named, nil
	}
	warnOfUnknownKeys(text, warn)
	config := cmp.Or(file.AksEdgeConfig, &file.aksEdgeConfig)
	if config.Network == nil {
		// Another program's JSON may well set a proxy, so it cannot mean "direct".
		if config.SchemaVersion == nil && config.DeploymentType == nil && string(bytes.Join(bytes.Fields(text), nil)) != "{}" {
			err = errors.New("line 1: is not an aksedge-config.json: it has no Network.Proxy")
		}
		return proxy, "", err
	}
	at := func(name, value string) assignment {
		return assignment{key: "Network.Proxy." + name, value: value, line: lineOfKey(text, name)}
	}
	given := config.Network.Proxy
	proxy, err = newProxy(at("Http", given.HTTP), at("Https", given.HTTPS), at("No", given.No))
	return proxy, "", err
}

func lineOfKey(text []byte, name string) int {
	if found := regexp.MustCompile(`(?i)"` + name + `"\s*:`).FindIndex(text); found != nil {
		return LineAt(text, found[0])
	}
	return 1
}

// warnOfUnknownKeys names the keys that look as if they were meant to set the proxy.
func warnOfUnknownKeys(text []byte, warn warner) {
	var walk func(object []byte, parent string)
	walk = func(object []byte, parent string) {
		for member := range JSONMembers(object) {
			switch key := strings.ToUpper(member.Key); {
			case parent == "" && key == "AKSEDGECONFIG", parent != "NETWORK" && parent != "PROXY" && key == "NETWORK", parent == "NETWORK" && key == "PROXY":
				walk(member.Value, key)
			case parent == "PROXY" && key != "HTTP" && key != "HTTPS" && key != "NO", parent != "PROXY" && (strings.Contains(key, "PROX") || misspelt(key, "NETWORK", "PROXY")):
				warn("an unknown key%s is ignored; the proxy is set by Http, Https and No under Network.Proxy", mention(member.Key))
			}
		}
	}
	walk(text, "")
}
