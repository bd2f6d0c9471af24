// Package provider defines what a cloud or Kubernetes provider can say about
// the node it runs on, and how one is detected.
//
// The built-in providers are in the subpackage auto. This package links only the
// standard library, so a program that only implements a provider stays small.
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

// Instance is what else is known about the machine. A value that is not known is
// empty. Name the fields in a literal, because later releases may add some.
type Instance struct {
	ID string
	// CapacityType is "on-demand" or "spot".
	CapacityType string
	NodePool     string
	// ZoneID is AWS's name for the zone that is the same in every account.
	ZoneID string
	// ImageID names the image that the machine was started from.
	ImageID string
	// FaultDomain is Azure's or Oracle's. It compares only within one set of machines, or one zone.
	FaultDomain string
	// Tags holds the tags that were asked for, by key. The collector takes at most 32.
	Tags map[string]string
}

// InstanceProvider is a Provider that also has an Instance. Find it by type
// assertion. The built-in providers all implement it.
type InstanceProvider interface {
	Provider
	Instance() Instance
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
