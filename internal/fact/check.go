package fact

import (
	"crypto/x509"
	"time"
)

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
	// Chains lead from the target's certificate to each CA that it rests on.
	Chains [][]*x509.Certificate
	At     time.Time
	Took   time.Duration
}
