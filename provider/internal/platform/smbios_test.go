package platform

import (
	"strings"
	"testing"
)

const (
	tablePrefix = "\x00\x03\x01\x00\x00\x00\x00\x00"
	biosRecord  = "\x00\x06\x00\x00\x01\x02" + "Vendor\x00Release 4.1 \x00\x00"
	// The product is the first string, and the vendor the second.
	systemRecord  = "\x01\x06\x01\x00\x02\x01" + "Virtual Machine\x00Microsoft Corporation\x00\x00"
	boardRecord   = "\x02\x09\x02\x00\x00\x00\x00\x00\x01" + "i-0abc\x00\x00"
	chassisRecord = "\x03\x09\x03\x00\x01\x00\x00\x00\x02" + "Maker\x00tag\x00\x00"
)

func TestParseSMBIOS(t *testing.T) {
	system := Firmware{SysVendor: "Microsoft Corporation", ProductName: "Virtual Machine"}
	for name, c := range map[string]struct {
		records string
		want    Firmware
	}{
		"every field": {biosRecord + systemRecord + boardRecord + chassisRecord, Firmware{
			BIOSVendor: "Vendor", BIOSVersion: "Release 4.1", SysVendor: "Microsoft Corporation", ProductName: "Virtual Machine",
			BoardAssetTag: "i-0abc", ChassisAssetTag: "tag", ChassisVendor: "Maker",
		}},
		"no records":                      {"", Firmware{}},
		"a record with no strings":        {"\x20\x04\x00\x00\x00\x00" + systemRecord, system},
		"a board too short to have a tag": {"\x02\x08\x00\x00\x01\x01\x01\x01\x01x\x00\x00" + systemRecord, system},
		"a record of length 0":            {systemRecord + "\x00\x00\x00\x00" + chassisRecord, system},
		"records after the end":           {systemRecord + "\x7f\x04\x00\x00\x00\x00" + chassisRecord, system},
		"a second record of a type":       {systemRecord + "\x01\x06\x00\x00\x01\x01Other\x00\x00", system},
		"a string that is cut off":        {systemRecord + chassisRecord[:len(chassisRecord)-3], system},
		"numbers that name no string":     {"\x01\x06\x00\x00\x00\x09One\x00\x00", Firmware{}},
	} {
		if got := ParseSMBIOS([]byte(tablePrefix + c.records)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzParseSMBIOS(f *testing.F) {
	f.Add(tablePrefix + biosRecord + systemRecord + boardRecord + chassisRecord)
	f.Add("")
	f.Fuzz(func(t *testing.T, table string) {
		for _, value := range ParseSMBIOS([]byte(table)) {
			if !strings.Contains(table, value) || strings.Contains(value, "\x00") {
				t.Errorf("%q is not one string of the table", value)
			}
		}
	})
}
