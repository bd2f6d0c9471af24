package explain_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const hostile = `<script>alert(1)</script>`

func report() explain.Report {
	at := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	s := &fact.Snapshot{
		Provider: fact.Choice{Name: "eks", Why: "the token was issued by EKS"}, Cloud: fact.Choice{Name: "aws", Why: "eks runs on it", Stale: true},
		Node: hostile, At: at, Took: 1204 * time.Millisecond,
		Evidence: []fact.EvidenceItem{{Source: fact.Node, Name: hostile, Value: "a\u202eb"}},
		Attempts: []fact.Attempt{
			{Source: fact.Node, Target: "nodes n1", Outcome: fact.OK, At: at, Took: 3 * time.Millisecond},
			{Source: fact.Metadata, Target: "aws", Outcome: fact.Failed, At: at, Took: time.Second, Problem: fact.Problem{
				Reason: fact.HopLimit, Cause: "the token request stalled", Remedy: strings.Repeat("Raise the hop limit. ", 5),
			}},
		},
	}
	s.Fields[fact.Cluster].Remedy = "Set --cluster-name."
	s.Fields[fact.Region] = fact.Value{Value: "eu-west-1", Source: fact.Node, Seen: at, Conflicts: []fact.Conflict{{Source: fact.Environment, Value: hostile}}}
	s.Fields[fact.AccountID] = fact.Value{Value: strings.Repeat("1234567890", 6), Source: fact.Metadata, Stale: true, Seen: at.Add(-time.Hour)}
	return explain.New(explain.Input{
		Snapshot: s, Now: at.Add(30 * time.Second),
		Network: explain.Network{Proxy: "http://proxy.example:3128", ProxyFrom: "/etc/environment", Connectivity: explain.NewChecks([]fact.Check{
			{Target: "https://a.example", Via: "http://proxy.example:3128", Problem: fact.Fail(fact.Proxy, "HTTP 407").WithRemedy("Give a password.")},
		})},
	})
}

func TestText(t *testing.T) {
	const want = `Connectivity is failing for 1 of 1 URLs. Detection failed: without metadata
(hop_limit), some labels are stale.

provider  eks: the token was issued by EKS
cloud     aws: eks runs on it (kept from before a source failed)
node      <script>alert(1)</script>

FIELD       SOURCE    AGE      VALUE
region      node      30s      eu-west-1
    but:    environment says <script>alert(1)</script>
account_id  metadata  1h0m30s
    123456789012345678901234567890123456789012345678901234567890
    stale:  kept while its source fails
cluster     -         -        -
    remedy: Set --cluster-name.

empty     zone, instance_type, instance_id, capacity_type, node_pool, zone_id,
          image_id, fault_domain: no source here has a value.
          To give one yourself: --zone, --instance-type.

ATTEMPT   OUTCOME             TOOK  TARGET
node      ok                  3ms   nodes n1
metadata  failed (hop_limit)  1s    aws
    cause:  the token request stalled
    remedy: Raise the hop limit. Raise the hop limit. Raise the hop limit. Raise
            the hop limit. Raise the hop limit.

proxy     http://proxy.example:3128, from /etc/environment

CONNECTIVITY    VIA                        TARGET
failed (proxy)  http://proxy.example:3128  https://a.example
    cause:  HTTP 407
    remedy: Give a password.

0 of 1 checks passed, 1 failed. 1 went through the proxy, and 0 direct.

EVIDENCE
node      <script>alert(1)</script> = a�b
`
	var got strings.Builder
	if err := report().WriteText(&got); err != nil || got.String() != want {
		t.Errorf("got %v:\n%s", err, &got)
	}
}

func get(target string, r explain.Report) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	explain.Handler(func() explain.Report { return r }).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, target, nil))
	return recorder
}

func TestPageEscapes(t *testing.T) {
	page := get("/explain", report()).Body.String()
	if strings.Contains(page, "<script") || strings.Count(page, html.EscapeString(hostile)) != 4 || !strings.Contains(page, "</html>") {
		t.Error(page)
	}
}

func TestPageBeforeTheFirstResult(t *testing.T) {
	if page := get("/explain", explain.New(explain.Input{})).Body.String(); !strings.Contains(page, "not ended yet") || !strings.Contains(page, "</html>") {
		t.Error(page)
	}
}

func TestJSON(t *testing.T) {
	body := get("/explain?format=json", report()).Body.String()
	for _, want := range []string{
		`{"provider":"eks",`, `"cloud":"aws",`, `"success":false,`, `"region":{"value":"eu-west-1","source":"node","stale":false,"age_seconds":30,`,
		`{"source":"metadata","target":"aws","outcome":"failed","reason":"hop_limit","cause":"the token request stalled","hint":"Raise`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("want %s in %s", want, body)
		}
	}
	if code := get("/explain?format=xml", report()).Code; code != http.StatusBadRequest {
		t.Errorf("an unknown format gives %d", code)
	}
}
