package azure

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://learn.microsoft.com/azure/app-service/reference-app-settings

var (
	// WEBSITE_OWNER_NAME is the subscription, a plus, and a part whose form varies.
	websiteOwner        = fact.NewPattern(`^(?P<account_id>[0-9a-fA-F-]{36})(?:\+|$)`)
	containerAppsDomain = fact.NewPattern(`\.(?P<region>[^.]+)\.azurecontainerapps\.`)
)

// AppService returns Azure App Service.
func AppService() platform.Distribution {
	return platform.Distribution{
		Name: "app-service", Cloud: "azure", Container: true, HostHidden: platform.Always,
		Marker: platform.OutsidePod(platform.Variable("WEBSITE_SITE_NAME")),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			return []platform.Candidate{{Source: fact.Environment,
				Values: websiteOwner.Extract(e.Env("WEBSITE_OWNER_NAME")).Or(fact.Values{
					fact.Region:     e.Env("REGION_NAME"),
					fact.InstanceID: e.Env("WEBSITE_INSTANCE_ID", "WEBSITE_POD_NAME", "CONTAINER_NAME"),
				})}}
		},
	}
}

// Functions returns Azure Functions, which runs on App Service. Its own
// variables are not enough, since its host also runs on a laptop.
func Functions() platform.Distribution {
	d := AppService()
	d.Name = "azure-functions"
	d.Marker = platform.Both(d.Marker, platform.Variable("FUNCTIONS_WORKER_RUNTIME", "FUNCTIONS_EXTENSION_VERSION"))
	return d
}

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
