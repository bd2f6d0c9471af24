package builtin

import (
	"context"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func tencentNotices() *platform.Notices {
	return &platform.Notices{
		Kinds:   []fact.NoticeKind{fact.Preemption},
		NewPoll: func(*platform.Evidence) platform.PollFunc { return pollTencent },
	}
}

func pollTencent(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
	// The time is China's in every region, and has no zone mark.
	get := func(path string) (string, error) {
		reply, err := fetch.Send(ctx, session, fetch.Request{URL: tencentBase + path})
		return reply.Text(), err
	}
	return pollSpotTermination(session, "spot/termination-time", "placement/zone", time.FixedZone("", 8*60*60), get)
}
