package cli

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// failingOnce answers the first request with fault.
func failingOnce(fault, usual http.Handler) http.HandlerFunc {
	var failed atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if failed.Swap(true) {
			usual.ServeHTTP(w, r)
		} else {
			fault.ServeHTTP(w, r)
		}
	}
}

func TestDetectRetries(t *testing.T) {
	throttle := fake.EC2Error(http.StatusServiceUnavailable, "RequestLimitExceeded")
	p := fake.Platforms()
	for name, c := range map[string]struct {
		platform, service string
		fault             http.Handler
		timeout           string
		code              int
		want              string
	}{
		"Azure's 410":                {"azure", fake.MetadataService, failingOnce(fake.Reply(http.StatusGone, ""), p["azure"].Metadata), "10s", exitOK, "REGION=westeurope"},
		"one throttle":               {"eks-api", fake.EC2Host, failingOnce(throttle, p["eks-api"].Hosts[fake.EC2Host]), "10s", exitOK, "CLUSTER=Payments"},
		"a throttle that lasts":      {"eks-api", fake.EC2Host, throttle, "2s", exitFailed, "REGION=eu-west-1"},
		"a fault that loses nothing": {"gke", fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""), "1s", exitOK, "CLUSTER=checkout"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world(t, c.platform)
			w.Break(c.service, c.fault)
			if code, out, log := command(t, w, "detect", "--output=env", "--detection.timeout="+c.timeout, w.Trust()); code != c.code || !strings.Contains(out, c.want) {
				t.Errorf("got exit %d, want %d and %s:\n%s%s", code, c.code, c.want, out, log)
			}
		})
	}
}

func TestAnUnreadNodeIsNoSuccess(t *testing.T) {
	k3s := fake.Platforms()["aws"].Joined(fake.Node{Kubelet: "v1.33.1+k3s1"}, nil)
	for flag, want := range map[string]int{"--cloud-provider=": exitFailed, "--cloud-provider=aws": exitFailed, "--cloud-provider=k3s": exitOK} {
		w := fake.StartFor(t, k3s)
		w.Break(fake.KubernetesService, fake.Reply(http.StatusForbidden, ""))
		if code, out, _ := command(t, w, "detect", flag); code != want {
			t.Errorf("with %s, got exit %d, want %d:\n%s", flag, code, want, out)
		}
	}
}

func TestAnInstanceThatEC2DoesNotKnowYet(t *testing.T) {
	w := world(t, "eks-api")
	w.Break(fake.EC2Host, fake.EC2Error(http.StatusBadRequest, "InvalidInstanceID.NotFound"))
	if _, out, _ := command(t, w, "detect", "--output=json", w.Trust()); !strings.Contains(out, `"outcome":"no_value","cause":"EC2 DescribeInstances does not list this instance yet"`) {
		t.Errorf("want no failure in %s", out)
	}
}

func TestExplainShowsOnlyTheLabelsThatGaveAResult(t *testing.T) {
	m := fake.Platforms()["eks"]
	m.Node.Labels["customer"] = "acme-secret-project"
	w := fake.StartFor(t, m)
	if _, out, _ := command(t, w, "detect"); !strings.Contains(out, "acme-secret-project") {
		t.Errorf("detect lacks a label:\n%s", out)
	}
	r := start(t, w)
	for _, format := range []string{"html", "json", "text"} {
		if _, page := r.do("GET", "/explain?format="+format); strings.Contains(page, "acme-secret") || !strings.Contains(page, "topology.kubernetes.io/zone") {
			t.Errorf("want only the labels that were used in:\n%s", page)
		}
	}
}

func TestDetectOnALaptopIsShort(t *testing.T) {
	if _, out, _ := command(t, world(t, "generic"), "detect"); strings.Contains(out, "remedy") || strings.Count(out, "\n") > 22 {
		t.Errorf("want at most 22 lines and no remedy:\n%s", out)
	}
}

func TestOpenTelemetryHasNoHostWhereItIsNotTheUsers(t *testing.T) {
	for platform, c := range map[string]struct{ has, lacks string }{
		"lambda": {"cloud.platform=aws_lambda", "host."}, "cloud-run": {"faas.instance=", "host."}, "ecs-fargate": {"aws_ecs", "host."},
		"ecs-anywhere": {"cloud.region=", "aws_ecs"}, "app-service": {"azure.app_service", "host."},
		"gcp": {"host.image.id=projects/debian-cloud/global", "%"},
	} {
		if _, out, _ := command(t, world(t, platform), "detect", "--output=otel"); !strings.Contains(out, c.has) || strings.Contains(out, c.lacks) {
			t.Errorf("on %s, want %s and no %s in %s", platform, c.has, c.lacks, out)
		}
	}
}

func TestGapsInAHubsFileAreNamed(t *testing.T) {
	w := world(t, "generic")
	_, out, _ := command(t, w, "--config.check", "--azure.config-file="+w.Write("azure.json", `{"cloud":"AzureStackCloud","aadClientId":"a","aadClientSecret":""}`))
	if !strings.Contains(out, "endpoint is not given") || !strings.Contains(out, "cannot sign in") {
		t.Errorf("want two warnings in:\n%s", out)
	}
}
