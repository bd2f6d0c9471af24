package connectivity

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Check sends one HEAD to a target.
func Check(ctx context.Context, route *fetch.Route, target config.Target, timeout time.Duration) fact.Check {
	result := fact.Check{Target: target.Label, Via: route.Via(target.URL), At: time.Now()}
	client := fetch.Client{Transport: route, Timeout: timeout, Calls: &fetch.Calls{}}
	reply, err := fetch.Send(ctx, client, fetch.Request{Method: http.MethodHead, URL: target.URL})
	result.Status, result.Took = reply.Status, time.Since(result.At)
	if reply.Status == 0 {
		result.Problem = fact.ProblemOf(err)
		return result
	}
	result.Chains = reply.Chains
	mayBeInspected := slices.ContainsFunc(reply.Chains, func(chain []*x509.Certificate) bool {
		root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chain[len(chain)-1].Raw})
		return strings.Contains(route.ExtraRoots(), string(root))
	})
	result.Problem = judgeStatus(reply.Status, target.ValidStatusCodes, mayBeInspected)
	return result
}

// judgeStatus returns nil for a status that passes. Without a list, any does that a proxy would not give in the
// target's place.
func judgeStatus(status int, valid []int, mayBeInspected bool) *fact.Problem {
	const otherwise = " If the target itself answers so, " +
		"list the status in valid_status_codes (connectivityURLs in the chart)."
	const blocked = "A proxy that inspects TLS may be answering with its block page: " +
		"have this host allowed." + otherwise
	switch {
	case slices.Contains(valid, status):
		return nil
	case len(valid) > 0:
		return fact.Fail(fact.BadReply, "the answer was HTTP %d, and valid_status_codes is %v", status, valid).
			WithRemedy(blocked)
	case status == http.StatusProxyAuthRequired, status == http.StatusNetworkAuthenticationRequired:
		return fact.Fail(fact.Proxy,
			"the answer was HTTP %d, with which a proxy or a portal asks for a sign-in", status).
			WithRemedy("Have the network's owner exempt this machine from that." + otherwise)
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		return fact.Fail(fact.Proxy,
			"the answer was HTTP %d, which a proxy gives if it cannot reach the target", status).
			WithRemedy("Check the host's name, and then ask the network's owner." + otherwise)
	case mayBeInspected && (status == http.StatusForbidden || status == http.StatusUnavailableForLegalReasons):
		return fact.Fail(fact.Proxy, "the answer was HTTP %d, under a certificate from the extra CA", status).
			WithRemedy(blocked)
	default:
		return nil
	}
}

// CheckAll checks each target once, and returns the results in their order.
func CheckAll(ctx context.Context, route *fetch.Route, targets []config.Target, timeout time.Duration) []fact.Check {
	results := make([]fact.Check, len(targets))
	slots := make(chan struct{}, maxInFlight)
	var running sync.WaitGroup
	for i, target := range targets {
		slots <- struct{}{}
		running.Go(func() {
			results[i] = Check(ctx, route, target, timeout)
			<-slots
		})
	}
	running.Wait()
	return results
}
