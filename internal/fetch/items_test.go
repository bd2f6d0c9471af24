package fetch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestRepliesPastALimitAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		method     fact.Method
		body, want string
	}{
		"a large string": {fact.ViaKubernetes, `"` + strings.Repeat(`\",<`, 500_000) + `"`, "<nil>"},
		"many labels":    {fact.ViaKubernetes, "{" + strings.Repeat(`"a":"b",`, 190_000), "100,000 JSON values"},
		"nested XML":     {fact.ViaCloudAPI, strings.Repeat("<a>", 20_000), "16,000 XML"},
		"XML attributes": {fact.ViaCloudAPI, "<a " + strings.Repeat(`b="" `, 20_000), "16,000 XML"},
		"a large object": {fact.ViaKubernetes, strings.Repeat(" ", 4<<20+1), "4 MiB"},
		"large metadata": {fact.ViaMetadata, strings.Repeat(" ", 1<<20+1), "1 MiB"},
	} {
		client := fetch.Client{Transport: fake.InMemory{Handler: fake.Reply(http.StatusOK, c.body)}, Method: c.method, Calls: &fetch.Calls{}}
		if _, err := fetch.Send(t.Context(), client, fetch.Request{URL: "http://a.example"}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}
