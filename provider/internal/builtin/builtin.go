// Package builtin lists the built-in clouds and distributions. Each has a file
// named after it, and a managed service is in its cloud's file. AWS and Azure
// have packages of their own.
package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/aws"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/azure"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Clouds returns every cloud. Where two match a machine the earlier wins, so a
// cloud that is built on OpenStack comes before OpenStack.
func Clouds(azureOptions azure.Options) ([]platform.Cloud, error) {
	azureCloud, err := azure.Cloud(azureOptions)
	return []platform.Cloud{
		aws.Cloud(), gcp(), azure.Local(), azureCloud,
		oracle(), alibaba(), tencent(), ibm(), digitalOcean(), hetzner(), linode(), scaleway(), vultr(), upCloud(),
		openStack(), vSphere(),
	}, err
}

// Distributions returns every distribution. The first whose marker is found wins.
func Distributions() []platform.Distribution {
	return []platform.Distribution{
		// On a developer's machine.
		dockerDesktop(), kind(), k3d(), minikube(),
		// These can carry the markers of a managed service.
		azure.AKSEdge(), azure.AKSOnLocal(), openShift(), gardener(), kops(),
		// Managed services.
		aws.EKS(), gke(), azure.AKS(), oke(), ack(), tke(), iks(), doks(), lke(), kapsule(), vke(),
		// A managed service can be built on one of these.
		azure.AKSEngine(), rke2(), k3s(), microK8s(), talos(),
	}
}
