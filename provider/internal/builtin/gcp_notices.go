package builtin

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://cloud.google.com/compute/docs/metadata/getting-live-migration-notice

var maintenanceEvent = fact.NewPattern(`^[A-Z]+(?:_[A-Z]+)+$`)

func gcpNotices() *platform.Notices {
	return &platform.Notices{
		Kinds: []fact.NoticeKind{fact.Preemption, fact.Reboot, fact.Maintenance}, Unavailable: serverlessReply,
		NewPoll: func(e *platform.Evidence) platform.PollFunc {
			return func(ctx context.Context, session *fetch.Session) (fact.Poll, error) {
				return pollGCP(ctx, e, session)
			}
		},
	}
}

func pollGCP(ctx context.Context, e *platform.Evidence, session *fetch.Session) (fact.Poll, error) {
	get := func(path string) (string, error) { return gceGet(ctx, e, session, path) }
	found, err := platform.ReadNotices(session, get, func() error { return fetch.WrongShape("the notices") },
		// A 404 from these two means that it cannot be known, not that nothing is pending.
		platform.NoticePath{
			Path: "instance/preempted", Parse: parsePreempted, Kinds: []fact.NoticeKind{fact.Preemption},
		},
		platform.NoticePath{
			Path:  "instance/maintenance-event",
			Parse: parseMaintenanceEvent,
			Kinds: []fact.NoticeKind{fact.Reboot, fact.Maintenance},
		},
		// Only some machine families have this one.
		platform.NoticePath{
			Path:      "instance/upcoming-maintenance?alt=json",
			Parse:     parseUpcomingMaintenance,
			Kinds:     []fact.NoticeKind{fact.Maintenance},
			NothingOn: []int{http.StatusNotFound, http.StatusServiceUnavailable},
		})
	if fact.StatusOf(err) == http.StatusNotFound && e.InPod {
		err = fact.ProblemOf(err).WithRemedy("The metadata server of Workload Identity has no notices. " +
			"Run with hostNetwork, which Autopilot forbids, or drop --notices.")
	}
	return found, err
}

func parsePreempted(text string) ([]fact.Notice, bool) {
	if strings.EqualFold(text, "TRUE") {
		return []fact.Notice{{Kind: fact.Preemption, Event: "preempted"}}, true
	}
	return nil, strings.EqualFold(text, "FALSE")
}

func parseMaintenanceEvent(event string) ([]fact.Notice, bool) {
	switch {
	case event == "TERMINATE_ON_HOST_MAINTENANCE":
		return []fact.Notice{{Kind: fact.Reboot, Event: event}}, true
	case maintenanceEvent.Matches(event):
		return []fact.Notice{{Kind: fact.Maintenance, Event: event}}, true
	default:
		return nil, event == "NONE"
	}
}

// Google's pages spell the keys in several ways.
func parseUpcomingMaintenance(text string) ([]fact.Notice, bool) {
	if strings.Trim(text, `"`) == "NONE" {
		return nil, true
	}
	doc, err := fetch.Decode[struct {
		Type, MaintenanceType, MaintenanceStatus, WindowStartTime string

		SnakeType   string `json:"maintenance_type"`
		SnakeStatus string `json:"maintenance_status"`
		SnakeStart  string `json:"window_start_time"`
	}]([]byte(text))
	kind, start := cmp.Or(doc.Type, doc.MaintenanceType, doc.SnakeType), cmp.Or(doc.WindowStartTime, doc.SnakeStart)
	if kind == "NONE" || cmp.Or(kind, start, doc.MaintenanceStatus, doc.SnakeStatus) == "" {
		return nil, err == nil && strings.HasPrefix(text, "{")
	}
	return []fact.Notice{{Kind: fact.Maintenance, Event: "upcoming maintenance",
		Deadline: platform.ParseTime(start)}}, true
}
