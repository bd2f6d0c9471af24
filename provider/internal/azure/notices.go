package azure

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://learn.microsoft.com/azure/virtual-machines/linux/scheduled-events

func notices() *platform.Notices {
	return &platform.Notices{
		Kinds: []fact.NoticeKind{fact.Preemption, fact.Termination, fact.Reboot, fact.Maintenance},
		// The first request switches Scheduled Events on, which takes this long.
		FirstTimeout: 2 * time.Minute,
		// Later answers are sometimes slow too.
		Timeout: 10 * time.Second,
		NewPoll: newPoll,
	}
}

// newPoll only ever sends a GET. A POST to this path would approve an event for every VM that it names.
func newPoll(e *platform.Evidence) platform.PollFunc {
	name := detailsOf(e).name
	return func(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
		if name == "" { // the service had not answered the detection
			answer, err := ask(ctx, e, session)
			if err != nil {
				return fact.Poll{}, err
			}
			name = detailsOf(&platform.Evidence{Metadata: answer}).name
		}
		reply, err := fetch.Send(ctx, session, fetch.Request{
			URL:    fetch.LinkLocal + "/metadata/scheduledevents?api-version=2020-07-01",
			Header: http.Header{"Metadata": {"true"}},
		})
		if err != nil {
			return fact.Poll{}, err
		}
		found, err := parseEvents(reply.Text(), name)
		return fact.Poll{Notices: found}, err
	}
}

// parseEvents skips the events of the other machines in the scale set or availability set.
func parseEvents(text, name string) ([]fact.Notice, error) {
	type event struct {
		EventID, EventType, EventStatus, NotBefore string
		Resources                                  []string
	}
	doc, _ := fetch.Decode[struct{ Events []event }]([]byte(text))
	var found []fact.Notice
	var err error
	if doc.Events == nil && text != "" { // the service also says "nothing" with an empty body
		err = fetch.WrongShape("scheduled events")
	}
	for _, e := range doc.Events {
		mine := len(e.Resources) == 0 ||
			slices.ContainsFunc(e.Resources, func(vm string) bool { return strings.EqualFold(vm, name) })
		kind := cmp.Or(map[string]fact.NoticeKind{
			"preempt": fact.Preemption, "terminate": fact.Termination, "reboot": fact.Reboot, "redeploy": fact.Reboot,
		}[strings.ToLower(e.EventType)], fact.Maintenance)
		switch status := strings.ToLower(e.EventStatus); {
		case e.EventID == "" && e.EventType == "":
			err = fetch.WrongShape("a scheduled event")
		case name == "":
			err = fact.Fail(fact.BadReply,
				"the metadata service gives no name for this machine, so its events cannot be told from others")
		case mine && status != "completed" && status != "canceled":
			found = append(found, fact.Notice{Kind: kind, Event: e.EventType, ID: e.EventID,
				Deadline: platform.ParseTime(e.NotBefore, "Mon, 2 Jan 2006 15:04:05 GMT")})
		}
	}
	return found, err
}
