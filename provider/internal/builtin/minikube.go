package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func minikube() platform.Distribution {
	return platform.Distribution{
		Name: "minikube", Local: true, Marker: platform.Label("minikube.k8s.io/version"),
		Candidates: platform.ClusterInLabel("minikube.k8s.io/name"),
	}
}
