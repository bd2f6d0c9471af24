// Package azure recognises Azure and Azure Stack Hub, and reads their metadata
// service and Resource Manager. No endpoint, audience or API version of public
// Azure is assumed.
package azure

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/cloud"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const hub = "azure-stack-hub"

var (
	// The same on Azure and on Stack Hub. The vendor, Microsoft, is on any Hyper-V guest.
	firmware    = evidence.DMI("chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77")
	faultDomain = regexp.MustCompile(`^\d+$`)
)

// Cloud returns Azure. Its error names a file that cannot be used.
func Cloud(options Options) (cloud.Cloud, error) {
	s, err := load(options)
	if err != nil {
		return cloud.Cloud{}, err
	}
	return cloud.Cloud{
		Name:       "azure",
		Firmware:   firmware,
		ProviderID: regexp.MustCompile(`(?i)^azure://(?:/subscriptions/(?P<account_id>[^/]+)/)?`),
		File: func(*evidence.Evidence) string {
			if options.ConfigFile != "" {
				return "--azure.config-file is given"
			}
			return ""
		},
		RuledOut:  ruledOut,
		Variant:   hub,
		IsVariant: s.isHub,
		Ask:       ask,
		Unblock: "With AKS's IMDS restriction, or on an older Stack Hub stamp, this is expected and the Node answers instead. " +
			"Otherwise run with hostNetwork, or let the pod's NetworkPolicy allow 169.254.169.254:80.",
		Node:   nodeValues,
		Claims: s.claims,
		API:    &cloud.API{Name: "Azure Resource Manager", Wanted: wanted, Lookup: s.lookup},
	}, nil
}

func ruledOut(e *evidence.Evidence) string {
	if firmware(e) != "" {
		return evidence.ProviderID("moc://")(e)
	}
	return evidence.LabelIs("kubernetes.azure.com/managed", "false")(e)
}

func (s *setup) isHub(e *evidence.Evidence, provider string) string {
	switch {
	case strings.EqualFold(e.Metadata.Environment, "AzureStack"), strings.EqualFold(e.Metadata.Environment, stackCloud):
		return "its metadata service says AzureStack"
	case e.Metadata.Environment != "":
		return ""
	// AKS writes this name in custom clouds too.
	case strings.EqualFold(s.config.cloud, stackCloud) && provider != "aks" && !isTrue(s.config.disableStack):
		return "azure.json says " + stackCloud
	default:
		return ""
	}
}

func nodeValues(node evidence.Node, values fact.Values) fact.Values {
	values[fact.Region] = evidence.AzureRegion(values[fact.Region])
	// A machine in no zone has its fault domain in the zone's label.
	if faultDomain.MatchString(values[fact.Zone]) {
		values[fact.Zone] = ""
	}
	values[fact.Zone] = strings.ToLower(values[fact.Zone])
	if values[fact.InstanceType] == "Virtual" { // a virtual node has no size
		values[fact.InstanceType] = ""
	}
	return values.Or(fact.Values{
		fact.CapacityType: evidence.CapacityType(node.Label("kubernetes.azure.com/scalesetpriority", "kubernetes.azure.com/priority")),
	})
}

func (s *setup) claims(e *evidence.Evidence, provider string) []fact.Claim {
	token := evidence.Extract(evidence.AKSIssuer, e.Token.Issuer)
	file := fact.Values{fact.Region: evidence.AzureRegion(s.config.location), fact.AccountID: s.config.subscription}
	claims := []fact.Claim{{Source: fact.Token, Values: token}, {Source: fact.File, Values: file}}
	if provider != "aks" {
		return claims
	}
	region := cmp.Or(e.Metadata.Values[fact.Region], e.Node.Values()[fact.Region], token[fact.Region], file[fact.Region])
	parsed := func(source fact.Source, group string) fact.Claim {
		return fact.Claim{Source: source, Parsed: true, Values: fact.Values{fact.Cluster: clusterFromGroup(group, region)}}
	}
	label := e.Node.Label("kubernetes.azure.com/cluster")
	return append(claims,
		parsed(fact.Metadata, recase(e.Metadata.ResourceGroup, label)),
		parsed(fact.Node, recase(parseVM(e.Node.ProviderID).group, label)),
		parsed(fact.File, s.config.group))
}
