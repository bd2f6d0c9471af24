package resolver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// stateVersion is the version of the format, which docs/state.md describes.
// Every later release must be able to read it.
const stateVersion = 2

// state is the content of the state file: the memory, and the machine that it is about.
type state struct {
	Version int
	Machine machine
	Sources fact.Memory
}

type machine struct {
	Node     string `json:"node"`
	Firmware string `json:"firmware_sha256"`
}

func (d *detection) machine() machine {
	// Saved files have the hash of these six strings, so no other may be added.
	hash := sha256.Sum256([]byte(strings.Join(d.Firmware[:platform.ChassisAssetTag+1], "\n")))
	return machine{Node: strings.ToLower(d.Evidence.NodeName), Firmware: fmt.Sprintf("%x", hash)}
}

// fileStatus is what is known about the state file.
type fileStatus int

const (
	// unread is a file that may still have something to give. It is never replaced.
	unread fileStatus = iota
	// otherName is one with another node name or firmware. It is read again in the next detection, since
	// a host can get its name late in the boot, and an equal instance ID would make it ours.
	otherName
	// otherMachine is one that a working source contradicts.
	otherMachine
	// ours is about this machine, or has nothing to lose.
	ours
)

func (d *detection) readStateFile() {
	if d.file == nil || d.past.file > otherName {
		return
	}
	var err error
	if d.saved, err = d.file.load(); err != nil {
		d.warnings = append(d.warnings, err.Error())
	}
	switch {
	case err != nil && !errors.Is(err, errDamaged):
		d.past.file = unread
	case d.saved.Version == 0:
		d.past.file = ours
	}
	for source, entry := range d.saved.Sources {
		d.saved.Sources[source] = withAllowedTags(entry, d.allowedTags)
	}
}

// withAllowedTags fits a saved entry to --tags.allow, which may have changed.
func withAllowedTags(entry fact.Entry, allowed fact.Tags) fact.Entry {
	saved := entry.Tags
	if saved != nil {
		entry.Tags = allowed.From(maps.All(saved.ByKey()))
	}
	hasNewKey := slices.ContainsFunc(allowed, func(tag fact.Tag) bool { return !saved.Allows(tag.Key) })
	if hasNewKey && len(entry.Claims) > 0 && !entry.Wait.Problem.Failed() { // the API has answered, without that key
		entry.Wait.TagsDue = time.Time{}
	}
	return entry
}

// decide resolves the answers so far with the history, and with the saved state if that is about this machine.
func (d *detection) decide() (decision, fileStatus) {
	file := d.past.file
	if saved := d.saved.Sources; d.saved.Version != 0 {
		decided := resolve(d.rules(), d.answers, d.past.Sources.Over(saved, d.at))
		switch {
		case decided.moved || saved.Moved(d.past.Sources):
			file = otherMachine
		case d.saved.Machine == d.machine() || sameInstance(saved, decided.news):
			return decided, ours
		default:
			file = otherName
		}
	}
	decided := resolve(d.rules(), d.answers, d.past.Sources)
	if decided.moved && file == ours {
		file = otherMachine
	}
	return decided, file
}

// finish decides, and writes the state file. It returns the history for the next detection, and the result.
func (d *detection) finish(ctx context.Context) (history, *fact.Snapshot) {
	decided, file := d.decide()
	next := history{state{stateVersion, d.machine(), decided.memory}, d.Firmware, d.config.Loaded, file}
	if d.file == nil || decided.provider.Source == fact.Custom {
		return next, d.snapshot(decided)
	}
	if file == otherName || file == otherMachine {
		d.warnings = append(d.warnings, d.file.aboutAnotherMachine(file))
		if d.snapshot(decided).Success() {
			next.file = ours
		}
	}
	if next.file == ours {
		wait := diskTimeout
		if deadline, _ := ctx.Deadline(); d.OneShot { // the write would end with the process
			wait = max(wait, time.Until(deadline))
		}
		if err := d.file.store(next.state, file == ours, wait); err != nil && !slices.Contains(d.warnings, err.Error()) {
			d.warnings = append(d.warnings, err.Error())
		}
	}
	return next, d.snapshot(decided)
}
