package auto_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/collector"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

// These examples have no checked output, so go test compiles them and does not
// run them: they would read the real machine.

func ExampleDetectProvider() {
	ctx := context.Background()
	p, err := auto.DetectProvider(ctx)
	if err != nil {
		log.Fatal(err)
	}
	region, _ := p.Region(ctx)
	fmt.Println(p.Name(), p.Cloud(), region)
	if _, err := p.ClusterName(ctx); errors.Is(err, provider.ErrNotAvailable) {
		fmt.Println("the cluster's name is not known")
	}
}

func ExampleWithSettings() {
	p, err := auto.DetectProvider(context.Background(), auto.WithSettings(auto.Settings{
		ClusterName:      "payments",
		DetectionTimeout: 3 * time.Second,
		ProxyFile:        "/etc/environment",
		StateFile:        "/var/lib/myapp/cloud.json",
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Name())
}

func ExampleDetectProvider_instance() {
	p, err := auto.DetectProvider(context.Background(), auto.WithSettings(auto.Settings{Tags: []string{"team"}}))
	if err != nil {
		log.Fatal(err)
	}
	if p, ok := p.(provider.InstanceProvider); ok {
		instance := p.Instance()
		fmt.Println(instance.ID, instance.CapacityType, instance.NodePool, instance.ZoneID, instance.Tags["team"])
	}
}

func ExampleNewDetector_notices() {
	detector, err := auto.NewDetector(auto.WithSettings(auto.Settings{Notices: true, NoticesInterval: 2 * time.Second}))
	if err != nil {
		log.Fatal(err)
	}
	c := collector.New(detector)
	defer c.Close() // it polls once more
	prometheus.MustRegister(c)
}
