// Package aws describes AWS and its managed services, and reads EC2's metadata service and API.
package aws

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var (
	// A region is words and then one number, such as eusc-de-east-1. Local and
	// Wavelength zones add more than a letter to it.
	regionShape  = fact.NewPattern(`^[a-z]+(?:-[a-z]+)+-\d+`)
	instanceID   = fact.NewPattern(`^i-[0-9a-z]+$`)
	accountID    = fact.NewPattern(`^\d+$`)
	instanceType = fact.NewPattern(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)

	nitro = platform.Any(platform.DMI(platform.SysVendor, "Amazon EC2"), platform.DMI(platform.BIOSVendor, "Amazon EC2"))
)

// Cloud returns AWS.
func Cloud() platform.Cloud {
	return platform.Cloud{
		Name: "aws",
		Firmware: platform.Any(nitro, platform.DMIMatches(platform.BIOSVersion, "amazon", func(version string) bool {
			return strings.HasSuffix(version, ".amazon") // Xen instances
		})),
		ProviderID: fact.NewPattern(`^(?:aws://.*/)?(?P<instance_id>i-[0-9a-z]+)$|^aws://`),
		RuledOut: platform.Any(
			platform.DMI(platform.SysVendor, "3DS Outscale"), platform.DMI(platform.SysVendor, "e24cloud"), platform.DMI(platform.SysVendor, "Tilaa"),
			platform.DMIMatches(platform.ChassisAssetTag, "zstack.io", func(tag string) bool { return strings.HasSuffix(tag, "zstack.io") })),
		Ask:        ask,
		MayAsk:     platform.Variable(endpointVariable),
		NoService:  platform.Any(fargate, disabled),
		NodeValues: nodeValues,
		Candidates: candidates,
		API: &platform.API{
			Name:   "EC2 DescribeInstances",
			Wanted: func(have fact.Values, _ string) bool { return have[fact.Cluster] == "" || have[fact.AccountID] == "" },
			Lookup: describeInstance,
		},
	}
}

var providerIDZone = fact.NewPattern(`^aws://[^/]*/(?P<zone>[a-z][a-z-]+-\d[a-z0-9-]*)/`)

func nodeValues(node platform.Node, values fact.Values) fact.Values {
	values = values.Or(providerIDZone.Extract(node.ProviderID))
	return values.Or(fact.Values{
		fact.Region:       regionShape.Find(values[fact.Zone]),
		fact.CapacityType: platform.CapacityType(node.Label("eks.amazonaws.com/capacityType")),
	})
}

func candidates(e *platform.Evidence) []platform.Candidate {
	var firmware fact.Values
	// On Fargate, the firmware describes a machine that is not the customer's.
	if nitro.In(e) && !fargate.In(e) {
		firmware[fact.InstanceType] = instanceType.Find(e.Firmware[platform.ProductName])
		firmware[fact.InstanceID] = instanceID.Find(e.Firmware[platform.BoardAssetTag])
	}
	return []platform.Candidate{{Source: fact.Firmware, Values: firmware}, regionVariable(e)}
}

// regionVariable returns the region that the AWS SDKs' variables give.
func regionVariable(e *platform.Evidence) platform.Candidate {
	return platform.Candidate{Source: fact.Environment, Values: fact.Values{fact.Region: e.Env("AWS_REGION", "AWS_DEFAULT_REGION")}}
}

func isRegion(name string) bool {
	return name != "" && regionShape.Find(name) == name
}
