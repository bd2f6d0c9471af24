package resolver

import (
	"cmp"
	"context"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// minNoticesInterval leaves most of Azure's five requests a second to the VM's other programs.
const minNoticesInterval = time.Second

// noticeSource returns the way to poll the detected cloud, or nil.
func (d *detection) noticeSource(id identity) *fact.NoticeSource {
	c, e := id.cloud, id.evidence
	// A variant, such as Azure Stack Hub, has no notices.
	if !d.Notices || c == nil || c.Notices == nil || id.hostHidden || id.cloudChoice.Name != c.Name {
		return nil
	}
	source := &fact.NoticeSource{
		Name: c.Name, Kinds: c.Notices.Kinds, Interval: max(d.NoticesInterval, minNoticesInterval),
	}
	noService := c.NoService.Find(e)
	switch {
	case c.Notices.Unavailable.In(e), noService.Found() && noService.Source != fact.Environment:
		return nil
	case noService.Found(), d.MetadataProbe == probeNever:
		source.Poll = func(context.Context) (fact.Poll, error) {
			return fact.Poll{}, fact.Fail(fact.Denied, "the metadata service may not be asked: %s",
				cmp.Or(noService.Why, "--metadata.probe is never")).
				WithRemedy("Allow the metadata service, or drop --notices.")
		}
	default:
		source.Poll = d.newPoll(c, e)
	}
	return source
}

func (r *Resolver) newPoll(c *platform.Cloud, e *platform.Evidence) func(context.Context) (fact.Poll, error) {
	poll, timeout := c.Notices.NewPoll(e), max(c.Notices.FirstTimeout, r.MetadataTimeout)
	transport := r.local(c.IPv6, nil)
	return func(ctx context.Context) (fact.Poll, error) {
		// Calls of its own, so that polls are in none of the detection's metrics.
		client := fetch.Client{Transport: transport, Method: fact.ViaMetadata, Timeout: timeout, Calls: &fetch.Calls{}}
		notices, err := poll(ctx, fetch.NewSession(client, r.endpoint))
		if err == nil {
			timeout = max(c.Notices.Timeout, r.MetadataTimeout)
			return notices, nil
		}
		p := *withUnreachableHint(fact.ProblemOf(err), c, e)
		p.Reason = cmp.Or(p.Reason, fact.BadReply) // a 404 that does not mean "nothing is pending"
		p.Remedy = cmp.Or(p.Remedy, "Let the exporter reach the metadata service: check "+
			obstacles(e.InPod)+" and --metadata.timeout. Or drop --notices.")
		return notices, &p
	}
}
