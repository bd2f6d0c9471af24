package fact

import "context"

// Cache is the collector's cache, as the exporter's own server uses it.
type Cache interface {
	// Last returns the last result, or nil. It starts no refresh.
	Last() *Snapshot
	// Wait returns when there is a result, the cache is closed, or ctx ends.
	Wait(ctx context.Context)
	// RefreshIfExpired starts a refresh if the result has expired and none is running.
	RefreshIfExpired()
	// Restart cancels any refresh in flight and starts another.
	Restart()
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
