package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Site is what set gives a machine.
type Site struct {
	Proxy fetch.Proxy
	// Roots are its CA certificates, as PEM.
	Roots string
	// KeepNoProxy adds what the services skipped before the first set to NO_PROXY.
	KeepNoProxy bool
	// Check is nil for no check.
	Check *Check
}

// wantSite makes the plan that of a set. It returns the proxy with the whole NO_PROXY.
func (p *plan) wantSite(ctx context.Context, site Site) (fetch.Proxy, error) {
	h := p.host
	exporterFiles := emptyExporterFile(ctx, h)
	if p.first.services == nil && exporterFiles == nil {
		return fetch.Proxy{}, errors.New(strings.Join(append(
			[]string{"none of the services that host-proxy knows is installed"}, p.first.unknown...), "; it sees "))
	}
	proxy, err := p.completeProxy(ctx, site)
	if err != nil {
		return proxy, err
	}
	env := environmentFor(proxy)

	if p.want.Files, err = p.caFiles(site.Roots); err != nil {
		return proxy, err
	}
	p.want.Files = append(p.want.Files, file{File: host.NewFile(environmentFile, 0o600, env.file())})
	for _, s := range p.first.services {
		own, err := s.withoutOwnProxy(h)
		if err != nil {
			return proxy, err
		}
		p.want.Files = slices.Concat(p.want.Files, s.dropIns(h, env), own)
		want := serviceState{Name: s.Name, Status: up, Next: env}
		if before, _ := p.record.Before.service(s.Name); before.Status == stopped {
			want.Status = stopped
		}
		p.want.Services = append(p.want.Services, want)
	}
	for _, f := range exporterFiles {
		f.Content = []byte(env.file())
		p.want.Files = append(p.want.Files, f)
	}

	before := &p.record.Before
	p.isSet, p.record.IsUndo = true, false
	before.AlreadyTrusted = parseCertificates(site.Roots).alsoIn(before.Trusted.without(p.addedCAs()))
	return proxy, p.complete()
}

// completeProxy also saves what the services skip now, for later sets.
func (p *plan) completeProxy(ctx context.Context, site Site) (proxy fetch.Proxy, err error) {
	skipped := p.record.Before.Skipped
	for _, s := range p.first.services {
		items, err := skippedBeforeAnySet(ctx, p.host, s, p.journal)
		if err != nil {
			return proxy, err
		}
		skipped = append(skipped, items...)
	}
	for _, earlier := range p.journal.Steps {
		skipped = append(skipped, earlier.Skipped...)
	}
	slices.Sort(skipped)
	p.record.Before.Skipped = slices.Compact(skipped)

	if site.Proxy.HTTP == "" && site.Proxy.HTTPS == "" {
		return proxy, nil
	}
	var kept []string
	if site.KeepNoProxy {
		kept = p.record.Before.Skipped
	}
	proxy = site.Proxy
	proxy.NoProxy, err = noProxy(p.host, proxy.NoProxy, kept, p.first.services)
	return proxy, err
}

// withoutOwnProxy returns the service's own file that would beat the drop-in, if it has one, with the proxy taken out.
func (s service) withoutOwnProxy(h host.Host) ([]file, error) {
	switch {
	case s.script != "":
		f, err := h.Read(h.Resolve(s.script))
		f.Content = withoutProxyLines(f.Content)
		return []file{{f, scriptFormat}}, err
	case s.docker && s.dockerd.proxyFlag != "":
		return nil, fmt.Errorf("dockerd has the flag %s, which beats every file; "+
			"take it out where systemctl cat docker shows it", s.dockerd.proxyFlag)
	case s.docker:
		f, err := h.Read(s.dockerd.configFile)
		if err != nil {
			return nil, err
		}
		if f.Content, err = withProxiesOf(f.Content, nil); err != nil {
			return nil, fmt.Errorf("%s %w", f.Path, err)
		}
		return []file{{f, daemonJSONFormat}}, nil
	default:
		return nil, nil
	}
}

// caFiles returns our file in the trust store. With no roots it is absent, so that the last site's CA is no
// longer trusted.
func (p *plan) caFiles(roots string) ([]file, error) {
	_, store, interrupted := p.record.Before.caFile()
	if !interrupted {
		if roots == "" && len(ourCAs(p.host)) == 0 {
			return nil, nil
		}
		var err error
		if store, err = findTrustStore(p.host); err != nil {
			return nil, err
		}
	}
	if roots == "" {
		return []file{{File: host.File{Path: store.file}}}, nil
	}
	return []file{{File: host.NewFile(store.file, 0o644, roots)}}, nil
}

// siteWarnings are about what the products do with the new proxy.
func (p *plan) siteWarnings(proxy fetch.Proxy) []string {
	var warnings []string
	for _, s := range p.first.services {
		if hasLogin(proxy.HTTP) || hasLogin(proxy.HTTPS) {
			warnings = appendIfAny(warnings, s.passwordWarning)
		}
	}
	return slices.Compact(warnings)
}
