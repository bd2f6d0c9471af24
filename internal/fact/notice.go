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
	Kind NoticeKind
	// Event is the cloud's own name for it.
	Event string
	// ID is empty where the cloud gives none. It is never shown.
	ID string
	// Deadline is zero if it is not known.
	Deadline time.Time
}

// NoticeSource is the way to poll the detected cloud.
type NoticeSource struct {
	// Name changes when polling has to start anew.
	Name     string
	Kinds    []NoticeKind
	Interval time.Duration
	// Poll returns what is pending. With an error it may return part of that. It
	// keeps state such as a token, so calls must not overlap.
	Poll func(ctx context.Context) ([]Notice, error)
}

// NoticeStatus is what the polls have found. It is never changed once made.
type NoticeStatus struct {
	Kinds []NoticeKind
	// Known is set once a poll has succeeded.
	Known   bool
	Pending []Notice
	// Seen counts the distinct notices of each kind.
	Seen map[NoticeKind]int
	// At is when the last poll ended, or zero. Problem is why it failed, or nil.
	At      time.Time
	Problem *Problem
}

// Success reports whether the last poll succeeded.
func (s *NoticeStatus) Success() bool {
	return s.Known && s.Problem == nil
}
