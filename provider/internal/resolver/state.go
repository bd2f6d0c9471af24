package resolver

import (
	"cmp"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// record is what one source has said.
type record[T interface{ Or(T) T }] struct {
	// kept is the source's last good answer. The labels come from it.
	kept T
	// fresh is what the source said in this detection. A label that kept gives
	// and fresh does not is stale.
	fresh T
	// answered is set once the source has worked.
	answered bool
}

// update is the only way to change a record. A source that failed may have
// given part of an answer, and keeps the rest from before.
func (r *record[T]) update(value T, failed bool) {
	if failed {
		r.fresh, r.kept = value, value.Or(r.kept)
	} else {
		r.fresh, r.kept, r.answered = value, value, true
	}
}

// expire marks the record as not confirmed in this detection.
func (r *record[T]) expire() {
	var none T
	r.update(none, true)
}

// view selects the kept or the fresh side of every record.
type view bool

const (
	kept  view = false
	fresh view = true
)

func (r *record[T]) get(v view) T {
	if v == fresh {
		return r.fresh
	}
	return r.kept
}

// state is what outlives a detection. A detection works on a copy and changes
// nothing behind a pointer, so a cancelled one leaves no trace.
type state struct {
	firmware record[platform.Firmware]
	token    record[platform.Token]
	node     record[platform.Node]
	task     record[platform.Answer]
	context  record[kubeContext]

	// answeredBy is the cloud that gave metadata and api.
	answeredBy    string
	metadata, api record[platform.Answer]
	backOff       apiBackOff
	// tagsDue is when the API may next be asked for the tags.
	tagsDue time.Time

	// objectRef is the Kubernetes object that gave object.
	objectRef platform.Ref
	object    record[fact.Values]

	saved saved

	// candidates are the last valid ones, and seen is when each value was last given.
	candidates []platform.Candidate
	seen       map[sourcedValue]time.Time
	// settings are those of the last detection.
	settings *config.Loaded
}

type kubeContext string

func (c kubeContext) Or(other kubeContext) kubeContext { return cmp.Or(c, other) }

// expire starts a detection. The firmware and an API's answer never go stale.
func (s *state) expire() {
	s.token.expire()
	s.node.expire()
	s.task.expire()
	s.context.expire()
	s.metadata.expire()
	s.object.expire()
}

// setAnsweredBy drops what any other cloud has said.
func (s *state) setAnsweredBy(cloud string) {
	if s.answeredBy != cloud {
		s.answeredBy, s.metadata, s.api = cloud, record[platform.Answer]{}, record[platform.Answer]{}
	}
}
