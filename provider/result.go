package provider

import "github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"

// Result says how a detection by package auto went. The zero value is no result. It has two methods:
//
//	Success() bool
//	Err() error
//
// Success is the value of cloud_provider_detection_success: false if a label is stale, or if a failure has left
// the region or the provider unknown. Err returns the failures of the sources, or nil. A detection can succeed
// in spite of them, if other sources gave the labels.
type Result = fact.Result

// ResultProvider is a Provider that comes from a detection by package auto.
//
// A type that embeds auto.Provider to change one of its methods is one too. The
// collector then takes the changed value from the method, and the other values,
// the failures and the notices from the Result.
type ResultProvider interface {
	Provider
	Result() Result
}

// SavedDetector is a Detector that may have a result from before a restart. The
// collector serves that while the first detection is slow.
type SavedDetector interface {
	Detector
	// Saved sends nothing. It returns the zero Result if nothing is saved.
	Saved() Result
}
