package hostproxy

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// clientFiles are where other programs are usually given a proxy.
func clientFiles() []string {
	patterns := []string{
		"/etc/environment", "/etc/environment.d/*", "/etc/profile", "/etc/profile.d/*", "/etc/sysconfig/proxy",
		"/etc/apt/apt.conf", "/etc/apt/apt.conf.d/*", "/etc/dnf/dnf.conf", "/etc/yum.conf", "/etc/tdnf/tdnf.conf",
	}
	for _, home := range []string{"/root/", "/home/*/"} {
		for _, name := range []string{
			".docker/config.json", ".bashrc", ".bash_profile", ".profile", ".curlrc", ".wgetrc", ".gitconfig", ".npmrc",
			".config/pip/pip.conf",
		} {
			patterns = append(patterns, home+name)
		}
	}
	return patterns
}

var (
	proxySetting = regexp.MustCompile(`(?i)proxy["']?[\s=:]+["']?((?:https?|socks5h?)://[^\s"';]+)`)
	commentLine  = regexp.MustCompile(`(?m)^[ \t]*(?:#|//|;).*`)
)

// filesNamingOldProxy returns the files that name a proxy which the services have had, or which one of the
// clientFiles has. It leaves out the files in except, and the services' own, which undo needs as they are.
func (p *plan) filesNamingOldProxy(m machine, proxy fetch.Proxy, except []string) []string {
	h := p.host
	text := func(name string) string {
		data, _ := config.ReadBytes(h.Path(name)) // a large file is no setting
		return commentLine.ReplaceAllString(string(data), "")
	}
	clients := h.Glob(clientFiles()...)
	urls := p.record.Before.urls()
	for _, earlier := range p.journal.Steps {
		urls = append(urls, earlier.urls()...)
	}
	for _, name := range clients {
		for _, match := range proxySetting.FindAllStringSubmatch(text(name), -1) {
			urls = append(urls, match[1])
		}
	}
	old := mentionOf(urls, proxy)
	if old == nil {
		return nil
	}

	except = append(slices.Clone(except), "/etc/hosts", environmentFile, exporterProxyFile)
	for _, f := range p.want.Files {
		except = append(except, f.Path)
	}
	for _, s := range m.services {
		except = append(except, s.DropInPaths...)
		except = append(except, unitDir+s.Name)
		for _, f := range s.EnvironmentFiles {
			except = append(except, h.Glob(f.Path)...)
		}
	}
	others := slices.DeleteFunc(h.FilesBelow("/etc"), func(name string) bool { return slices.Contains(except, name) })
	names := slices.Concat(clients, others)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !old.MatchString(text(name)) })
}

// mentionOf returns a pattern for the addresses of those proxies that are not the current one, or nil for none.
func mentionOf(urls []string, current fetch.Proxy) *regexp.Regexp {
	var patterns []string
	for _, raw := range urls {
		u, err := url.Parse(label(raw))
		if err != nil || u.Host == "" || label(raw) == label(current.HTTP) || label(raw) == label(current.HTTPS) {
			continue
		}
		patterns = append(patterns, `(?:^|[^\w.-])`+regexp.QuoteMeta(u.Host))
		// Some programs take the port apart, or leave it out. An address alone could be the same machine's DNS server.
		sameHost := strings.Contains(label(current.HTTP)+label(current.HTTPS), "/"+u.Hostname()+":")
		if !sameHost {
			const key = `(?:\b|https?_?|all_)proxy\w*["']?[\s=:>]+["']?(?:\w+://)?(?:\S*@)?`
			patterns = append(patterns, key+regexp.QuoteMeta(u.Hostname()))
		}
	}
	if patterns == nil {
		return nil
	}
	slices.Sort(patterns)
	return regexp.MustCompile(`(?i)(?:` + strings.Join(slices.Compact(patterns), "|") + `)(?:$|[^\w.-])`)
}
