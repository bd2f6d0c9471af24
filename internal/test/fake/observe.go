package fake

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Log collects what is written to it, from any goroutine.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
	gate atomic.Pointer[chan struct{}]
}

// Block makes writes hang, as on a full pipe, until unblock is called.
func (l *Log) Block() (unblock func()) {
	gate := make(chan struct{})
	l.gate.Store(&gate)
	return func() { close(gate) }
}

func (l *Log) Write(p []byte) (int, error) {
	if gate := l.gate.Load(); gate != nil {
		<-*gate
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Eventually waits until done. Its limit only keeps a broken test from hanging,
// and says nothing about speed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
