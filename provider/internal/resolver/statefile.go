package resolver

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// stateVersion is the version of the format, which docs/state.md describes.
// Every later release must be able to read it.
const stateVersion = 1

// document is the content of the state file.
type document struct {
	Version  int          `json:"version"`
	Machine  savedMachine `json:"machine"`
	Provider savedChoice  `json:"provider"`
	Cloud    savedChoice  `json:"cloud"`
	// AnsweredBy is the cloud whose metadata service and API gave values.
	AnsweredBy string       `json:"answered_by,omitempty"`
	Values     []savedValue `json:"values"`
	Tags       *savedTags   `json:"tags,omitempty"`
}

type savedTags struct {
	Source fact.Source       `json:"source"`
	Values map[string]string `json:"values"`
}

type savedMachine struct {
	Node     string `json:"node"`
	Firmware string `json:"firmware_sha256"`
}

type savedChoice struct {
	Name   string      `json:"name"`
	Source fact.Source `json:"source"`
}

type savedValue struct {
	Field  string      `json:"field"`
	Value  string      `json:"value"`
	Source fact.Source `json:"source"`
	Rank   string      `json:"rank,omitempty"`
	Seen   time.Time   `json:"seen_at"`
}

// rankNames is indexed by platform.Rank.
func rankNames() []string {
	return []string{platform.Stated: "", platform.Parsed: "parsed", platform.LastResort: "last_resort", platform.BeatsNode: "beats_node"}
}

var errLaterVersion = errors.New("is from a later release, and is neither read nor overwritten")

func parseState(text []byte) (*document, error) {
	var header struct{ Version float64 }
	if json.Unmarshal(text, &header) == nil && header.Version > stateVersion {
		return nil, errLaterVersion
	}
	var doc document
	valid := json.Unmarshal(text, &doc) == nil && doc.Version == stateVersion && len(doc.Values) <= 1000
	for _, v := range doc.Values {
		_, known := fact.FieldNamed(v.Field)
		valid = valid && known && fact.CheckValue(v.Value) == nil && canBeSaved(v.Source) && slices.Contains(rankNames(), v.Rank)
	}
	for _, c := range []savedChoice{doc.Provider, doc.Cloud} {
		valid = valid && (c == savedChoice{} || canBeSaved(c.Source))
	}
	if !valid {
		return nil, errors.New("is damaged, and will be replaced")
	}
	return &doc, nil
}

func canBeSaved(source fact.Source) bool {
	return source > fact.Default && source < fact.Custom
}

// sameAs ignores the times, so that the file is not rewritten with every detection.
func (doc *document) sameAs(other *document) bool {
	withoutTimes := func(doc document) document {
		doc.Values = slices.Clone(doc.Values)
		for i := range doc.Values {
			doc.Values[i].Seen = time.Time{}
		}
		return doc
	}
	return other != nil && reflect.DeepEqual(withoutTimes(*doc), withoutTimes(*other))
}

// stateFile is used only while the Resolver's state is held.
type stateFile struct {
	path string
	// content is what the file is known to hold, or nil.
	content  *document
	readOnly bool
	// warning is why the file could not be read. It lasts until the file is written.
	warning error
}

func (f *stateFile) read() {
	text, err := config.ReadText(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR): // write reports the second
	case err != nil:
		f.warning = fmt.Errorf("the state file cannot be read: %w", err)
	default:
		if f.content, err = parseState(text); err != nil {
			f.readOnly, f.warning = errors.Is(err, errLaterVersion), fmt.Errorf("the state file %s %w", f.path, err)
		}
	}
}

// write saves doc if it differs from the file, and returns what to warn about.
func (f *stateFile) write(doc *document) (warnings []string) {
	if f.warning != nil {
		warnings = append(warnings, f.warning.Error())
	}
	if f.readOnly || doc.sameAs(f.content) {
		return warnings
	}
	text, err := json.MarshalIndent(doc, "", "  ")
	if err == nil {
		_ = os.MkdirAll(filepath.Dir(f.path), 0o700) // the write reports a failure
		err = config.WriteFile(f.path, append(text, '\n'), 0o600)
	}
	if err != nil {
		return append(warnings, "the state file cannot be written: "+err.Error())
	}
	f.content, f.warning = doc, nil
	return warnings
}
