package platform

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// SystemSMBIOS returns this machine's SMBIOS table, or nil if Windows has none.
func SystemSMBIOS() []byte {
	const rawSMBIOS = 'R'<<24 | 'S'<<16 | 'M'<<8 | 'B'
	get := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetSystemFirmwareTable")
	if get.Find() != nil {
		return nil
	}
	size, _, _ := get.Call(rawSMBIOS, 0, 0, 0)
	if size == 0 {
		return nil
	}
	table := make([]byte, size)
	written, _, _ := get.Call(rawSMBIOS, 0, uintptr(unsafe.Pointer(&table[0])), size)
	if written > size {
		return nil
	}
	return table[:written]
}
