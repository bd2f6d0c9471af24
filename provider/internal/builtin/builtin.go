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
func Clouds() []platform.Cloud {
	return []platform.Cloud{
		aws.Cloud(), gcp(), azure.Local(), azure.Cloud(),
		oracle(), alibaba(), tencent(), ibm(), digitalOcean(), hetzner(), linode(), scaleway(), vultr(), upCloud(),
		civo(), exoscale(), yandex(), ionos(), nebius(), baidu(), volcengine(), uCloud(), outscale(), flyCloud(),
		huawei(), ovh(), samsung(), openStack(), vSphere(), nutanix(), proxmox(), harvester(),
	}
}

// Distributions returns every distribution. The first whose marker is found wins.
func Distributions() []platform.Distribution {
	return []platform.Distribution{
		// Containers outside Kubernetes.
		azure.ContainerApps(), aws.ECS(), aws.Lambda(), cloudFunctions(), cloudRun(), appEngine(), azure.Functions(), azure.AppService(), fly(),
		// On a developer's machine.
		dockerDesktop(), rancherDesktop(), kind(), k3d(), minikube(),
		// These can carry the markers of a managed service.
		azure.AKSEdge(), azure.AKSOnLocal(), gdc(), aws.EKSAnywhere(), openShift(), gardener(), kops(),
		// Managed services.
		aws.EKS(), gke(), azure.AKS(), oke(), ack(), tke(), iks(), doks(), lke(), kapsule(), vke(),
		cce(), mks(), civoK8s(), sks(), yandexK8s(), ionosK8s(), nebiusK8s(), baiduCCE(), volcengineVKE(), uk8s(), samsungSKE(),
		// A managed service can be built on one of these.
		azure.AKSEngine(), tanzu(), kubermatic(), magnum(), deckhouse(), charmed(), canonicalK8s(), mke(), kurl(),
		rke2(), rke(), k3s(), k0s(), microK8s(), talos(),
	}
}
