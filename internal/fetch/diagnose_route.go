package fetch

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Each remedy names the flag, the config key and the chart's value.
const (
	CASetting    = "--tls.ca-file (ca_file in the config file, ca.configMapName in the chart)"
	proxySetting = "--proxy.file (proxy in the config file, proxy.secretName in the chart)"
)

// checkProxyStatus returns the problem that a proxy's own answer stands for, or nil.
func checkProxyStatus(proxy *url.URL, target string, resp *http.Response) error {
	fail := func(what, remedy string) error {
		return fact.Fail(fact.Proxy, "the proxy %s %s (HTTP %d)", redact(proxy), what, resp.StatusCode).
			WithRemedy(remedy)
	}
	schemes := strings.ToLower(strings.Join(resp.Header.Values("Proxy-Authenticate"), " "))
	// tinyproxy says 401 to a wrong password.
	wantsLogin := resp.StatusCode == http.StatusProxyAuthRequired || resp.StatusCode == http.StatusUnauthorized
	switch {
	case resp.StatusCode == http.StatusOK:
		return nil
	case wantsLogin && schemes != "" && !strings.Contains(schemes, "basic"):
		return fail("does not accept basic authentication",
			"NTLM and Kerberos are not supported. Have the proxy's owner allow basic authentication, "+
				"or this machine's address.")
	case wantsLogin && proxy.User != nil:
		return fail("rejected the user name or password",
			"Check them with the proxy's owner. In the URL, write % as %25, # as %23, / as %2F and ? as %3F.")
	case wantsLogin:
		return fail("wants a user name and password", "Put them in the proxy's URL, as http://user:password@host:port.")
	case resp.StatusCode == http.StatusNetworkAuthenticationRequired, resp.StatusCode/100 == 3:
		return fail("wants a sign-in on a web page", "Have the proxy's owner exempt this machine from that.")
	case resp.StatusCode >= http.StatusInternalServerError:
		return fail("failed to connect to "+target,
			"The proxy has a fault, or cannot resolve or reach the host. Check the host's name, "+
				"and then ask the proxy's owner.")
	default:
		return fail("refused to connect to "+target,
			"Have the proxy's owner allow this host, or list it in NO_PROXY if it is to be reached directly.")
	}
}

// diagnoseRoute names the failure of a request to host, with a remedy. proxy is nil for a direct one.
func diagnoseRoute(host string, proxy *url.URL, err error) *fact.Problem {
	opErr, isOpErr := errors.AsType[*net.OpError](err)
	atProxy := proxy != nil && isOpErr && (opErr.Op == "proxyconnect" || opErr.Op == "socks connect")
	if atProxy {
		host, err = "the proxy "+redact(proxy), opErr.Err
	} else if proxy != nil {
		host += " (through the proxy " + redact(proxy) + ")"
	}
	switch p := Diagnose(host, err); {
	case p.Remedy != "":
		return p
	case p.Reason == fact.TLS && atProxy:
		return p.WithRemedy("Write http:// if the proxy does not speak TLS, or else add its CA with " + CASetting + ".")
	case p.Reason == fact.TLS:
		return p.WithRemedy("If that is the site's own CA, or its proxy's, add it with " + CASetting + ".")
	case atProxy:
		return fact.Fail(fact.Proxy, "%s", p.Cause).
			WithRemedy("Check the proxy's host and port, and that this machine may connect to it.")
	case proxy != nil:
		return p.WithRemedy("Check that the proxy is up and can reach this host.")
	default:
		return p.WithRemedy("Check DNS and the firewall. If this host needs a proxy, keep it out of NO_PROXY, " +
			"and set HTTPS_PROXY in " +
			proxySetting + ".")
	}
}
