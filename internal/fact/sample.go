package fact

import "time"

// BoolToFloat returns the sample value for a boolean: 1 or 0.
func BoolToFloat(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// UnixSeconds returns t in seconds since the epoch.
func UnixSeconds(t time.Time) float64 {
	return float64(t.UnixMilli()) / 1e3
}
