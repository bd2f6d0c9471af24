// Package azure describes Azure, Azure Stack Hub and their managed services, and reads their metadata
// service and Resource Manager. No endpoint, audience or API version of public
// Azure is assumed.
package azure

import (
	"cmp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const hub = "azure-stack-hub"

var (
	// The same on Azure and on Stack Hub. The vendor, Microsoft, is on any Hyper-V guest.
	firmware    = platform.DMI(platform.ChassisAssetTag, "7783-7084-3265-9085-8269-3286-77")
	faultDomain = fact.NewPattern(`^\d+$`)
)

// Cloud returns Azure. Its files come through ReadFiles.
func Cloud() platform.Cloud {
	return platform.Cloud{
		Name:       "azure",
		Firmware:   firmware,
		ProviderID: fact.NewPattern(`(?i)^azure://(?:/subscriptions/(?P<account_id>[^/]+)/)?`),
		NodeMarker: platform.LabelIs("juju.io/cloud", "azure"),
		ConfigMarker: platform.When(fact.File, "--azure.config-file is given", func(e *platform.Evidence) bool {
			return setupOf(e).configFile != ""
		}),
		RuledOut:        ruledOut,
		Variant:         hub,
		IsVariant:       isHub,
		Ask:             ask,
		Notices:         notices(),
		NoService:       virtualNode.Marker,
		NodeKinds:       []platform.NodeKind{virtualNode, unmanagedNode},
		UnreachableHint: unreachableHint,
		Normalize:       normalize,
		NodeValues:      nodeValues,
		Candidates:      candidatesOf,
		Has:             []fact.Field{fact.ImageID, fact.FaultDomain},
		API:             &platform.API{Name: "Azure Resource Manager", Wanted: wanted, Lookup: lookup},
	}
}

func ruledOut(e *platform.Evidence) platform.Match {
	if firmware.In(e) {
		return platform.ProviderID("moc://")(e)
	}
	if virtualNode.Marker(e).Found() {
		return platform.Match{}
	}
	return unmanagedNode.Marker(e)
}

func isHub(e *platform.Evidence) platform.Match {
	s := setupOf(e)
	switch environment := e.Metadata.Environment; {
	case strings.EqualFold(environment, "AzureStack"), strings.EqualFold(environment, stackCloud):
		return platform.Match{Why: "its metadata service says AzureStack", Source: fact.Metadata}
	// AKS writes this name in custom clouds too.
	case environment != "" || e.Provider == "aks" || s.config.DisableAzureStackCloud.is("true"):
		return platform.Match{}
	case s.config.Cloud.is(stackCloud):
		return platform.Match{Why: "azure.json says " + stackCloud, Source: fact.File}
	case strings.EqualFold(e.Object.Environment, stackCloud):
		return platform.Match{Why: "the Infrastructure object says " + stackCloud, Source: fact.ClusterObject}
	default:
		return platform.Match{}
	}
}

func unreachableHint(e *platform.Evidence) string {
	const pod = "run with hostNetwork, or let the pod's NetworkPolicy allow 169.254.169.254:80."
	switch {
	case e.Provider == "aks" && e.InPod:
		return "With AKS's IMDS restriction this is expected, and the Node answers instead. Otherwise " + pod
	case e.InPod:
		return "On an older Stack Hub stamp this is expected, and the Node answers instead. Otherwise " + pod
	default:
		return "Let the firewall allow 169.254.169.254:80 from the primary network interface. " +
			"An older Stack Hub stamp has no metadata service: there, " +
			"set --azure.config-file and --metadata.probe=never."
	}
}

func normalize(_ *platform.Evidence, values *fact.Values) {
	values[fact.Region], values[fact.Zone] = spellRegion(values[fact.Region]), spellRegion(values[fact.Zone])
	// A machine in no zone has its fault domain in the zone's label.
	if faultDomain.Matches(values[fact.Zone]) {
		values[fact.Zone] = ""
	}
}

func nodeValues(node platform.Node, values fact.Values) fact.Values {
	return values.Or(fact.Values{
		fact.ImageID:     node.Label("kubernetes.azure.com/node-image-version"),
		fact.FaultDomain: faultDomain.Find(values[fact.Zone]),
	})
}

func candidatesOf(e *platform.Evidence) []platform.Candidate {
	s := setupOf(e)
	token := aksIssuer.Extract(e.Token.Issuer)
	file := fact.Values{
		fact.Region:    spellRegion(string(s.config.Location)),
		fact.AccountID: string(s.config.SubscriptionID),
	}
	candidates := []platform.Candidate{{Source: fact.Token, Values: token}, {Source: fact.File, Values: file}}
	if detailsOf(e).emptyPriority { // a regular machine, unless the Node says spot
		candidates = append(candidates, platform.Candidate{Source: fact.Metadata, Rank: fact.LastResort,
			Values: fact.Values{fact.CapacityType: fact.OnDemand}})
	}
	if e.Provider == "aks" {
		region := cmp.Or(e.Metadata.Values[fact.Region], e.Node.Values()[fact.Region],
			token[fact.Region], file[fact.Region])
		tags := detailsOf(e).aks
		// Karpenter's pool beats the tag, also while the Node cannot be read.
		last, known := e.LastNode.Claim(fact.NodePool, fact.Stated)
		if e.Node.KarpenterPool() != "" || known && last.Value != tags[fact.NodePool] {
			tags[fact.NodePool] = ""
		}
		candidates = append(candidates, platform.Candidate{Source: fact.Metadata, Values: tags})
		candidates = append(candidates, namesInGroups(e, region, string(s.config.ResourceGroup))...)
	}
	return candidates
}
