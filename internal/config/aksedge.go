package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"regexp"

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

func parseAKSEdge(text []byte) (fetch.Proxy, error) {
	var document struct {
		aksEdgeConfig
		// The AksEdgeDeploy module's own file wraps the same document.
		AksEdgeConfig *aksEdgeConfig
	}
	if err := DecodeJSON(text, &document); err != nil {
		return fetch.Proxy{}, err
	}
	config := cmp.Or(document.AksEdgeConfig, &document.aksEdgeConfig)
	if config.Network == nil {
		// Another program's JSON may well set a proxy, so it cannot mean "direct".
		if config.SchemaVersion == nil && config.DeploymentType == nil && string(bytes.Join(bytes.Fields(text), nil)) != "{}" {
			return fetch.Proxy{}, errors.New("line 1: is not an aksedge-config.json: it has no Network.Proxy")
		}
		return fetch.Proxy{}, nil
	}
	at := func(name, value string) assignment {
		line := 1
		if found := regexp.MustCompile(`(?i)"` + name + `"\s*:`).FindIndex(text); found != nil {
			line = LineAt(text, found[0])
		}
		return assignment{key: "Network.Proxy." + name, value: value, line: line}
	}
	proxy := config.Network.Proxy
	return newProxy(at("Http", proxy.HTTP), at("Https", proxy.HTTPS), at("No", proxy.No))
}
