package fact

import "time"

// Check is the result of one connectivity check.
type Check struct {
	Target string
	// Problem is nil if the check passed.
	Problem *Problem
	// Status is the target's HTTP status, or 0 if it did not answer.
	Status int
	At     time.Time
	Took   time.Duration
}
