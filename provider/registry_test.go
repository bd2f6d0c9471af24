package provider_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

type named string

func (n named) Name() string                                { return string(n) }
func (n named) ClusterName(context.Context) (string, error) { return "", provider.ErrNotAvailable }
func (n named) Region(context.Context) (string, error)      { return "basement", nil }

func answering(p provider.Provider, err error) provider.Detector {
	return provider.DetectorFunc(func(context.Context) (provider.Provider, error) { return p, err })
}

func ExampleRegistry() {
	var registry provider.Registry
	if err := errors.Join(
		registry.Register("colo", answering(nil, provider.ErrNotDetected)),
		registry.Register("office", answering(named("office"), nil)),
	); err != nil {
		log.Fatal(err)
	}
	p, err := registry.Detect(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Name())
	// Output: office
}

func TestRegistryStopsAtADetectorThatCannotTell(t *testing.T) {
	var registry provider.Registry
	if _, err := registry.Detect(t.Context()); !errors.Is(err, provider.ErrNotDetected) {
		t.Errorf("an empty registry gives %v", err)
	}
	if err := errors.Join(registry.Register("a", answering(nil, io.EOF)), registry.Register("b", answering(named("b"), nil))); err != nil {
		t.Fatal(err)
	}
	if p, err := registry.Detect(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, %v", p, err)
	}
	if registry.Register("A", answering(nil, nil)) == nil || registry.Register(" ", answering(nil, nil)) == nil || registry.Register("c", nil) == nil {
		t.Errorf("a bad registration was accepted: %q", registry.Names())
	}
}
