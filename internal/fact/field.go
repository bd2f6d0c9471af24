// Package fact has the types that the rest of the exporter shares: fields,
// their sources, the ways a source can fail, the memory of what each gave, and
// the snapshot that one detection produces.
package fact

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Field is one thing that can be known about a node.
type Field int

// The fields. Those up to AccountID are labels of cloud_provider_info.
// cloud_provider_instance_info has them all.
const (
	Cluster Field = iota
	Region
	Zone
	InstanceType
	AccountID
	InstanceID
	CapacityType
	NodePool
	ZoneID
	ImageID
	FaultDomain

	// NumFields is the number of fields: range over it to visit them all.
	NumFields
)

// String returns the name of the field's label.
func (f Field) String() string {
	return [NumFields]string{
		"cluster", "region", "zone", "instance_type", "account_id", "instance_id",
		"capacity_type", "node_pool", "zone_id",
		"image_id", "fault_domain",
	}[f]
}

// FieldNamed returns the field whose label has that name.
func FieldNamed(name string) (Field, bool) {
	for f := range NumFields {
		if f.String() == name {
			return f, true
		}
	}
	return 0, false
}

// MarshalText implements encoding.TextMarshaler.
func (f Field) MarshalText() ([]byte, error) {
	return []byte(f.String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Field) UnmarshalText(text []byte) error {
	var known bool
	if *f, known = FieldNamed(string(text)); !known {
		return errors.New("unknown field")
	}
	return nil
}

// Primary reports whether f is a label of cloud_provider_info. Those can be
// overridden, and decide whether a detection has succeeded.
func (f Field) Primary() bool {
	return f <= AccountID
}

// PrefixedLabel returns a name for the field's label that no usual target label has.
func (f Field) PrefixedLabel() string {
	if f == Cluster || f == Region || f == Zone {
		return "cloud_" + f.String()
	}
	return f.String()
}

// Flag returns the name, without its leading dashes, of the flag that
// overrides a primary field.
func (f Field) Flag() string {
	if f == Cluster {
		return "cluster-name"
	}
	return strings.ReplaceAll(f.String(), "_", "-")
}

// The values of CapacityType.
const (
	OnDemand = "on-demand"
	Spot     = "spot"
)

// Values holds a value for each field. An empty one is not known.
type Values [NumFields]string

// Or returns v with its empty fields taken from other.
func (v Values) Or(other Values) Values {
	for f := range v {
		if v[f] == "" {
			v[f] = other[f]
		}
	}
	return v
}

// DropInvalid empties the values that cannot be labels, and returns why.
func (v *Values) DropInvalid() *Problem {
	var p *Problem
	for f := range NumFields {
		if err := CheckValue(v[f]); err != nil {
			v[f], p = "", Fail(BadReply, "the value for %s %s", f, err)
		}
	}
	return p
}

const maxValueBytes = 256

// ValidOrEmpty returns "" for a string that cannot be a label value.
func ValidOrEmpty(value string) string {
	if CheckValue(value) != nil {
		return ""
	}
	return value
}

// CheckValue says why a string cannot be a label value, without quoting it.
func CheckValue(value string) error {
	switch {
	case len(value) > maxValueBytes:
		return errors.New("is longer than 256 bytes")
	// Decoders turn invalid bytes into U+FFFD, so that rune is refused with them.
	case strings.ContainsRune(value, utf8.RuneError):
		return errors.New("is not UTF-8")
	case strings.ContainsFunc(value, unicode.IsControl):
		return errors.New("holds a control character")
	}
	return nil
}
