package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Proxy is a set of proxy settings. The zero value means direct.
type Proxy struct {
	// HTTP and HTTPS come from ParseProxyURL, and may hold a password.
	HTTP  string
	HTTPS string
	// NoProxy comes from ParseNoProxy.
	NoProxy string
	// Unknown is set while the proxy file is bad and none has been good. Every
	// request then fails, since going direct might be forbidden.
	Unknown bool
}

// Label returns scheme://host:port of the HTTPS proxy, or "" if there is none.
func (p Proxy) Label() string {
	u, err := url.Parse(p.HTTPS)
	if err != nil || u.Host == "" {
		return ""
	}
	return redact(u)
}

func redact(proxy *url.URL) string {
	return proxy.Scheme + "://" + proxy.Host
}

// ParseProxyURL checks a proxy's address and returns it in full, with scheme
// and port. Go's own parser would take many a mistake for "no proxy", or for a
// host name with the password in it. No error quotes the address.
func ParseProxyURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	if strings.ContainsRune(text, utf8.RuneError) {
		return "", errors.New("is not UTF-8")
	}
	if strings.HasPrefix(text, "$") {
		return "", errors.New("names a variable that no earlier line of a proxy file sets; write the URL out")
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(escapeUserInfo(text))
	if err != nil || !isBareHost(u) || strings.ContainsAny(text, "?#") {
		return "", errors.New(`is not a proxy URL of the form http://user:password@host:port; ` +
			`in a user name or password, write % as %25, # as %23, / as %2F and ? as %3F`)
	}
	defaultPort, known := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme]
	if !known {
		return "", errors.New("has a scheme other than http, https or socks5")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "", errors.New("has a port outside 1 to 65535")
	}
	u.Host, u.Path, u.RawPath = net.JoinHostPort(strings.ToLower(u.Hostname()), port), "", ""
	if err := fact.CheckValue(redact(u)); err != nil {
		return "", fmt.Errorf("has a host that %w", err)
	}
	return u.String(), nil
}

// escapeUserInfo percent-encodes what people put in a password and a URL may
// not hold. It leaves the four characters that would make the URL ambiguous.
func escapeUserInfo(text string) string {
	start, end := strings.Index(text, "://")+len("://"), strings.LastIndexByte(text, '@')
	if end < start {
		return text
	}
	var escaped strings.Builder
	for _, r := range text[start:end] {
		if r > unicode.MaxASCII && unicode.IsPrint(r) || strings.ContainsRune(" \"<>[\\]^`{|}", r) {
			escaped.WriteString(url.PathEscape(string(r)))
		} else {
			escaped.WriteRune(r)
		}
	}
	return text[:start] + escaped.String() + text[end:]
}

func isBareHost(u *url.URL) bool {
	hasPath := u.Path != "" && u.Path != "/"
	return IsHost(u.Hostname()) && !hasPath && !strings.HasSuffix(u.Host, ":")
}

// IsHost reports whether text is an IP address or has the form of a host name.
func IsHost(text string) bool {
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	if text == "" || text[0] == '.' || text[0] == '-' {
		return false
	}
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_.-", r)
	})
}

// ParseNoProxy returns a list of exceptions in the only form that Go knows: with
// commas between them, and no dot at the end of a name.
func ParseNoProxy(text string) string {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
	for i, item := range items {
		if host, port, err := net.SplitHostPort(item); err == nil && strings.HasSuffix(host, ".") {
			items[i] = strings.TrimSuffix(host, ".") + ":" + port
		} else if strings.ContainsFunc(item, unicode.IsLetter) {
			items[i] = strings.TrimSuffix(item, ".")
		}
	}
	return strings.Join(items, ",")
}

// CanMatch reports whether an item of NO_PROXY has a form that some host matches.
func CanMatch(item string) bool {
	if _, _, err := net.ParseCIDR(item); err == nil || item == "*" {
		return true
	}
	if host, port, err := net.SplitHostPort(item); err == nil && strings.Trim(port, "0123456789") == "" {
		item = host
	}
	name := strings.TrimPrefix(strings.TrimPrefix(item, "*."), ".")
	partOfAddress := net.ParseIP(item) == nil && strings.Trim(name, "0123456789.") == ""
	return IsHost(name) && !partOfAddress
}
