package hostproxy

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/connectivity"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Check says which URLs must be reachable after a set.
type Check struct {
	Targets []config.Target
	// Timeout limits the request for one.
	Timeout time.Duration
}

// checker tries the URLs as a Go program with given settings would. It tries each set of settings once.
type checker struct {
	Check
	host host.Host
	// siteRoots are the CAs of the site, under which a proxy may answer in a target's place.
	siteRoots string
	results   map[checkSettings][]fact.Check
}

type checkSettings struct {
	proxy fetch.Proxy
	// roots are all the CAs that are trusted, as PEM.
	roots           string
	negativeSerials bool
}

func (c *checker) run(ctx context.Context, settings checkSettings) []fact.Check {
	if results, done := c.results[settings]; done {
		return results
	}
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM([]byte(settings.roots))
	route := fetch.NewRoute(settings.proxy, c.siteRoots, c.host.Network).TrustingOnly(pool)
	defer route.Close()
	results := connectivity.CheckAll(ctx, route, c.Targets, c.Timeout)

	hasNegativeSerial := func(certificate *x509.Certificate) bool { return certificate.SerialNumber.Sign() < 0 }
	isAccepted := func(chain []*x509.Certificate) bool { return !slices.ContainsFunc(chain, hasNegativeSerial) }
	for i, result := range results {
		if result.Chains != nil && !settings.negativeSerials && !slices.ContainsFunc(result.Chains, isAccepted) {
			results[i].Problem = fact.Fail(fact.TLS,
				"a certificate has a negative serial number, which programs built with Go 1.23 or later refuse").
				WithRemedy("Have the CA's owner issue it again, or give the service GODEBUG=x509negativeserial=1.")
		}
	}
	c.results[settings] = results
	return results
}

// failure tries the URLs with the variables and the trust store of each process, and returns the first failure.
// roots returns the CAs that a process trusts.
func (c *checker) failure(
	ctx context.Context, s service, processes []process, roots func(trustSettings) certificates,
) string {
	for _, p := range processes {
		settings := checkSettings{p.env.proxy(), roots(p.trust).pem(), p.trust.negativeSerials}
		for _, result := range c.run(ctx, settings) {
			if result.Problem == nil {
				continue
			}
			remedy := result.Problem.Remedy
			if result.Problem.Reason == fact.TLS && !p.trust.followsSystem(c.host) {
				remedy = "It has a trust store of its own: add the CA to its SSL_CERT_FILE, " + p.trust.file + "."
			}
			return fmt.Sprintf("with the settings of %s, the check of %s fails: %s. %s",
				s.ShortName(), result.Target, result.Problem.Cause, remedy)
		}
	}
	return ""
}

// foresee tries what each service would have after the plan, without changing anything.
func (c *checker) foresee(ctx context.Context, p *plan, env environment) []string {
	added, removed := parseCertificates(c.siteRoots), p.first.trusted.without(p.want.Trusted)
	roots := func(t trustSettings) certificates {
		if t.followsSystem(c.host) {
			return t.certificates(c.host).without(removed).with(added)
		}
		return t.certificates(c.host)
	}
	var found []string
	for _, s := range p.first.services {
		if s.Loaded() {
			found = appendIfAny(found, c.failure(ctx, s, []process{{env: env, trust: s.next.trust}}, roots))
		}
	}
	return found
}

// confirm tries what each service has now, and will have at its next start.
func (c *checker) confirm(ctx context.Context, m machine) []string {
	clear(c.results)
	roots := func(t trustSettings) certificates { return t.certificates(c.host) }
	var found []string
	for _, s := range m.services {
		// A helper that has been given no variables at all is not what reaches the network.
		processes := slices.DeleteFunc(slices.Clone(s.processes), func(p process) bool {
			return p.overwritten || p.env.urls() == nil && s.next.env.urls() != nil
		})
		if s.Loaded() {
			processes = append(processes, s.next)
		}
		found = appendIfAny(found, c.failure(ctx, s, processes, roots))
	}
	return found
}
