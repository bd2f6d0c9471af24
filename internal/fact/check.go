package fact

import "time"

// Direct is the route of a request that uses no proxy.
const Direct = "direct"

// Check is the result of one connectivity check.
type Check struct {
	Target string
	// Via is scheme://host:port of the proxy, or Direct. It is empty if nothing was sent.
	Via string
	// Problem is nil if the check passed.
	Problem *Problem
	// Status is the target's HTTP status, or 0 if it did not answer.
	Status int
	// Roots are the CA certificates that the target's certificate rests on, each as PEM.
	Roots []string
	At    time.Time
	Took  time.Duration
}
