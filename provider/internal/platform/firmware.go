package platform

import (
	"io/fs"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// DMIField is one string of the firmware's DMI data.
type DMIField int

// The fields that are read. Every user may read them.
const (
	SysVendor DMIField = iota
	ProductName
	BIOSVendor
	BIOSVersion
	BoardAssetTag
	ChassisAssetTag
	ChassisVendor

	numDMIFields
)

// String returns the name of the field's file in sysfs.
func (f DMIField) String() string {
	return [numDMIFields]string{
		SysVendor: "sys_vendor", ProductName: "product_name", BIOSVendor: "bios_vendor", BIOSVersion: "bios_version",
		BoardAssetTag: "board_asset_tag", ChassisAssetTag: "chassis_asset_tag", ChassisVendor: "chassis_vendor",
	}[f]
}

// Firmware is the DMI data. It is zero on a machine that has none.
type Firmware [numDMIFields]string

// ReadFirmware reads what it can from sysfs.
func ReadFirmware(sysfs fs.FS) Firmware {
	var firmware Firmware
	for f := range numDMIFields {
		if data, err := readSmallFile(sysfs, "class/dmi/id/"+f.String()); err == nil {
			firmware[f] = strings.TrimSpace(string(data))
		}
	}
	return firmware
}

// Items lists the fields that have a value.
func (f Firmware) Items() []fact.EvidenceItem {
	var items []fact.EvidenceItem
	for field := range numDMIFields {
		items = appendItem(items, fact.Firmware, field.String(), f[field])
	}
	return items
}

// appendItem leaves out what could not be a label, which keeps control
// characters away from a terminal.
func appendItem(items []fact.EvidenceItem, source fact.Source, name, value string) []fact.EvidenceItem {
	if value == "" || fact.CheckValue(value) != nil {
		return items
	}
	return append(items, fact.EvidenceItem{Source: source, Name: name, Value: value})
}

// readSmallFile refuses a pipe, which could block, and a file over 1 MiB.
func readSmallFile(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(files, name)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > config.MaxFileBytes) {
		return nil, fs.ErrInvalid
	}
	return fs.ReadFile(files, name)
}
