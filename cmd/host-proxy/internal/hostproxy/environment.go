package hostproxy

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// environment holds the proxy variables of a process or a unit, by name. The
// others, such as a join token, are dropped as they are read.
type environment map[string]string

// proxyVariableName also matches a name with a prefix, such as CONTAINERD_HTTPS_PROXY.
const proxyVariableName = `(?:\w+_)?(?:https?|ftp|socks|rsync|all|no)_proxy`

var proxyVariable = regexp.MustCompile(`(?i)^` + proxyVariableName + `$`)

// isList tells NO_PROXY, in any of its spellings, from the variables that hold a proxy's URL.
func isList(name string) bool {
	return strings.HasSuffix("_"+strings.ToUpper(name), "_NO_PROXY")
}

// newEnvironment reads items of the form NAME=value.
func newEnvironment(variables []string) environment {
	e := environment{}
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); proxyVariable.MatchString(name) {
			e[name] = value
		}
	}
	return e
}

// lookUp returns the value of a name among items of the form NAME=value.
func lookUp(variables []string, name string) string {
	for _, variable := range variables {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// environmentFor returns the variables that give a service a proxy. Direct has none.
func environmentFor(proxy fetch.Proxy) environment {
	e := environment{}.overriddenBy(proxy)
	for _, name := range e.names() {
		e[strings.ToLower(name)] = e[name]
	}
	return e
}

// overriddenBy returns a copy with those of the proxy's settings that are not empty.
func (e environment) overriddenBy(p fetch.Proxy) environment {
	changed := maps.Clone(e)
	for name, value := range (environment{"HTTP_PROXY": p.HTTP, "HTTPS_PROXY": p.HTTPS, "NO_PROXY": p.NoProxy}) {
		if value != "" {
			changed[name] = value
		}
	}
	return changed
}

func (e environment) names() []string {
	return slices.Sorted(maps.Keys(e))
}

// get returns a variable as Go reads it, which all the products are written in.
func (e environment) get(name string) string {
	return cmp.Or(e[name], e[strings.ToLower(name)])
}

// proxy returns the settings as they are spelled.
func (e environment) proxy() fetch.Proxy {
	return fetch.Proxy{HTTP: e.get("HTTP_PROXY"), HTTPS: e.get("HTTPS_PROXY"), NoProxy: e.get("NO_PROXY")}
}

// urls returns the value of each variable that names a proxy.
func (e environment) urls() []string {
	var urls []string
	for _, name := range e.names() {
		if !isList(name) && e[name] != "" {
			urls = append(urls, e[name])
		}
	}
	return urls
}

// skipped returns the items of every NO_PROXY.
func (e environment) skipped() []string {
	var items []string
	for _, name := range e.names() {
		if isList(name) {
			items = append(items, listItems(e[name])...)
		}
	}
	return items
}

func listItems(list string) []string {
	return strings.FieldsFunc(fetch.ParseNoProxy(list), func(r rune) bool { return r == ',' })
}

// withoutLists returns a copy that has only the variables that name a proxy.
func (e environment) withoutLists() environment {
	urls := maps.Clone(e)
	maps.DeleteFunc(urls, func(name, _ string) bool { return isList(name) })
	return urls
}

// forContainerd returns the environment that k3s, RKE2 and k0s give their containerd.
func (e environment) forContainerd() environment {
	if e == nil {
		return nil
	}
	child := environment{}
	for name, value := range e {
		if plain, prefixed := strings.CutPrefix(name, "CONTAINERD_"); prefixed {
			child[plain] = value
		} else if _, overridden := e["CONTAINERD_"+name]; !overridden {
			child[name] = value
		}
	}
	return child
}

// departure says how e departs from the intended environment, or returns "". It may lack a proxy, and it may add
// to NO_PROXY. A value that is tolerated never counts.
func (e environment) departure(intended environment, tolerated []string) string {
	for _, name := range e.withoutLists().names() {
		value := e[name]
		if value == "" || slices.Contains(intended.urls(), value) || slices.Contains(tolerated, value) {
			continue
		}
		if slices.ContainsFunc(intended.urls(), func(other string) bool { return label(other) == label(value) }) {
			return "another user name or password in " + name
		}
		return "the proxy " + label(value) + " in " + name
	}
	if e.urls() == nil {
		return ""
	}
	lacks := func(got, want environment) bool {
		list := got.get("NO_PROXY")
		missing := func(item string) bool { return !slices.Contains(listItems(list), item) }
		return !slices.Contains(tolerated, list) && slices.ContainsFunc(listItems(want.get("NO_PROXY")), missing)
	}
	// The second view is that of an embedded containerd, and of the parent that will start one.
	if lacks(e, intended) && lacks(e, intended.forContainerd()) || lacks(e.forContainerd(), intended.forContainerd()) {
		return "a NO_PROXY that lacks some of the intended items"
	}
	return ""
}

const heading = "# Written by cloud_provider_exporter host-proxy. Change it with host-proxy set or undo.\n"

// file returns the variables in a form that systemd, a shell and the exporter all read alike.
func (e environment) file() string {
	text := heading
	for _, name := range e.names() {
		text += name + "='" + strings.ReplaceAll(e[name], "'", `'"'"'`) + "'\n"
	}
	return text
}

// label returns scheme://host:port of a proxy as a service has it, and "" for none. It never holds a password.
func label(raw string) string {
	parsed, err := fetch.ParseProxyURL(raw)
	if err != nil {
		return "invalid"
	}
	return fetch.Proxy{HTTPS: parsed}.Label()
}

func labelOrDirect(raw string) string {
	return cmp.Or(label(raw), fact.Direct)
}

func hasLogin(raw string) bool {
	parsed, _ := fetch.ParseProxyURL(raw)
	u, err := url.Parse(parsed)
	return err == nil && u.User != nil
}

// withPlaceholder returns a proxy's URL with USER:PASSWORD in place of its own.
func withPlaceholder(raw string) string {
	if hasLogin(raw) {
		return strings.Replace(label(raw), "://", "://USER:PASSWORD@", 1)
	}
	return label(raw)
}
