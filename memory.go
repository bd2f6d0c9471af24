package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

// tuneRuntime makes a process that runs on every node use one core and
// collect garbage often, unless the user has set GOMAXPROCS, GOMEMLIMIT or GOGC.
func tuneRuntime() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// With the binary's own pages, this keeps a burst of garbage under 64 MiB resident.
		debug.SetMemoryLimit(32 << 20)
	}
	if os.Getenv("GOGC") == "" {
		// Collections would be a quarter of the start, so they are put off until after it.
		debug.SetGCPercent(200)
		time.AfterFunc(100*time.Millisecond, func() {
			debug.SetGCPercent(50)
			debug.FreeOSMemory()
		})
	}
}

// returnMemory gives garbage back to the system until ctx ends. Polls make a little
// at a time, so without it about 2 MiB would lie unused until each collection.
func returnMemory(ctx context.Context) {
	for ticks := time.Tick(20 * time.Second); ; debug.FreeOSMemory() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
