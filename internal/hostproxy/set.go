package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const heading = "# Written by cloud_provider_exporter host-proxy. Change it with host-proxy set or undo.\n"

// PlanSet returns the plan that gives every service this proxy, and has the machine trust these CA
// certificates, given as PEM.
func (h Host) PlanSet(ctx context.Context, proxy fetch.Proxy, roots string) (*Plan, error) {
	p, err := h.newPlan(ctx)
	if err != nil {
		return nil, err
	}
	hasExporter := h.exists(path.Dir(exporterProxyFile))
	if p.services == nil && !hasExporter {
		return nil, errors.New("none of the services that host-proxy knows is installed")
	}
	if proxy.HTTP != "" || proxy.HTTPS != "" {
		p.Proxy = proxy
		if p.Proxy.NoProxy, err = h.noProxy(proxy.NoProxy, p.services); err != nil {
			return nil, err
		}
	}
	p.want = environmentFor(p.Proxy)

	wanted, err := h.caFiles(p, roots)
	if err != nil {
		return nil, err
	}
	wanted = append(wanted, newFile(environmentFile, 0o600, p.want.file()))
	for _, s := range p.services {
		edited, err := h.withoutOwnProxy(s)
		if err != nil {
			return nil, err
		}
		wanted = slices.Concat(wanted, []file{s.dropIn(p.want)}, edited)
	}
	if hasExporter {
		wanted = append(wanted, h.exporterFile(p.want))
	}
	return p, h.complete(ctx, p, wanted)
}

// file returns the variables in a form that systemd, a shell and the exporter all read
// alike. No value holds a quote, a backslash or a line break: in a URL those are encoded.
func (e environment) file() string {
	text := heading
	for _, name := range slices.Sorted(maps.Keys(e)) {
		text += name + "='" + e[name] + "'\n"
	}
	return text
}

// dropIn names the environment file, and unsets every other proxy variable.
func (s service) dropIn(want environment) file {
	names := slices.Collect(maps.Keys(newEnvironment(s.assignments)))
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY"} {
		names = append(names, name, strings.ToLower(name))
		if s.embedsContainerd { // also for one that its installer may write later
			names = append(names, "CONTAINERD_"+name)
		}
	}
	// The unit's own list may unset the new variables, so it is replaced by a copy without those.
	for _, item := range s.unset {
		name, _, hasValue := strings.Cut(item, "=")
		if hasValue && !isProxyVariable(name) {
			name = strconv.Quote(strings.ReplaceAll(item, "%", "%%"))
		}
		names = append(names, name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return want[name] != "" })
	slices.Sort(names)
	return newFile(dropInPath(s.name), 0o644,
		fmt.Sprintf("%s[Service]\nEnvironmentFile=-%s\nUnsetEnvironment=\nUnsetEnvironment=%s\n",
			heading, environmentFile, strings.Join(slices.Compact(names), " ")))
}

// withoutOwnProxy returns the service's own file that would beat the drop-in, if it has one, with the proxy taken out.
func (h Host) withoutOwnProxy(s service) ([]file, error) {
	switch {
	case s.script != "":
		f, err := h.read(s.script)
		f.Content = withoutProxyLines(f.Content)
		return []file{f}, err
	case s.docker && s.dockerd.proxyFlag != "":
		return nil, fmt.Errorf("dockerd has the flag %s, which beats every file; "+
			"take it out with systemctl edit --full docker", s.dockerd.proxyFlag)
	case s.docker:
		f, err := h.read(s.dockerd.configFile)
		if err != nil {
			return nil, err
		}
		if f.Content, err = withProxiesOf(f.Content, nil); err != nil {
			return nil, fmt.Errorf("%s %w", f.Path, err)
		}
		return []file{f}, nil
	default:
		return nil, nil
	}
}

// exporterFile may be read by the exporter's group, if there is one.
func (h Host) exporterFile(want environment) file {
	f := newFile(exporterProxyFile, 0o600, want.file())
	if group, err := h.LookupGroup(exporterName); err == nil {
		if gid, err := strconv.Atoi(group.Gid); err == nil {
			f.Mode, f.GID = 0o640, gid
		}
	}
	return f
}

// caFiles returns our file in the trust store. With no roots it is absent, so that the last site's CA is no
// longer trusted.
func (h Host) caFiles(p *Plan, roots string) ([]file, error) {
	stores := slices.DeleteFunc(trustStores(), func(store trustStore) bool { return !h.exists(store.dir) })
	if len(stores) == 0 && roots == "" {
		return nil, nil
	}
	if len(stores) == 0 {
		return nil, errors.New("this machine has no known trust store for the CA; install the package ca-certificates")
	}
	// A directory can be left over from another system's instructions, so one whose program is installed comes first.
	store := stores[max(0, slices.IndexFunc(stores, func(store trustStore) bool { return h.Has(store.update[0]) }))]
	name := path.Join(store.dir, caName)
	for _, old := range strings.SplitAfter(h.text(name), "-----END CERTIFICATE-----\n") {
		if !strings.Contains(roots, old) {
			p.RemovedRoots += old
		}
	}
	if roots == "" {
		return []file{{Path: name}}, nil
	}
	return []file{newFile(name, 0o644, roots)}, nil
}
