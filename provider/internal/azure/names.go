package azure

import (
	"net/url"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

var vmID = fact.NewPattern(
	`(?i)^(?:azure://)?/subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/Microsoft\.Compute` +
		`(?:/virtualMachineScaleSets/([^/]+))?/virtualMachines/([^/]+)$`)

// spellRegion turns CanadaCentral or "Canada Central" into Kubernetes's canadacentral.
func spellRegion(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

// spellZone turns a zone's digit into Kubernetes's westeurope-2.
func spellZone(location, digit string) string {
	if location == "" || digit == "" {
		return ""
	}
	return spellRegion(location) + "-" + digit
}

// vm is the place of a virtual machine in Resource Manager.
type vm struct {
	subscription, group string
	// scaleSet is empty for a single machine.
	scaleSet, name string
}

// parseVM reads a resource ID or a providerID. The result is zero for any other text.
func parseVM(id string) vm {
	match := vmID.Regexp().FindStringSubmatch(id)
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
