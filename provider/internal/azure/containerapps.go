package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

var containerAppsDomain = fact.NewPattern(`\.(?P<region>[^.]+)\.azurecontainerapps\.`)

// ContainerApps returns Azure Container Apps. It has the variables of a
// Kubernetes pod, and no API server to call.
func ContainerApps() platform.Distribution {
	return platform.Distribution{
		Name: "container-apps", Cloud: "azure", Container: true, HostHidden: platform.Always,
		Marker: platform.Variable("CONTAINER_APP_NAME", "CONTAINER_APP_JOB_NAME"),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			values := containerAppsDomain.Extract(e.Env("CONTAINER_APP_ENV_DNS_SUFFIX"))
			values[fact.InstanceID] = e.Env("CONTAINER_APP_REPLICA_NAME", "CONTAINER_APP_JOB_EXECUTION_NAME")
			return []platform.Candidate{{Source: fact.Environment, Values: values}}
		},
	}
}
