package app_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestBadWebConfigsAreNamedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"basic_auth_users:\n  prom: *PW\n":             "line 2",
		"basic_auth_users: PW\n":                       "line 1",
		"basic_auth_users:\n  prom: PW\n":              "not a bcrypt hash",
		"prom:PW: x\n":                                 "line 1",
		"basic_auth_user: {prom: PW}\n":                "unknown key basic_auth_user",
		"tls_server_config: {cert_file: ., key: PW}\n": "is not a regular file",
	} {
		err := app.CheckWebConfig(fake.Disk{Dir: t.TempDir()}.Write("web.yml", strings.ReplaceAll(text, "PW", fake.Secret)))
		if got := fmt.Sprint(err); !strings.Contains(got, "web.yml") || !strings.Contains(got, want) || strings.Contains(got, fake.Secret[:4]) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCertificateThatGoesBadIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log fake.Log
		disk, certificate := fake.Disk{Dir: t.TempDir()}, fake.NewCA().Issue("")
		disk.Write("key.pem", fake.KeyPEM(certificate.PrivateKey))
		disk.Write("cert.pem", fake.CertificatePEM(certificate.Leaf))
		go app.WatchWebConfig(t.Context(), disk.Write("web.yml", "tls_server_config: {cert_file: cert.pem, key_file: key.pem}"), slog.New(slog.NewTextHandler(&log, nil)))
		for _, content := range []string{fake.CertificatePEM(certificate.Leaf), "cut sho", fake.CertificatePEM(certificate.Leaf)} {
			disk.Write("cert.pem", content)
			time.Sleep(10500 * time.Millisecond)
		}
		if lines := strings.Split(log.String(), "\n"); len(lines) != 3 || !strings.Contains(lines[0], "is bad") || !strings.Contains(lines[1], "good again") {
			t.Errorf("the log is:\n%s", &log)
		}
	})
}
