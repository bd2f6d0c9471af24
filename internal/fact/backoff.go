package fact

import "time"

// BackOff returns the wait after a number of failures in a row: first, doubling up to limit.
func BackOff(first, limit time.Duration, failures int) time.Duration {
	return min(first<<min(max(failures-1, 0), 16), limit)
}
