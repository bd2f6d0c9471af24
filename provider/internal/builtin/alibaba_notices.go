package builtin

import (
	"context"
	"net/http"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://www.alibabacloud.com/help/en/ecs/user-guide/view-instance-metadata

func alibabaNotices() *platform.Notices {
	return &platform.Notices{Kinds: []fact.NoticeKind{fact.Preemption}, NewPoll: newAlibabaPoll}
}

func newAlibabaPoll(*platform.Evidence) platform.PollFunc {
	var token platform.CachedToken
	return func(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
		renew := func() (string, error) { return alibabaToken(ctx, session, platform.TokenSeconds) }
		get := func(path string) (string, error) {
			return token.Use(renew, func(token string) (string, error) {
				return fetch.Text(ctx, session, alibabaBase+"meta-data/"+path, fetch.Header(alibabaTokenHeader, token))
			})
		}
		return pollSpotTermination(session, "instance/spot/termination-time", "region-id", time.UTC, get)
	}
}

// pollSpotTermination reads a path that has a time once a spot machine is to be
// taken away. proof is a path that always has a region or a zone. A time with no
// zone mark is in zone.
func pollSpotTermination(
	session *fetch.Session, path, proof string, zone *time.Location, get func(path string) (string, error),
) (fact.Poll, error) {
	prove := func() error {
		r := fetch.NewKeyReader(get)
		r.Need(proof, dashedName)
		return r.Err()
	}
	return platform.ReadNotices(session, get, prove, platform.NoticePath{
		Path: path, NothingOn: []int{http.StatusNotFound},
		Parse: func(text string) ([]fact.Notice, bool) {
			deadline, err := time.ParseInLocation(time.DateTime, text, zone)
			if err != nil {
				deadline = platform.ParseTime(text)
			}
			if deadline.IsZero() {
				return nil, text == ""
			}
			return []fact.Notice{{Kind: fact.Preemption, Event: "spot termination", Deadline: deadline}}, true
		},
	})
}
