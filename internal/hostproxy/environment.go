package hostproxy

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// environment holds the proxy variables of a process or a unit, by name. The
// others, such as a join token, are dropped as they are read.
type environment map[string]string

// isProxyVariable also matches a name with a prefix, such as CONTAINERD_HTTPS_PROXY.
func isProxyVariable(name string) bool {
	return slices.ContainsFunc([]string{"HTTP", "HTTPS", "FTP", "ALL", "NO"}, func(kind string) bool {
		return strings.HasSuffix("_"+strings.ToUpper(name), "_"+kind+"_PROXY")
	})
}

// newEnvironment reads items of the form NAME=value. The last wins.
func newEnvironment(assignments []string) environment {
	e := environment{}
	for _, assignment := range assignments {
		if name, value, _ := strings.Cut(assignment, "="); isProxyVariable(name) {
			e[name] = value
		}
	}
	return e
}

// assignmentsIn returns the lines of an environment file as NAME=value. Only a shell knows export and comments
// at a line's end.
func assignmentsIn(text string, shell bool) []string {
	line := regexp.MustCompile(`(?m)^[ \t]*(export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:\$?'(.*?)'|"(.*?)"|(.*))`)
	var assignments []string
	for _, m := range line.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
		value := m[3] + unescape(m[4]) + strings.TrimSpace(m[5])
		if shell && m[5] != "" {
			value, _, _ = strings.Cut(value, " ")
		}
		if shell || m[1] == "" {
			assignments = append(assignments, m[2]+"="+value)
		}
	}
	return assignments
}

// unescape removes the backslashes that a shell would between double quotes.
func unescape(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`").Replace(text)
}

// get returns a variable as Go reads it, which all the products are written in.
func (e environment) get(name string) string {
	return cmp.Or(e[name], e[strings.ToLower(name)])
}

// proxy returns the settings as they are spelled.
func (e environment) proxy() fetch.Proxy {
	return fetch.Proxy{HTTP: e.get("HTTP_PROXY"), HTTPS: e.get("HTTPS_PROXY"), NoProxy: e.get("NO_PROXY")}
}

// forContainerd returns the environment that k3s, RKE2 and k0s give their containerd.
func (e environment) forContainerd() environment {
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

// gives reports whether a process with this environment uses the proxy of want, for image pulls too.
// Its start script may have added to NO_PROXY.
func (e environment) gives(want environment) bool {
	wanted := want.proxy()
	for _, view := range []environment{e, e.forContainerd()} {
		got := view.proxy()
		if got.HTTP != wanted.HTTP || got.HTTPS != wanted.HTTPS || view.get("ALL_PROXY") != "" {
			return false
		}
		for item := range strings.SplitSeq(wanted.NoProxy, ",") {
			if item != "" && !slices.Contains(strings.Split(got.NoProxy, ","), item) {
				return false
			}
		}
	}
	return true
}

// environmentFor returns the variables that give a service a proxy. Direct has none.
func environmentFor(proxy fetch.Proxy) environment {
	e := environment{}
	values := map[string]string{"HTTP_PROXY": proxy.HTTP, "HTTPS_PROXY": proxy.HTTPS, "NO_PROXY": proxy.NoProxy}
	for name, value := range values {
		if value != "" {
			e[name], e[strings.ToLower(name)] = value, value
		}
	}
	return e
}

// label returns scheme://host:port of a proxy as a service has it, and "" for none. It never holds a password.
func label(raw string) string {
	parsed, err := fetch.ParseProxyURL(raw)
	if err != nil {
		return "invalid"
	}
	return fetch.Proxy{HTTPS: parsed}.Label()
}

// withPlaceholder returns a proxy's URL with USER:PASSWORD in place of its own.
func withPlaceholder(raw string) string {
	parsed, _ := fetch.ParseProxyURL(raw)
	if u, err := url.Parse(parsed); err == nil && u.User != nil {
		return u.Scheme + "://USER:PASSWORD@" + u.Host
	}
	return label(raw)
}
