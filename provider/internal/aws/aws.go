// Package aws describes AWS and its managed services, and reads EC2's metadata service and API.
package aws

import (
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var (
	instanceType = fact.NewPattern(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)
	// A region is words and then one number, such as eusc-de-east-1. Local and
	// Wavelength zones add more than a letter to it.
	regionShape = fact.NewPattern(`^[a-z]+(?:-[a-z]+)+-\d+`)
	instanceID  = fact.NewPattern(`^i-[0-9a-z]+$`)
	accountID   = fact.NewPattern(`^\d+$`)

	nitro = platform.Any(platform.DMI(platform.SysVendor, "Amazon EC2"),
		platform.DMI(platform.BIOSVendor, "Amazon EC2"))
)

// Outscale marks a machine of that cloud, which imitates EC2's service and providerID.
var Outscale = platform.Any(platform.DMI(platform.SysVendor, "3DS Outscale"),
	platform.LabelPrefix("topology.bsu.csi.outscale.com/"),
	platform.When(fact.Node, "the Node's instance type is one of Outscale's", func(e *platform.Evidence) bool {
		return strings.HasPrefix(e.Node.Values()[fact.InstanceType], "tinav")
	}))

// Cloud returns AWS.
func Cloud() platform.Cloud {
	return platform.Cloud{
		Name: "aws",
		Firmware: platform.Any(nitro, platform.DMIMatches(platform.BIOSVersion, "amazon", func(version string) bool {
			return strings.HasSuffix(version, ".amazon") // Xen instances
		})),
		ProviderID: fact.NewPattern(`^(?:aws://.*[/-])?(?P<instance_id>i-[0-9a-z]+)$|^aws://`),
		NodeMarker: platform.LabelIs("juju.io/cloud", "ec2"),
		RuledOut: platform.Any(
			Outscale,
			platform.DMI(platform.SysVendor, "e24cloud"), platform.DMI(platform.SysVendor, "Tilaa"),
			platform.DMIMatches(platform.ChassisAssetTag, "zstack.io", func(tag string) bool {
				return strings.HasSuffix(tag, "zstack.io")
			})),
		Ask:             ask,
		IPv6:            ipv6Address,
		MayAsk:          platform.Variable(endpointVariable),
		NoService:       platform.Any(fargate, managedInstance, disabled),
		NodeKinds:       []platform.NodeKind{hybridNode, fargateNode, hyperPodNode},
		NodeValues:      nodeValues,
		UnreachableHint: unreachableHint,
		Normalize:       normalize,
		Candidates:      candidates,
		Has:             []fact.Field{fact.ZoneID, fact.ImageID},
		Notices:         notices(),
		API: &platform.API{
			Name: "EC2 DescribeInstances",
			Wanted: func(have fact.Values, provider string) bool {
				return provider != ecs && (have[fact.Cluster] == "" || have[fact.AccountID] == "")
			},
			ConfirmsStale: true,
			HasTags:       true,
			Lookup:        describeInstance,
		},
	}
}

var providerIDZone = fact.NewPattern(
	`^aws://[^/]*/(?:(?P<zone>[a-z][a-z-]+-\d[a-z0-9-]*)|(?P<zone_id>[a-z]+\d-az\d+))/`)

func nodeValues(node platform.Node, values fact.Values) fact.Values {
	values = values.Or(providerIDZone.Extract(node.ProviderID))
	return values.Or(fact.Values{
		fact.Region:  regionShape.Find(values[fact.Zone]),
		fact.ZoneID:  node.Label("topology.k8s.aws/zone-id"),
		fact.ImageID: node.Label("eks.amazonaws.com/nodegroup-image"),
	})
}

func normalize(e *platform.Evidence, values *fact.Values) {
	if hyperPod.In(e) || e.Metadata.Environment == lightsail { // the account is Amazon's own
		values[fact.AccountID] = ""
	}
}

func candidates(e *platform.Evidence) []platform.Candidate {
	all := []platform.Candidate{regionVariable(e)}
	// On Fargate, the firmware describes a machine that is not the customer's.
	if nitro.In(e) && !fargate.In(e) {
		all = append(all,
			// The Node's type label is written once, and is wrong after a resize.
			platform.Candidate{
				Source: fact.Firmware,
				Rank:   fact.BeatsNode,
				Values: fact.Values{fact.InstanceType: instanceType.Find(e.Firmware[platform.ProductName])},
			},
			platform.Candidate{Source: fact.Firmware,
				Values: fact.Values{fact.InstanceID: instanceID.Find(e.Firmware[platform.BoardAssetTag])}})
	}
	return all
}

// regionVariable returns the region that the AWS SDKs' variables give.
func regionVariable(e *platform.Evidence) platform.Candidate {
	c := platform.Candidate{Source: fact.Environment}
	// On ECS Anywhere they name the control plane's region, not the host's.
	if region := strings.ToLower(e.Env("AWS_REGION", "AWS_DEFAULT_REGION")); isRegion(region) && !ecsAnywhere(e) {
		c.Values[fact.Region] = region
	}
	return c
}

func unreachableHint(e *platform.Evidence) string {
	hint := "Check that the instance's metadata service is enabled, and that the firewall allows it."
	if e.InPod {
		hint = "Check that the instance's metadata service is enabled, " +
			"and that the pod's NetworkPolicy allows 169.254.169.254:80."
	}
	return hint + " On an IPv6-only network, enable the service's IPv6 endpoint and set " +
		"AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE=IPv6. To do without the service, set --metadata.probe=never."
}

func isRegion(name string) bool {
	return name != "" && regionShape.Find(name) == name
}
