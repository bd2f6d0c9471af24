package azure

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
)

// spellZone turns a zone's digit into Kubernetes's westeurope-2.
func spellZone(location, digit string) string {
	if location == "" || digit == "" {
		return ""
	}
	return evidence.AzureRegion(location) + "-" + digit
}

// clusterFromGroup reads a node resource group's default name,
// MC_<group>_<cluster>_<region>. Both middle parts may hold underscores, and
// then there is no telling where one ends.
func clusterFromGroup(group, region string) string {
	parts := strings.Split(group, "_")
	if len(parts) != 4 || !strings.EqualFold(parts[0], "MC") || parts[1] == "" || region == "" || !strings.EqualFold(parts[3], region) {
		return ""
	}
	return parts[2]
}

// recase gives a group's name the letter case that a providerID loses. The
// label has it, but is cut at 63 characters.
func recase(group, label string) string {
	if len(label) <= len(group) && (len(label) == len(group) || len(label) == 63) && strings.EqualFold(group[:len(label)], label) {
		return label + group[len(label):]
	}
	return group
}

// vm is the place of a virtual machine in Resource Manager.
type vm struct {
	subscription, group string
	// scaleSet is empty for a single machine.
	scaleSet, name string
}

var vmID = regexp.MustCompile(`(?i)^(?:azure://)?/subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/Microsoft\.Compute` +
	`(?:/virtualMachineScaleSets/([^/]+))?/virtualMachines/([^/]+)$`)

// parseVM reads a resource ID or a providerID. The result is zero for any other text.
func parseVM(id string) vm {
	match := vmID.FindStringSubmatch(id)
	if match == nil || slices.Contains(match, "..") || slices.Contains(match, ".") {
		return vm{}
	}
	return vm{subscription: match[1], group: match[2], scaleSet: match[3], name: match[4]}
}

func (v vm) groupPath() string {
	return "/subscriptions/" + url.PathEscape(v.subscription) + "/resourceGroups/" + url.PathEscape(v.group)
}

func (v vm) path() string {
	path := v.groupPath() + "/providers/Microsoft.Compute"
	if v.scaleSet != "" {
		path += "/virtualMachineScaleSets/" + url.PathEscape(v.scaleSet)
	}
	return path + "/virtualMachines/" + url.PathEscape(v.name)
}
