package hostproxy

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// journalVersion is the version of the format. Every later release must be able to read it.
const journalVersion = 2

// journal is what undo and an interrupted command need. It can hold old passwords, so only root may read it.
type journal struct {
	Version int `json:"version"`
	// Steps has one entry for each set that can be undone, the oldest first.
	Steps []step `json:"steps,omitempty"`
	// Unfinished is written before a command's first change, and removed when it has succeeded or been rolled back.
	Unfinished *unfinished `json:"unfinished,omitempty"`
}

// step is the machine before a set.
type step struct {
	state
	// Skipped has the NO_PROXY items of the services that no set had reached yet.
	Skipped []string `json:"skipped,omitempty"`
	// AlreadyTrusted are those of the set's CAs that the machine trusted before. They stay when our file goes.
	AlreadyTrusted certificates `json:"already_trusted,omitempty"`
}

type unfinished struct {
	IsUndo bool `json:"is_undo,omitempty"`
	// Before is the machine before the first of the commands that have not finished.
	Before step `json:"before"`
	// NewCAs are those that these commands were adding.
	NewCAs certificates `json:"new_cas,omitempty"`
	// Broken names the services that were failed or starting when the command gave up. If one is
	// stopped later, a person has stopped it, and not the interruption.
	Broken []string `json:"broken,omitempty"`
}

func readJournal(h host.Host) (journal, error) {
	f, err := h.Read(h.Resolve(journalFile))
	if err != nil || !f.Exists {
		return journal{}, err
	}
	var header struct{ Version int }
	var j journal
	switch _ = json.Unmarshal(f.Content, &header); header.Version {
	case 1:
		j, err = migrateJournal1(h, f.Content)
	case journalVersion:
		err = json.Unmarshal(f.Content, &j)
	}
	if err != nil || j.Version != journalVersion {
		return journal{}, fmt.Errorf(
			"%s is damaged, or from a later release; remove it to go on without the record for undo", journalFile)
	}
	return j, nil
}

func (j journal) write(h host.Host) error {
	if len(j.Steps) == 0 && j.Unfinished == nil {
		defer h.RemoveEmptyDir(path.Dir(journalFile))
		return h.Write(host.File{Path: journalFile})
	}
	j.Version = journalVersion
	text, _ := json.MarshalIndent(j, "", "  ") // it has only strings and numbers
	return h.Write(host.NewFile(journalFile, 0o600, string(text)+"\n"))
}
