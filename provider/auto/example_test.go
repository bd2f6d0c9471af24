package auto_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/auto"
)

func ExampleDetectProvider() {
	// The example runs on a simulated machine. On a real one it needs no option.
	dir, _ := os.MkdirTemp("", "machine")
	defer os.RemoveAll(dir)
	machine := fake.Start(fake.GCE("europe-west4-a", nil), dir)
	defer machine.Close()

	ctx := context.Background()
	p, err := auto.DetectProvider(ctx, auto.WithMetadataEndpoint("http://"+machine.PlainAddress), auto.WithDialer(machine.Dial),
		auto.WithSysfs(machine.Path("sys")), auto.WithServiceAccount(dir))
	if err != nil {
		fmt.Println(err)
		return
	}
	region, _ := p.Region(ctx)
	fmt.Println(p.Cloud(), region)
	if _, err := p.ClusterName(ctx); errors.Is(err, provider.ErrNotAvailable) {
		fmt.Println("in no cluster")
	}
	// Output:
	// gcp europe-west4
	// in no cluster
}
