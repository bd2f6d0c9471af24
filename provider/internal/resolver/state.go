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
	Version int         `json:"version"`
	Machine machine     `json:"machine"`
	Sources fact.Memory `json:"sources"`
}

type machine struct {
	Node     string `json:"node"`
	Firmware string `json:"firmware_sha256"`
}

func (d *detection) machine() machine {
	// Saved files have the hash of these six strings, so no other may be added.
	hash := sha256.Sum256([]byte(strings.Join(d.evidence.Firmware[:platform.ChassisAssetTag+1], "\n")))
	return machine{Node: strings.ToLower(d.evidence.NodeName), Firmware: fmt.Sprintf("%x", hash)}
}

// canBeSaved leaves out overrides, defaults and the providers that a program adds.
func canBeSaved(source fact.Source) bool {
	return source > fact.Default && source < fact.Custom
}

// readStateFile returns the zero state if the file has nothing to give.
func (d *detection) readStateFile() state {
	if d.file == nil || d.past.fileRead {
		return state{}
	}
	saved, err := d.file.load()
	if err != nil {
		d.warnings = append(d.warnings, err.Error())
	}
	if missing := err == nil && saved.Version == 0; missing || errors.Is(err, errDamaged) {
		d.past.fileRead, d.past.fileOwned = true, true
	}
	return saved
}

// restore takes over a saved state, unless it is another machine's. That is then
// tried again in the next detection, since a host can get its name late in the boot.
func (d *detection) restore(saved state) {
	if saved.Version == 0 {
		return
	}
	if saved.Machine != d.machine() {
		d.warnings = append(d.warnings, d.file.aboutAnotherMachine("the node's name or the firmware differs"))
		return
	}
	for source, entry := range saved.Sources {
		saved.Sources[source] = d.withAllowedTags(entry)
	}
	for source, entry := range d.past.Sources {
		if !entry.IsEmpty() { // it is newer than the file
			saved.Sources[source] = entry
		}
	}
	d.past.Sources, d.past.fileRead, d.past.fileOwned = saved.Sources, true, true
}

// withAllowedTags fits a saved entry to --tags.allow, which may have changed.
func (d *detection) withAllowedTags(entry fact.Entry) fact.Entry {
	saved := entry.Tags
	if saved != nil {
		entry.Tags = d.allowedTags.From(maps.All(saved.ByKey()))
	}
	hasNewKey := slices.ContainsFunc(d.allowedTags, func(tag fact.Tag) bool { return !saved.Allows(tag.Key) })
	if hasNewKey && !entry.Wait.Problem.Failed() {
		entry.Wait.TagsDue = time.Time{}
	}
	return entry
}

// save returns the history for the next detection, and writes the state file.
// It adds what goes wrong with that to the warnings of s.
func (d *detection) save(ctx context.Context, s *fact.Snapshot) history {
	next := d.past
	next.firmware, next.config = d.evidence.Firmware, d.config.Loaded
	next.state = state{Version: stateVersion, Machine: d.machine(), Sources: maps.Clone(d.memory)}
	maps.DeleteFunc(next.Sources, func(source fact.Source, entry fact.Entry) bool {
		return !canBeSaved(source) || entry.IsEmpty()
	})
	if d.file == nil {
		return next
	}

	if d.moved {
		next.fileOwned = false
		s.Warnings = append(s.Warnings,
			d.file.aboutAnotherMachine("a source gives another cloud, account, region, zone or instance"))
	}
	if s.Success() {
		next.fileRead, next.fileOwned = true, true
	}
	if !next.fileOwned {
		return next
	}
	wait := diskTimeout
	if deadline, _ := ctx.Deadline(); d.OneShot { // the write would end with the process
		wait = max(wait, time.Until(deadline))
	}
	if err := d.file.store(next.state, wait); err != nil && !slices.Contains(s.Warnings, err.Error()) {
		s.Warnings = append(s.Warnings, err.Error())
	}
	return next
}
