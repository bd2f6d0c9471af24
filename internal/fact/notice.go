package fact

import (
	"context"
	"time"
)

// NoticeKind is what a notice says will happen to the machine.
type NoticeKind string

// The kinds, as the label kind spells them.
const (
	Preemption  NoticeKind = "preemption"
	Rebalance   NoticeKind = "rebalance"
	Termination NoticeKind = "termination"
	Reboot      NoticeKind = "reboot"
	Maintenance NoticeKind = "maintenance"
)

// Notice is a cloud's word that the machine is about to be taken away or disturbed.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	// Event is the cloud's own name for it.
	Event string `json:"event"`
	// ID is empty where the cloud gives none. It is never shown.
	ID string `json:"-"`
	// Path is the one that announced it, on a cloud that has several.
	Path string `json:"-"`
	// Deadline is zero if it is not known.
	Deadline time.Time `json:"deadline,omitzero"`
}

// When returns the deadline for a person.
func (n Notice) When() string {
	if n.Deadline.IsZero() {
		return "unknown"
	}
	return n.Deadline.Format(time.RFC3339)
}

// NoticeSource is the way to poll the detected cloud.
type NoticeSource struct {
	// Name changes when polling has to start anew.
	Name     string
	Kinds    []NoticeKind
	Interval time.Duration
	// Poll keeps state such as a token, so calls must not overlap. With an error, it returns what it did find.
	Poll func(ctx context.Context) (Poll, error)
}

// Poll is what one poll has found.
type Poll struct {
	Notices []Notice
	// These matter only if the poll has failed: Answered has the paths that did
	// not, and Unsure the kinds that the others can announce.
	Answered []string
	Unsure   []NoticeKind
}

// NoticeStatus is what the polls have found. It is never changed once made.
type NoticeStatus struct {
	// Known has the kinds about which the cloud has answered.
	Known   []NoticeKind
	Pending []Notice
	// Seen counts the distinct notices of each kind.
	Seen map[NoticeKind]int
	// At is when the last poll ended, or zero. Problem is why it failed, or nil.
	At      time.Time
	Problem *Problem
}

// Success reports whether the last poll succeeded.
func (s *NoticeStatus) Success() bool {
	return !s.At.IsZero() && s.Problem == nil
}
