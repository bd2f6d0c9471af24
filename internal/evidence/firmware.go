package evidence

import (
	"io/fs"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Firmware is the DMI data that every user may read.
type Firmware struct {
	SysVendor       string
	ProductName     string
	BIOSVendor      string
	BIOSVersion     string
	BoardAssetTag   string
	ChassisAssetTag string
}

type dmiFile struct {
	name  string
	value *string
}

func (f *Firmware) files() []dmiFile {
	return []dmiFile{
		{"sys_vendor", &f.SysVendor},
		{"product_name", &f.ProductName},
		{"bios_vendor", &f.BIOSVendor},
		{"bios_version", &f.BIOSVersion},
		{"board_asset_tag", &f.BoardAssetTag},
		{"chassis_asset_tag", &f.ChassisAssetTag},
	}
}

// ReadFirmware reads what it can from sysfs. The result is zero on a machine
// without DMI.
func ReadFirmware(sysfs fs.FS) Firmware {
	var firmware Firmware
	for _, file := range firmware.files() {
		if data, err := fs.ReadFile(sysfs, "class/dmi/id/"+file.name); err == nil {
			*file.value = strings.TrimSpace(string(data))
		}
	}
	return firmware
}

// Clues lists the files that have a value.
func (f Firmware) Clues() []fact.EvidenceItem {
	var clues []fact.EvidenceItem
	for _, file := range f.files() {
		clues = appendClue(clues, fact.Firmware, file.name, *file.value)
	}
	return clues
}

// appendClue leaves out what could not be a label, which keeps control
// characters away from a terminal.
func appendClue(clues []fact.EvidenceItem, source fact.Source, name, value string) []fact.EvidenceItem {
	if value == "" || fact.CheckValue(value) != nil {
		return clues
	}
	return append(clues, fact.EvidenceItem{Source: source, Name: name, Value: value})
}
