package connectivity

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Check sends one HEAD to a target.
func Check(ctx context.Context, route *fetch.Route, target config.Target, timeout time.Duration) fact.Check {
	result := fact.Check{Target: target.Label, At: time.Now()}
	client := fetch.Client{Transport: route, Timeout: timeout, Calls: &fetch.Calls{}}
	reply, err := fetch.Send(ctx, client, fetch.Request{Method: http.MethodHead, URL: target.URL})
	result.Status, result.Took = reply.Status, time.Since(result.At)
	if valid := target.ValidStatusCodes; reply.Status == 0 {
		result.Problem = fact.ProblemOf(err)
	} else if len(valid) > 0 && !slices.Contains(valid, reply.Status) {
		result.Problem = fact.Fail(fact.BadReply, "the answer was HTTP %d, and valid_status_codes is %v", reply.Status, valid).
			WithRemedy("A proxy that inspects TLS may be answering with its block page: have this host allowed. " +
				"If the target itself answered, add the status to valid_status_codes.")
	}
	return result
}
