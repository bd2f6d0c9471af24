package evidence

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// This file has what both a cloud and its managed service need.

// AWSRegion returns the region that the AWS SDKs' variables give.
func (e *Evidence) AWSRegion() fact.Claim {
	region := cmp.Or(strings.TrimSpace(e.Getenv("AWS_REGION")), strings.TrimSpace(e.Getenv("AWS_DEFAULT_REGION")))
	return fact.Claim{Source: fact.Environment, Values: fact.Values{fact.Region: region}}
}

var (
	// AKSIssuer matches the issuer of an AKS cluster's tokens.
	AKSIssuer = regexp.MustCompile(`^https://(?P<region>[a-z0-9]+)\.oic\.prod-aks\.azure\.[a-z]+/`)

	aksClusterID = regexp.MustCompile(
		`(?i)^/subscriptions/(?P<account_id>[^/]+)/resourceGroups/[^/]+/providers/Microsoft\.ContainerService/managedClusters/(?P<cluster>[^/]+)/?$`)
)

// AzureRegion turns CanadaCentral or "Canada Central" into Kubernetes's canadacentral.
func AzureRegion(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

// AKSCluster reads the resource ID of an AKS cluster.
func AKSCluster(id string) fact.Values {
	return Extract(aksClusterID, strings.TrimSpace(id))
}
