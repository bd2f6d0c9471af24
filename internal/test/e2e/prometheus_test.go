//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestPrometheusScrapesOverTLS(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["eks"])
	certificate := w.CA.Issue("")
	start(t, exporter(w, "--web.config.file="+w.Write("web.yml", fmt.Sprintf("tls_server_config: {cert_file: %s, key_file: %s}\nbasic_auth_users: {prom: %q}",
		w.Write("tls.crt", fake.CertificatePEM(certificate.Leaf)), w.Write("tls.key", fake.KeyPEM(certificate.PrivateKey)),
		fake.Must(bcrypt.GenerateFromPassword([]byte(fake.Secret), bcrypt.MinCost))))))
	job := func(name, password string) string {
		return fmt.Sprintf("- {job_name: %s, scheme: https, tls_config: {ca_file: ca.pem}, basic_auth: {username: prom, password: %s}, "+
			"static_configs: [{targets: ['127.0.0.1:19637']}]}\n", name, password)
	}
	startPrometheus(t, w.Write("prometheus.yml", "global: {scrape_interval: 1s}\nscrape_configs:\n"+job("right", fake.Secret)+job("wrong", "guess")))
	awaitNumber(t, prometheusURL, `cloud_provider_info{job="right", provider="eks", cluster="Payments", zone="eu-west-1b"}`)
	awaitNumber(t, prometheusURL, `up{job="wrong"} == 0`)
}
