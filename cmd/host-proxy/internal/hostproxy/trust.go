package hostproxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// trustStore is a place for our CA file, and the command that puts it in force.
type trustStore struct {
	file   string
	update []string
}

func trustStores() []trustStore {
	return []trustStore{
		{"/etc/pki/ca-trust/source/anchors/host-proxy.crt", []string{"update-ca-trust"}}, // RHEL, Azure Linux
		{"/etc/pki/trust/anchors/host-proxy.crt", []string{"update-ca-certificates"}},    // SUSE
		// Debian and Ubuntu. Without the flag, the links to a certificate that was removed or replaced would stay.
		{"/usr/local/share/ca-certificates/host-proxy.crt", []string{"update-ca-certificates", "--fresh"}},
		{"/etc/ssl/certs/host-proxy.pem", []string{"update-ca-certificates"}}, // Flatcar, whose /usr is read-only
	}
}

// findTrustStore returns the store that has our file, or else the first that can take it.
func findTrustStore(h host.Host) (trustStore, error) {
	stores := trustStores()
	// Debian's program makes a link where Flatcar has the file.
	hasOurFile := func(store trustStore) bool {
		f, _ := h.Read(store.file)
		return f.Exists && f.Link == ""
	}
	if i := slices.IndexFunc(stores, hasOurFile); i >= 0 {
		stores = stores[i : i+1]
	}
	for _, store := range stores {
		if h.CanWriteIn(path.Dir(store.file)) && h.Has(store.update[0]) {
			return store, nil
		}
	}
	return trustStore{}, errors.New("the trust store cannot be changed: it is read-only, or the package " +
		"ca-certificates is not installed")
}

func trustStoreOf(file string) (trustStore, bool) {
	stores := trustStores()
	if i := slices.IndexFunc(stores, func(store trustStore) bool { return store.file == file }); i >= 0 {
		return stores[i], true
	}
	return trustStore{}, false
}

// certificates holds CA certificates by their SHA-256. Each is PEM, with any comment that stood before it.
type certificates map[string]string

func parseCertificates(text string) certificates {
	const end = "-----END CERTIFICATE-----"
	all := certificates{}
	for part := range strings.SplitAfterSeq(text, end) {
		part = strings.TrimLeft(part, "\r\n") + "\n"
		if block, _ := pem.Decode([]byte(part)); block != nil && block.Type == "CERTIFICATE" {
			all[fmt.Sprintf("%x", sha256.Sum256(block.Bytes))] = part
		}
	}
	return all
}

func (c certificates) with(others ...certificates) certificates {
	all := certificates{}
	for _, other := range append(others, c) {
		maps.Copy(all, other)
	}
	return all
}

func (c certificates) without(other certificates) certificates {
	rest := c.with()
	maps.DeleteFunc(rest, func(hash, _ string) bool { return other[hash] != "" })
	return rest
}

func (c certificates) alsoIn(other certificates) certificates {
	return c.without(c.without(other))
}

func (c certificates) pem() string {
	var text strings.Builder
	for _, hash := range slices.Sorted(maps.Keys(c)) {
		text.WriteString(c[hash])
	}
	return text.String()
}

// ourCAs returns the certificates in our file.
func ourCAs(h host.Host) certificates {
	all := certificates{}
	for _, store := range trustStores() {
		f, _ := h.Read(store.file)
		all = all.with(parseCertificates(string(f.Content)))
	}
	return all
}

// installedCAs returns the certificates that others have put beside our file.
func installedCAs(h host.Host, store trustStore) certificates {
	all := certificates{}
	for _, name := range h.Glob(path.Join(path.Dir(store.file), "*"+path.Ext(store.file))) {
		if name != store.file {
			all = all.with(parseCertificates(h.Text(name)))
		}
	}
	return all
}

// trustSettings decide which CAs a Go program trusts. See crypto/x509's root_linux.go and root_unix.go.
type trustSettings struct {
	// root is where the program's view of the files starts.
	root string
	// file and dirs are SSL_CERT_FILE and SSL_CERT_DIR.
	file, dirs string
	// negativeSerials is set if GODEBUG lets a certificate have a negative serial number.
	negativeSerials bool
}

func newTrustSettings(variables []string, root string) trustSettings {
	return trustSettings{
		root:            root,
		file:            lookUp(variables, "SSL_CERT_FILE"),
		dirs:            lookUp(variables, "SSL_CERT_DIR"),
		negativeSerials: strings.Contains(lookUp(variables, "GODEBUG"), "x509negativeserial=1"),
	}
}

// systemBundle returns the first bundle that exists below root, or "".
func systemBundle(h host.Host, root string) string {
	for _, name := range []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/tls/cacert.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if h.Exists(path.Join(root, name)) {
			return name
		}
	}
	return ""
}

// files returns the names that the program reads, as it sees them.
func (t trustSettings) files(h host.Host) []string {
	names := []string{cmp.Or(t.file, systemBundle(h, t.root))}
	for dir := range strings.SplitSeq(cmp.Or(t.dirs, "/etc/ssl/certs:/etc/pki/tls/certs"), ":") {
		for _, name := range h.Glob(path.Join(t.root, dir, "*")) {
			names = append(names, path.Join(dir, path.Base(name)))
		}
	}
	return names
}

func (t trustSettings) certificates(h host.Host) certificates {
	all := certificates{}
	for _, name := range slices.Backward(t.files(h)) { // the bundle comes last, so that its comments are kept
		maps.Copy(all, parseCertificates(h.Text(path.Join(t.root, name))))
	}
	return all
}

// followsSystem reports whether a change of the system's trust store reaches the program.
func (t trustSettings) followsSystem(h host.Host) bool {
	bundle := h.Resolve(systemBundle(h, "/"))
	return t.file == "" || slices.ContainsFunc(t.files(h), func(name string) bool { return h.Resolve(name) == bundle })
}

// appendToBundle puts back certificates that had been appended by hand, and that the trust store's program has dropped.
func appendToBundle(h host.Host, lost certificates) error {
	name := systemBundle(h, "/")
	if len(lost) == 0 || name == "" {
		return nil
	}
	bundle, err := h.Read(h.Resolve(name))
	if err != nil {
		return err
	}
	if text := string(bundle.Content); text != "" && !strings.HasSuffix(text, "\n") {
		bundle.Content = append(bundle.Content, '\n')
	}
	bundle.Content = append(bundle.Content, lost.pem()...)
	return h.Write(bundle)
}
