// Package aws recognises Amazon EC2, and reads its metadata service and API.
package aws

import (
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var (
	// A region is words and then one number, such as eusc-de-east-1. Local and
	// Wavelength zones add more than a letter to it.
	regionShape  = regexp.MustCompile(`^[a-z]+(?:-[a-z]+)+-\d+`)
	instanceID   = regexp.MustCompile(`^i-[0-9a-z]+$`)
	accountID    = regexp.MustCompile(`^\d+$`)
	instanceType = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)

	nitro   = evidence.Any(evidence.DMI("sys_vendor", "Amazon EC2"), evidence.DMI("bios_vendor", "Amazon EC2"))
	fargate = evidence.Any(
		evidence.LabelIs("eks.amazonaws.com/compute-type", "fargate"),
		evidence.NodeName(regexp.MustCompile(`^fargate-(ip-|\d)`), "Fargate's"),
		func(e *evidence.Evidence) string {
			if strings.Contains(e.Node.ProviderID, "/fargate-") {
				return "the Node's providerID is Fargate's"
			}
			return ""
		})
)

// Cloud returns AWS.
func Cloud() cloud.Cloud {
	return cloud.Cloud{
		Name: "aws",
		Firmware: evidence.Any(nitro, evidence.DMIMatches("bios_version", "amazon", func(version string) bool {
			return strings.HasSuffix(version, ".amazon") // Xen instances
		})),
		ProviderID: regexp.MustCompile(`^(?:aws://.*/)?(?P<instance_id>i-[0-9a-z]+)$|^aws://`),
		RuledOut: evidence.Any(
			evidence.DMI("sys_vendor", "3DS Outscale"), evidence.DMI("sys_vendor", "e24cloud"), evidence.DMI("sys_vendor", "Tilaa"),
			evidence.DMIMatches("chassis_asset_tag", "zstack.io", func(tag string) bool { return strings.HasSuffix(tag, "zstack.io") })),
		Ask:       ask,
		Variable:  endpointVariable,
		NoService: evidence.Any(fargate, disabled),
		Node:      nodeValues,
		Claims:    claims,
		API: &cloud.API{
			Name:   "EC2 DescribeInstances",
			Wanted: func(have fact.Values, _ string) bool { return have[fact.Cluster] == "" || have[fact.AccountID] == "" },
			Lookup: describeInstance,
		},
	}
}

var providerIDZone = regexp.MustCompile(`^aws://[^/]*/(?P<zone>[a-z][a-z-]+-\d[a-z0-9-]*)/`)

func nodeValues(node evidence.Node, values fact.Values) fact.Values {
	values = values.Or(evidence.Extract(providerIDZone, node.ProviderID))
	return values.Or(fact.Values{
		fact.Region:       regionShape.FindString(values[fact.Zone]),
		fact.CapacityType: evidence.CapacityType(node.Label("eks.amazonaws.com/capacityType")),
	})
}

func claims(e *evidence.Evidence, _ string) []fact.Claim {
	var firmware fact.Values
	// On Fargate, the firmware describes a machine that is not the customer's.
	if nitro(e) != "" && fargate(e) == "" {
		firmware[fact.InstanceType] = instanceType.FindString(e.Firmware.ProductName)
		firmware[fact.InstanceID] = instanceID.FindString(e.Firmware.BoardAssetTag)
	}
	return []fact.Claim{{Source: fact.Firmware, Values: firmware}, e.AWSRegion()}
}

func isRegion(name string) bool {
	return name != "" && regionShape.FindString(name) == name
}
