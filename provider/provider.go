// Package provider defines what a cloud or Kubernetes provider can say about
// the node it runs on, and how one is detected.
//
// The built-in providers are in the subpackage auto. This package imports no
// cloud SDK, so a program that only implements a provider stays small.
package provider

import (
	"context"
	"errors"
)

var (
	// ErrNotAvailable is matched by the error for a value that is not known.
	// It is no failure: the label stays empty. Any other error from a
	// provider is one, and the collector then keeps the last value it got.
	ErrNotAvailable = errors.New("value not available")

	// ErrNotDetected is matched by the error of a Detector that does not
	// recognise the machine as its own.
	ErrNotDetected = errors.New("provider not detected")
)

// Provider is the least that a provider has to say.
//
// One that also has a method Cloud() string fills the label cloud with it.
type Provider interface {
	Name() string
	ClusterName(ctx context.Context) (string, error)
	Region(ctx context.Context) (string, error)
}

// ExtendedProvider is a Provider that also knows the machine.
type ExtendedProvider interface {
	Provider
	InstanceType(ctx context.Context) (string, error)
	AvailabilityZone(ctx context.Context) (string, error)
	AccountID(ctx context.Context) (string, error)
}

// Detector finds the provider of the machine that it runs on.
type Detector interface {
	// Detect is called for every refresh. It returns an error that matches
	// ErrNotDetected on a machine that is not its own, and any other error
	// when it cannot tell.
	Detect(ctx context.Context) (Provider, error)
}

// DetectorFunc is a function that serves as a Detector.
type DetectorFunc func(ctx context.Context) (Provider, error)

// Detect calls f.
func (f DetectorFunc) Detect(ctx context.Context) (Provider, error) {
	return f(ctx)
}
