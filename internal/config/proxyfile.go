package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// assignment is a value given to a variable.
type assignment struct {
	key, value string
	// line is 0 if it is not from a file.
	line int
}

func proxyKeys() []string {
	return []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
}

func isProxyKey(name string) bool {
	return slices.Contains(proxyKeys(), strings.ToUpper(name))
}

func readProxyFile(path string) (fetch.Proxy, error) {
	text, err := ReadText(path)
	if err != nil {
		return fetch.Proxy{}, err
	}
	parse := parseEnvironment
	if strings.EqualFold(filepath.Ext(path), ".json") {
		parse = parseAKSEdge
	}
	proxy, err := parse(text)
	if err != nil {
		return fetch.Proxy{}, fmt.Errorf("%s: %w", path, err)
	}
	return proxy, nil
}

// proxyOf applies assignments in order. As in Go's own net/http, a variable in
// upper case beats another spelling unless it is empty.
func proxyOf(assignments []assignment) (fetch.Proxy, error) {
	last := func(key string) assignment {
		var upper, other assignment
		for _, a := range assignments {
			if a.key == key {
				upper = a
			} else if strings.EqualFold(a.key, key) {
				other = a
			}
		}
		if strings.TrimSpace(upper.value) != "" {
			return upper
		}
		return other
	}
	return newProxy(last("HTTP_PROXY"), last("HTTPS_PROXY"), last("NO_PROXY"))
}

func newProxy(http, https, noProxy assignment) (fetch.Proxy, error) {
	proxy := fetch.Proxy{NoProxy: fetch.ParseNoProxy(noProxy.value)}
	var err error
	if proxy.HTTPS, err = https.proxyURL(); err != nil {
		return fetch.Proxy{}, err
	}
	if proxy.HTTP, err = http.proxyURL(); err != nil {
		return fetch.Proxy{}, err
	}
	return proxy, nil
}

func (a assignment) proxyURL() (string, error) {
	u, err := fetch.ParseProxyURL(a.value)
	switch {
	case err == nil:
		return u, nil
	case a.line == 0:
		return "", fmt.Errorf("the variable %s %w", a.key, err)
	default:
		return "", fmt.Errorf("line %d: %s %w", a.line, a.key, err)
	}
}
