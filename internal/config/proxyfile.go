package config

import (
	"bytes"
	"cmp"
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
	return []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY"}
}

func isProxyKey(name string) bool {
	return slices.Contains(proxyKeys(), strings.ToUpper(name))
}

// readProxyFile adds any other file that it reads to read.
func readProxyFile(path string, read Files, warn warner) (fetch.Proxy, error) {
	text, err := ReadText(path)
	if err != nil {
		return fetch.Proxy{}, err
	}
	var proxy fetch.Proxy
	// The chart mounts any proxy file as proxy.env.
	if strings.EqualFold(filepath.Ext(path), ".json") || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		proxy, err = readAKSEdge(text, filepath.Dir(path), read, warn.about(path))
	} else {
		proxy, err = parseEnvironment(text, warn.about(path))
	}
	if err != nil {
		return fetch.Proxy{}, fmt.Errorf("%s: %w", path, err)
	}
	return proxy, nil
}

// proxyOf applies assignments in order. As in Go's own net/http, a variable in
// upper case beats another spelling unless it is empty.
func proxyOf(assignments []assignment, warn warner) (fetch.Proxy, error) {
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
	proxy, err := newProxy(last("HTTP_PROXY"), last("HTTPS_PROXY"), last("NO_PROXY"))
	if err != nil || proxy.HTTP != "" && proxy.HTTPS != "" {
		return proxy, err
	}
	// ALL_PROXY may be meant for other programs, so an unusable one is no error.
	fallback, err := last("ALL_PROXY").proxyURL()
	if err != nil {
		warn("%s; it is ignored", err)
	}
	proxy.HTTP, proxy.HTTPS = cmp.Or(proxy.HTTP, fallback), cmp.Or(proxy.HTTPS, fallback)
	return proxy, nil
}

func newProxy(http, https, noProxy assignment) (fetch.Proxy, error) {
	proxy := fetch.Proxy{NoProxy: fetch.ParseNoProxy(noProxy.value)}
	err := noProxy.checkList()
	if err != nil {
		return fetch.Proxy{}, err
	}
	if proxy.HTTPS, err = https.proxyURL(); err != nil {
		return fetch.Proxy{}, err
	}
	if proxy.HTTP, err = http.proxyURL(); err != nil {
		return fetch.Proxy{}, err
	}
	return proxy, nil
}

// checkList refuses a NO_PROXY of a file that another line has run into.
func (a assignment) checkList() error {
	if a.line == 0 || !strings.ContainsAny(a.value, "=@") {
		return nil
	}
	return fmt.Errorf("line %d: %s has an item with = or @; two lines may have run together", a.line, a.key)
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

// warnOfUnusedSettings names the settings that are valid but have no effect.
func warnOfUnusedSettings(proxy fetch.Proxy, warn warner) {
	if proxy.HTTP == "" && proxy.HTTPS == "" {
		return
	}
	if proxy.HTTPS == "" {
		warn("only an HTTP proxy is set, so https URLs are reached directly; set HTTPS_PROXY too")
	}
	if strings.ContainsAny(proxy.NoProxy, "=@") { // any item could be a part of a password
		warn("NO_PROXY has an item with = or @, which matches nothing")
		return
	}
	for item := range strings.SplitSeq(proxy.NoProxy, ",") {
		if item == "" || fetch.CanMatch(item) {
			continue
		}
		if colon := strings.LastIndexByte(item, ':'); colon > strings.Index(item, "://") {
			item = item[:colon] + ":…" // a port, or the start of a password
		}
		warn("the NO_PROXY item %.80q matches nothing; write a name, a .domain, an address, "+
			"or a range such as 10.0.0.0/8", item)
	}
}
