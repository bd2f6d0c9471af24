package resolver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

const (
	// diskTimeout is how long a result waits for the state file to be read or written.
	diskTimeout = time.Second
	// timeDrift is how far a saved time may fall behind before that alone has the file written.
	timeDrift = time.Hour
)

var (
	errDamaged      = errors.New("is damaged, and will be replaced")
	errNotStateFile = errors.New("is not a state file, and is neither read nor overwritten")
	errLaterVersion = errors.New("is from a later release, and is neither read nor overwritten")
)

// stateFile reads and writes the file, and never waits long for a disk that has stalled.
type stateFile struct {
	path  string
	write func(path string, data []byte) error

	guard fetch.Guard
	// writing keeps writes in order, and latest is what the next one writes.
	writing sync.Mutex
	latest  atomic.Pointer[state]
}

func (f *stateFile) aboutAnotherMachine(why string) string {
	return fmt.Sprintf("the state file %s is about another machine, and is not used: %s", f.path, why)
}

// load returns the zero state if there is no file.
func (f *stateFile) load() (state, error) {
	return f.within(diskTimeout, f.read)
}

// store writes s if the file has anything else. After wait, it goes on in the background.
func (f *stateFile) store(s state, wait time.Duration) error {
	f.latest.Store(&s)
	_, err := f.within(wait, func() (state, error) {
		f.writing.Lock()
		defer f.writing.Unlock()
		return state{}, f.writeIfChanged(*f.latest.Load())
	})
	return err
}

func (f *stateFile) within(wait time.Duration, call func() (state, error)) (state, error) {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	s, err := fetch.Guarded(ctx, &f.guard, call)
	if _, stalled := errors.AsType[*fact.Problem](err); stalled {
		err = fmt.Errorf("the state file %s is on a disk that does not answer in time", f.path)
	}
	return s, err
}

func (f *stateFile) read() (state, error) {
	text, err := config.ReadOwnText(f.path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) { // the write reports the second
		return state{}, nil
	}
	if err != nil {
		return state{}, fmt.Errorf("the state file cannot be read, and is left as it is: %w", err)
	}
	s, err := parseState(text)
	if err != nil {
		return state{}, fmt.Errorf("the state file %s %w", f.path, err)
	}
	return s, nil
}

// writeIfChanged reads the file each time, since something else may have removed or changed it.
func (f *stateFile) writeIfChanged(s state) error {
	saved, err := f.read()
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	if bytes.Equal(s.withTimesOf(saved).encode(), saved.encode()) {
		return nil
	}
	if err := f.write(f.path, s.encode()); err != nil {
		return fmt.Errorf("the state file cannot be written: %w", err)
	}
	return nil
}

func (s state) encode() []byte {
	text, _ := json.MarshalIndent(s, "", "  ") // it has only strings, numbers and times
	return append(text, '\n')
}

// withTimesOf returns s with the times of saved where those are only a little
// behind, so that the file is not written with every detection.
func (s state) withTimesOf(saved state) state {
	near := func(now, old time.Time) time.Time {
		if now.Sub(old).Abs() < timeDrift {
			return old
		}
		return now
	}
	sources := fact.Memory{}
	for source, entry := range s.Sources {
		old := saved.Sources[source]
		entry.Seen, entry.Claims = near(entry.Seen, old.Seen), slices.Clone(entry.Claims)
		for i, claim := range entry.Claims {
			if oldClaim, had := old.ClaimFor(claim); had {
				entry.Claims[i].Seen = near(claim.Seen, oldClaim.Seen)
			}
		}
		sources[source] = entry
	}
	s.Sources = sources
	return s
}

func parseState(text []byte) (state, error) {
	// startOfOurs matches a state file that is cut short, or that a power cut has filled with zeros.
	startOfOurs := regexp.MustCompile(`^[\s\x00]*(?:\{\s*(?:"[a-z]*"?:?\s*)?)?[\s\x00]*$|^\s*\{\s*"version":\s*\d`)
	if !json.Valid(text) {
		if startOfOurs.Match(text) {
			return state{}, errDamaged
		}
		return state{}, errNotStateFile
	}
	var header struct {
		Version float64
		Machine json.RawMessage
	}
	_ = json.Unmarshal(text, &header) // any other JSON leaves it empty
	var s state
	var err error
	switch {
	case header.Version > stateVersion:
		return state{}, errLaterVersion
	case header.Machine == nil:
		return state{}, errNotStateFile
	case header.Version == 1:
		s, err = migrateVersion1(text)
	default:
		err = json.Unmarshal(text, &s)
	}
	if err != nil || s.Version < 1 || !s.valid() {
		return state{}, errDamaged
	}
	if s.Sources == nil {
		s.Sources = fact.Memory{}
	}
	return s, nil
}

// valid reports whether everything that can reach a label may be one.
func (s state) valid() bool {
	const maxClaims = 4 * int(fact.NumFields) // one for each rank
	for source, entry := range s.Sources {
		invalid := func(c fact.Claim) bool { return c.Value == "" || fact.CheckValue(c.Value) != nil }
		if !canBeSaved(source) || len(entry.Claims) > maxClaims || slices.ContainsFunc(entry.Claims, invalid) {
			return false
		}
	}
	return fact.CheckValue(s.Machine.Node) == nil
}
