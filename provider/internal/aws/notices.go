package aws

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/spot-instance-termination-notices.html

func notices() *platform.Notices {
	return &platform.Notices{
		Kinds:   []fact.NoticeKind{fact.Preemption, fact.Rebalance, fact.Termination, fact.Reboot, fact.Maintenance},
		NewPoll: newPoll,
	}
}

func newPoll(e *platform.Evidence) platform.PollFunc {
	client := newIMDS(e)
	return func(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
		get := client.getter(ctx, session)
		prove := func() error {
			_, err := get(identityDocument)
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
			err = p.WithRemedy("Raise " + raiseHopLimit + "on the host's network.")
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
