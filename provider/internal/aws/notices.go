package aws

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func notices() *platform.Notices {
	return &platform.Notices{
		Kinds:   []fact.NoticeKind{fact.Preemption, fact.Rebalance, fact.Termination, fact.Reboot, fact.Maintenance},
		NewPoll: newPoll,
	}
}

// newPoll does without the SDK's client, which cannot keep a token from one session to the next.
func newPoll(e *platform.Evidence) platform.PollFunc {
	const tokenHeader = "X-Aws-Ec2-Metadata-Token"
	base := fetch.LinkLocal
	if strings.EqualFold(e.Env(endpointModeVariable), "IPv6") {
		base = "http://[fd00:ec2::254]"
	}
	base = strings.TrimSuffix(cmp.Or(e.Env(endpointVariable), base), "/") + "/latest/"
	var token platform.CachedToken
	return func(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
		gate := &tokenGate{session: session, inPod: e.InPod}
		renew := func() (string, error) {
			value, err := fetch.SessionToken(ctx, gate, base+"api/token",
				http.Header{tokenHeader + "-Ttl-Seconds": {platform.TokenSeconds}})
			p := fact.ProblemOf(err)
			mayNeedNoToken := p != nil && (p.Reason == fact.Timeout || fetch.TokenIsOptional(p.Status))
			if mayNeedNoToken && !strings.EqualFold(e.Env(v1DisabledVariable), "true") {
				return "", nil // a plain GET is tried, and the gate explains its 401
			}
			return value, err
		}
		get := func(path string) (string, error) {
			return token.Use(renew, func(token string) (string, error) {
				request := fetch.Request{URL: base + path}
				if token != "" {
					request.Header = http.Header{tokenHeader: {token}}
				}
				reply, err := fetch.Send(ctx, gate, request)
				return reply.Text(), err
			})
		}
		prove := func() error {
			_, err := get("dynamic/instance-identity/document")
			return err
		}
		path := func(name string, parse func(string) ([]fact.Notice, bool),
			kinds ...fact.NoticeKind) platform.NoticePath {
			return platform.NoticePath{
				Path: "meta-data/" + name, Kinds: kinds, Parse: parse, NothingOn: []int{http.StatusNotFound},
			}
		}
		found, err := platform.ReadNotices(session, get, prove,
			path("spot/instance-action", parseSpot, fact.Preemption),
			path("events/recommendations/rebalance", parseRebalance, fact.Rebalance),
			path("events/maintenance/scheduled", parseEvents, fact.Termination, fact.Reboot, fact.Maintenance),
			path("autoscaling/target-lifecycle-state", parseLifecycle, fact.Termination))
		if p := fact.ProblemOf(err); p != nil && p.Reason == fact.HopLimit {
			err = p.WithRemedy("Raise the hop limit (aws ec2 modify-instance-metadata-options " +
				"--http-put-response-hop-limit 2), or run on the host's network.")
		}
		return found, err
	}
}

func parseSpot(text string) ([]fact.Notice, bool) {
	spot, _ := fetch.Decode[struct{ Action, Time string }]([]byte(text))
	if spot.Action == "" && spot.Time == "" {
		return nil, false
	}
	return []fact.Notice{{Kind: fact.Preemption, Event: "spot " + spot.Action,
		Deadline: platform.ParseTime(spot.Time)}}, true
}

// The time in a recommendation is when it was issued, and no deadline.
func parseRebalance(text string) ([]fact.Notice, bool) {
	if rebalance, _ := fetch.Decode[struct{ NoticeTime string }]([]byte(text)); rebalance.NoticeTime == "" {
		return nil, false
	}
	return []fact.Notice{{Kind: fact.Rebalance, Event: "rebalance recommendation"}}, true
}

func parseEvents(text string) ([]fact.Notice, bool) {
	events, _ := fetch.Decode[[]struct{ Code, State, EventID, NotBefore string }]([]byte(text))
	var found []fact.Notice
	ok := events != nil
	for _, event := range events {
		kind := fact.Maintenance
		switch event.Code {
		case "instance-stop", "instance-retirement":
			kind = fact.Termination
		case "instance-reboot", "system-reboot":
			kind = fact.Reboot
		}
		switch state := strings.ToLower(event.State); {
		case event.Code == "" && event.EventID == "":
			ok = false
		case state != "completed" && state != "canceled" && state != "cancelled":
			found = append(found, fact.Notice{Kind: kind, Event: event.Code, ID: event.EventID,
				Deadline: platform.ParseTime(event.NotBefore, "2 Jan 2006 15:04:05 GMT")})
		}
	}
	return found, ok
}

var lifecycleState = fact.NewPattern(`^[A-Za-z:]+$`)

func parseLifecycle(state string) ([]fact.Notice, bool) {
	if slices.Contains([]string{"Terminated", "Warmed:Terminated", "Warmed:Stopped", "Warmed:Hibernated"}, state) {
		return []fact.Notice{{Kind: fact.Termination, Event: "Auto Scaling " + state}}, true
	}
	return nil, lifecycleState.Matches(state)
}
