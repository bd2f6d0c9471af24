package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/app"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const awkward = `it's $(id) ` + "`id`" + ` "a\b"; x, y=z+1 50% ~é`

func TestEnvOutputIsReadBackByAShell(t *testing.T) {
	_, out, _ := command(t, world(t, "gke"), "detect", "--output=env", "--cluster-name="+awkward)
	got, err := exec.CommandContext(t.Context(), "sh", "-c", out+`printf '%s|%s|%s' "$CLOUD_INFO_CLUSTER" "$CLOUD_INFO_ZONE" "${CLOUD_INFO_ZONE_ID-unset}"`).CombinedOutput()
	if string(got) != awkward+"|europe-west4-b|" || err != nil || !strings.Contains(out, "\nCLOUD_INFO_REGION=europe-west4\n") {
		t.Errorf("the shell read %q, %v from:\n%s", got, err, out)
	}
}

func TestOTelOutputIsReadBackByTheSDK(t *testing.T) {
	for platform, want := range map[string]string{
		"eks": "cloud.account.id=012345678901 cloud.availability_zone=eu-west-1b cloud.platform=aws_eks cloud.provider=aws cloud.region=eu-west-1 " +
			"host.id=i-0a1b2c3d4e5f60718 host.image.id=ami-0c1f7b7e host.type=m7g.large k8s.cluster.name=" + awkward + " k8s.node.name=ip-10-0-1-17 ",
		"openshift":    "cloud.platform=aws_openshift ",
		"k3s":          "cloud.platform=hetzner.cloud_server cloud.provider=hetzner ",
		"azure":        "cloud.platform=azure.vm cloud.provider=azure cloud.region=westeurope host.id=02aab8a4-74ef-476e-8182-f6d2ba4166a6 host.type=Standard_D4s_v5 .",
		"ecs-ec2":      "cloud.platform=aws_ecs cloud.provider=aws cloud.region=eu-west-1 host.id=i-0a1b2c3d4e5f60718 host.image.id=ami-0c1f7b7e host.type=m7g.large .",
		"digitalocean": "^cloud.provider=digitalocean cloud.region=ams3 ",
		"generic":      "^.",
	} {
		_, out, _ := command(t, world(t, platform), "detect", "--output=otel", "--cluster-name="+awkward)
		t.Setenv("OTEL_RESOURCE_ATTRIBUTES", out)
		got := "^"
		for _, pair := range fake.Must(resource.New(t.Context(), resource.WithFromEnv())).Attributes() {
			got += string(pair.Key) + "=" + pair.Value.AsString() + " "
		}
		if !strings.Contains(got+".", want) || strings.Contains(out, "+") {
			t.Errorf("on %s the SDK read %s from %s", platform, got, out)
		}
	}
}

func TestField(t *testing.T) {
	for args, want := range map[string]string{
		"--field=zone": "0 europe-west4-a\n", "--field=Provider": "0 gcp\n", "--field=cluster": "1 \n", "--field=colour": "2 ", "--field=zone --output=json": "2 ",
	} {
		if code, out, _ := command(t, world(t, "gcp"), strings.Fields("detect "+args)...); fmt.Sprint(code, " ", out) != want {
			t.Errorf("%s: exit %d and %q", args, code, out)
		}
	}
}

func TestOutageDoesNotBlankATextfile(t *testing.T) {
	t.Parallel() // detect retries for seconds
	w := world(t, "gcp")
	for _, want := range []int{exitOK, exitFailed} {
		code, out, log := command(t, w, "detect", "--output=prometheus", "--output.file="+w.Path("cloud.prom"), "--state.file="+w.Path("state.json"))
		text := read(t, w.Path("cloud.prom"))
		if code != want || out != "" || !strings.Contains(text, `zone="europe-west4-a"`) || fake.Must(os.Stat(w.Path("cloud.prom"))).Mode().Perm() != 0o644 {
			t.Errorf("exit %d:\n%s%s%s", code, out, log, text)
		}
		w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
	}
	if code, _, log := command(t, world(t, "gcp"), "detect", "--output.file="+w.Path("missing/cloud.prom")); code != exitFailed || !strings.Contains(log, "missing/cloud.prom") {
		t.Errorf("exit %d:\n%s", code, log)
	}
}

