package app_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestBadWebConfigsAreNamedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"basic_auth_users:\n  prom: *PW\n": "needs quotes",
		"basic_auth_users: PW\n":           "line 1",
		"basic_auth_users:\n  prom: PW\n":  "not a bcrypt hash",
		"prom:PW: x\n":                     "line 1",
		"basic_auth_user: {prom: PW}\n":    "unknown key basic_auth_user",
	} {
		err := app.CheckWebConfig(fake.Disk{Dir: t.TempDir()}.Write("web.yml", strings.ReplaceAll(text, "PW", fake.Secret)))
		if got := fmt.Sprint(err); !strings.Contains(got, "web.yml") || !strings.Contains(got, want) || strings.Contains(got, fake.Secret[:4]) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestOtherErrorsOfAWebConfigAreNotCalledYAML(t *testing.T) {
	disk := fake.Disk{Dir: t.TempDir()}
	path := disk.Write("web.yaml", "tls_server_config: {cert_file: bcrypt.yaml, key_file: key.yaml}")
	if got := fmt.Sprint(app.CheckWebConfig(path)); !strings.Contains(got, "bcrypt.yaml: no such file") {
		t.Errorf("got %q", got)
	}
}
