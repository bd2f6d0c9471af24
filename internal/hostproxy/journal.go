package hostproxy

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// journalVersion is the version of the format. Every later release must be able to read it.
const journalVersion = 1

// journal is what undo and an interrupted run need. It can hold old passwords, so only root may read it.
type journal struct {
	Version int `json:"version"`
	// Undo has the files as they were before the last set that changed one.
	Undo []file `json:"undo,omitempty"`
	// Unfinished is written before the first change of a run, and removed when that has succeeded or been rolled back.
	Unfinished *unfinished `json:"unfinished,omitempty"`
}

type unfinished struct {
	IsUndo bool `json:"is_undo,omitempty"`
	// Before has each file that the run changes, as it was.
	Before []file `json:"before"`
	// Restart names the services that it restarts. An interruption may have left one stopped.
	Restart []string `json:"restart"`
}

func (h Host) readJournal() (journal, error) {
	text, err := os.ReadFile(h.path(journalFile))
	if os.IsNotExist(err) {
		return journal{}, nil
	} else if err != nil {
		return journal{}, err
	}
	var j journal
	if json.Unmarshal(text, &j) != nil || j.Version != journalVersion {
		return journal{}, fmt.Errorf(
			"%s is damaged, or from a later release; remove it to go on without the record for undo", journalFile)
	}
	return j, nil
}

func (h Host) writeJournal(j journal) error {
	if j.Undo == nil && j.Unfinished == nil {
		return h.write(file{Path: journalFile})
	}
	j.Version = journalVersion
	text, _ := json.MarshalIndent(j, "", "  ") // it has only strings and numbers
	return h.write(newFile(journalFile, 0o600, string(text)+"\n"))
}

func hasPath(files []file, path string) bool {
	return slices.ContainsFunc(files, func(f file) bool { return f.Path == path })
}
