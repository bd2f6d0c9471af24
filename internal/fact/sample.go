package fact

import "time"

// Bit returns the sample value for a boolean: 1 or 0.
func Bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Timestamp returns t in seconds since the epoch.
func Timestamp(t time.Time) float64 {
	return float64(t.UnixMilli()) / 1e3
}
