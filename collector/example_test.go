package collector_test

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// office has only the three methods of provider.Provider.
type office struct{}

func (office) Name() string                                { return "office" }
func (office) ClusterName(context.Context) (string, error) { return "", provider.ErrNotAvailable }
func (office) Region(context.Context) (string, error)      { return "lisbon", nil }

func ExampleNew() {
	c := collector.New(provider.DetectorFunc(func(context.Context) (provider.Provider, error) { return office{}, nil }))
	defer c.Close()
	registry := prometheus.NewRegistry()
	registry.MustRegister(c)

	families, _ := registry.Gather()
	for _, family := range families {
		for _, label := range family.GetMetric()[0].GetLabel() {
			if family.GetName() == "cloud_provider_info" && label.GetName() != "node" && label.GetValue() != "" {
				fmt.Println(label.GetName(), label.GetValue())
			}
		}
	}
	// Output:
	// provider office
	// region lisbon
}

func ExampleWithMaxWait() {
	slow := provider.DetectorFunc(func(ctx context.Context) (provider.Provider, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	c := collector.New(slow, collector.WithMaxWait(100*time.Millisecond))
	defer c.Close()
	registry := prometheus.NewRegistry()
	registry.MustRegister(c)

	// The program's other metrics are not held up while the detection runs.
	families, _ := registry.Gather()
	for _, family := range families {
		fmt.Println(family.GetName())
	}
	// Output: cloud_provider_detection_duration_seconds
}
