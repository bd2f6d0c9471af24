//go:build !windows

package platform

// SystemSMBIOS returns nil: only on Windows may every user read the table.
func SystemSMBIOS() []byte { return nil }
