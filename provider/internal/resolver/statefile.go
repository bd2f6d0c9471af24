package resolver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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

func (f *stateFile) aboutAnotherMachine(status fileStatus) string {
	why := "a source gives another cloud, account, region, zone or instance"
	if status == otherName {
		why = "the node's name or the firmware differs"
	}
	return fmt.Sprintf("the state file %s is about another machine, and is not used: %s", f.path, why)
}

// load returns the zero state if there is no file.
func (f *stateFile) load() (state, error) {
	return f.within(diskTimeout, f.read)
}

// store writes s if the file has anything else. With merge, it keeps what another run has saved meanwhile from a
// source that has failed this one. After wait, it goes on in the background.
func (f *stateFile) store(s state, merge bool, wait time.Duration) error {
	f.latest.Store(&s)
	_, err := f.within(wait, func() (state, error) {
		f.writing.Lock()
		defer f.writing.Unlock()
		return state{}, f.writeIfChanged(*f.latest.Load(), merge)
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
func (f *stateFile) writeIfChanged(s state, merge bool) error {
	saved, err := f.read()
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	sameMachine := saved.Machine == s.Machine || sameInstance(saved.Sources, s.Sources)
	if merge && sameMachine && !saved.Sources.Moved(s.Sources) {
		s.Sources = s.Sources.Over(saved.Sources, time.Now())
	}
	if bytes.Equal(s.withTimesOf(saved).encode(), saved.encode()) {
		return nil
	}
	if err := f.write(f.path, s.encode()); err != nil {
		return fmt.Errorf("the state file cannot be written: %w", err)
	}
	return nil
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
			if oldClaim, had := old.Claim(claim.Field, claim.Rank); had {
				entry.Claims[i].Seen = near(claim.Seen, oldClaim.Seen)
			}
		}
		sources[source] = entry
	}
	s.Sources = sources
	return s
}
