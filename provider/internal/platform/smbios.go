package platform

import (
	"bytes"
	"strings"
)

const (
	// smbiosPrefix is the length of the version and size that Windows puts before the table.
	smbiosPrefix = 8
	// smbiosHeader is the length of a record's type, length and handle.
	smbiosHeader = 4
	smbiosEnd    = 127
)

// smbiosPlace returns the type of the record that holds a field, and the field's offset in it.
func smbiosPlace(f DMIField) (kind byte, offset int) {
	place := [numDMIFields]struct {
		kind   byte
		offset int
	}{
		BIOSVendor: {0, 4}, BIOSVersion: {0, 5}, SysVendor: {1, 4}, ProductName: {1, 5},
		BoardAssetTag: {2, 8}, ChassisVendor: {3, 4}, ChassisAssetTag: {3, 8},
	}[f]
	return place.kind, place.offset
}

// ParseSMBIOS reads the table as Windows gives it. Hyper-V's can be malformed,
// so it stops at the first bad record and keeps what came before.
func ParseSMBIOS(raw []byte) Firmware {
	var firmware Firmware
	var seen [256]bool
	for table := raw[min(smbiosPrefix, len(raw)):]; len(table) >= smbiosHeader; {
		kind, length := table[0], int(table[1])
		if kind == smbiosEnd || length < smbiosHeader || length > len(table) {
			break
		}
		texts, rest, ended := bytes.Cut(table[length:], []byte{0, 0})
		if !ended {
			break
		}
		for f := range numDMIFields {
			if holder, offset := smbiosPlace(f); holder == kind && offset < length && !seen[kind] {
				firmware[f] = smbiosString(texts, int(table[offset]))
			}
		}
		seen[kind], table = true, rest
	}
	return firmware
}

// smbiosString returns one of a record's strings. They are numbered from 1.
func smbiosString(texts []byte, number int) string {
	if all := strings.SplitN(string(texts), "\x00", number+1); number > 0 && number <= len(all) {
		return strings.TrimSpace(all[number-1])
	}
	return ""
}
