package fact

import "context"

// Cache is the collector's cache and poller, as the exporter's own server uses them.
type Cache interface {
	// Last returns the last result, or nil. It starts no refresh.
	Last() *Snapshot
	// Wait returns when there is a result, the cache is closed, or ctx ends.
	Wait(ctx context.Context)
	// RefreshIfExpired starts a refresh if the result has expired and none is running.
	RefreshIfExpired()
	// Restart cancels any refresh in flight and starts another.
	Restart()
	// Notices returns what the polls have found, or nil if there are none.
	Notices() *NoticeStatus
	// FinishPolling waits for the first poll, or until ctx ends, and then polls no more.
	FinishPolling(ctx context.Context)
}

// CacheUser is a detector that also needs the collector's cache. The exporter's
// server is one, which keeps the cache out of the collector's public API.
type CacheUser interface {
	// Attach is called once, before the first refresh.
	Attach(cache Cache) Companion
}

// Companion is work that runs with each refresh and never delays it.
type Companion interface {
	// Start begins the work and returns at once.
	Start()
	// Failures returns how many times in a row the work has failed.
	Failures() int
}
