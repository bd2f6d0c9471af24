package collector

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// maxNotices limits the notices that are kept as pending, and the IDs that are remembered.
const maxNotices = 256

// noticeTracker turns the results of polls into a status, and logs what is new.
type noticeTracker struct {
	logger *slog.Logger
	kinds  []fact.NoticeKind
	status *fact.NoticeStatus
	// ids are those of the last notices, so that one which leaves the list and returns counts once.
	ids     []string
	failing fact.FailureLog
}

func newNoticeTracker(kinds []fact.NoticeKind, logger *slog.Logger) noticeTracker {
	return noticeTracker{logger: logger, kinds: kinds, status: &fact.NoticeStatus{Seen: map[fact.NoticeKind]int{}}}
}

// update takes a poll's result, and returns the notices that are new. A path that
// has failed can add a notice, and removes none of its own.
func (t *noticeTracker) update(poll fact.Poll, problem *fact.Problem) (added []fact.Notice) {
	before := t.status
	now := &fact.NoticeStatus{Seen: maps.Clone(before.Seen), At: time.Now(), Problem: problem}
	for _, kind := range t.kinds {
		answered := problem == nil || poll.Answered != nil && !slices.Contains(poll.Unsure, kind)
		if answered || slices.Contains(before.Known, kind) {
			now.Known = append(now.Known, kind)
		}
	}
	found := poll.Notices
	for _, n := range before.Pending {
		if problem != nil && !slices.Contains(poll.Answered, n.Path) {
			found = append(found, n)
		}
	}
	for _, n := range found {
		n.Event = fact.ValidOrEmpty(n.Event)
		n.ID, n.Deadline = strings.Clone(n.ID[:min(len(n.ID), 128)]), n.Deadline.UTC()
		same := func(other fact.Notice) bool {
			return other.Kind == n.Kind && other.ID == n.ID && (n.ID != "" || other.Event == n.Event)
		}
		if len(now.Pending) == maxNotices || slices.ContainsFunc(now.Pending, same) {
			continue
		}
		now.Pending = append(now.Pending, n)
		if !slices.ContainsFunc(before.Pending, same) && t.isNew(n) {
			now.Seen[n.Kind]++
			added = append(added, n)
		}
	}
	t.status = now
	return added
}

func (t *noticeTracker) log(added []fact.Notice) {
	for _, n := range added {
		t.logger.Warn("The cloud has given a notice", "kind", n.Kind, "event", n.Event, "deadline", n.When())
	}
	t.failing.Update(t.logger, "Polling for notices", t.status.Problem)
}

func (t *noticeTracker) isNew(n fact.Notice) bool {
	if n.ID == "" {
		return true
	}
	id := string(n.Kind) + " " + n.ID
	if slices.Contains(t.ids, id) {
		return false
	}
	t.ids = append(t.ids[max(0, len(t.ids)+1-maxNotices):], id)
	return true
}

// noticeMetrics are the metrics about notices.
type noticeMetrics struct {
	pending, deadline, total, success *prometheus.Desc
}

func newNoticeMetrics() noticeMetrics {
	kind := []string{"kind"}
	return noticeMetrics{
		pending: prometheus.NewDesc(namespace+"_notice_pending",
			"Whether the cloud has announced an event of this kind for this machine.", kind, nil),
		deadline: prometheus.NewDesc(namespace+"_notice_deadline_timestamp_seconds",
			"The earliest known time of a pending event, in seconds since the epoch.", kind, nil),
		total: prometheus.NewDesc(namespace+"_notices_total", "Distinct notices that have been seen.", kind, nil),
		success: prometheus.NewDesc(namespace+"_notice_poll_success",
			"Whether the last poll for notices succeeded.", nil, nil),
	}
}

func (m noticeMetrics) describe(ch chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{m.pending, m.deadline, m.total, m.success} {
		ch <- desc
	}
}

// collect sends no 0 for a kind until the cloud has said so. status may be nil.
func (m noticeMetrics) collect(ch chan<- prometheus.Metric, status *fact.NoticeStatus) {
	if status == nil {
		return
	}
	ch <- gauge(m.success, fact.BoolToFloat(status.Success()))
	kinds := slices.Clone(status.Known)
	for _, n := range status.Pending {
		if !slices.Contains(kinds, n.Kind) {
			kinds = append(kinds, n.Kind)
		}
	}
	for _, kind := range kinds {
		pending, deadline := false, time.Time{}
		for _, n := range status.Pending {
			if n.Kind != kind {
				continue
			}
			pending = true
			if !n.Deadline.IsZero() && (deadline.IsZero() || n.Deadline.Before(deadline)) {
				deadline = n.Deadline
			}
		}
		ch <- gauge(m.pending, fact.BoolToFloat(pending), string(kind))
		ch <- prometheus.MustNewConstMetric(m.total, prometheus.CounterValue, float64(status.Seen[kind]), string(kind))
		if !deadline.IsZero() {
			ch <- gauge(m.deadline, fact.UnixSeconds(deadline), string(kind))
		}
	}
}