func TestTargets(t *testing.T) {
	r := start(t, world(t, "gke"))
	r.want("GET", "/metrics", 200, "checkout")
	r.want("GET", "/targets?target=db.example:9104&target=:9100&target=[::1]:80", 200, `[{"targets":["db.example:9104","127.0.0.1:9100","[::1]:80"],"labels":`+
		`{"provider":"gke","cloud":"gcp","cloud_cluster":"checkout","cloud_region":"europe-west4","cloud_zone":"europe-west4-b","instance_type":"n2-standard-4",`+
		`"account_id":"acme-prod","capacity_type":"spot","node_pool":"batch","node":"gke-checkout-batch-5f1c-x2lq"}}]`)
	for _, query := range []string{
		"", "target=", "target=a", "target=a:0", "target=a:65536", "target=a:http", "target=http://a:1", "target=a:1/metrics", "target=u@a:1", "target=a%20b:1",
		"target=[a]:1", "target=a:1&target=%zz", strings.Repeat("target=a:1&", 65),
	} {
		r.want("GET", "/targets?"+query, 400, "host:port")
	}

	w := world(t, "gcp")
	w.Break(fake.MetadataService, fake.Hang())
	start(t, w, "--metadata.timeout=1h", "--detection.timeout=1h").want("GET", "/targets?target=:9100", 503, "not ended")
}

func TestDetectPollsOnce(t *testing.T) {
	w := fake.StartFor(t, fake.Clouds()["azure"].Announcing(fake.NoticePaths()["azure"].Preempted))
	code, out, _ := command(t, w, "detect", "--notices")
	if code != exitOK || !strings.Contains(out, "preemption  2100-01-01T00:00:00Z  Preempt") || len(w.Requests("")) != 2 {
		t.Errorf("exit %d after %d requests:\n%s", code, len(w.Requests("")), out)
	}
	r := start(t, w, "--notices")
	fake.Eventually(t, "the notice on the page", func() bool {
		_, page := r.do("GET", "/explain")
		return strings.Contains(page, "2100-01-01T00:00:00Z")
	})
}

func TestALaterPathReplacesAnEarlierOne(t *testing.T) {
	w := fake.StartFor(t, fake.Platforms()["generic"])
	args := []string{"detect", "--field=zone", "--config.file=" + w.Write("a.yml", "zone: a"), "--config.file=" + w.Write("b.yml", "zone: b"),
		"--proxy.file=" + w.Write("bad.env", "HTTPS_PROXY=ftp://a"), "--proxy.file=", "--state.file=" + w.Dir, "--state.file="}
	var out strings.Builder
	if code := app.Run(t.Context(), append(args, w.Args...), app.Process{Host: w.Host(), Stdout: &out, Stderr: io.Discard}); code != exitOK || out.String() != "b\n" {
		t.Errorf("exit %d: %q", code, &out)
	}
}

func TestFailedRunKeepsAFileThatCannotSaySo(t *testing.T) {
	for format, kept := range map[string]bool{
		"--output=env": true, "--output=otel": true, "--field=zone": true,
		"--output=prometheus": false, "--output=json": false, "--output=text": false,
	} {
		t.Run(format, func(t *testing.T) {
			w := world(t, "gcp")
			w.Break(fake.MetadataService, fake.Reply(http.StatusForbidden, ""))
			code, _, _ := command(t, w, "detect", format, "--output.file="+w.Write("out", "good"))
			if got := read(t, w.Path("out")); code != exitFailed || (got == "good") != kept {
				t.Errorf("exit %d, and the file holds %.40q; want exit 1, and it kept: %v", code, got, kept)
			}
		})
	}
}

func TestADashIsStandardOutput(t *testing.T) {
	if code, out, _ := command(t, world(t, "gcp"), "detect", "--field=zone", "--output.file=-"); code != exitOK || out != "europe-west4-a\n" {
		t.Errorf("exit %d with %q, want the zone", code, out)
	}
}
