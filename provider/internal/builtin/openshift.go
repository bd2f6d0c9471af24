package builtin

import (
	"encoding/json"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://github.com/openshift/api/blob/master/config/v1/types_infrastructure.go

func openShift() platform.Distribution {
	return platform.Distribution{
		Name: "openshift", Marker: platform.Label("node.openshift.io/os_id"),
		PoolLabels: []string{"hypershift.openshift.io/nodePool"},
		Object: &platform.Object{
			Ref:   platform.Ref{Group: "config.openshift.io", Resource: "infrastructures", Name: "cluster"},
			Gives: []fact.Field{fact.Cluster}, Read: readInfrastructure,
			Needed: platform.When(fact.NoSource, "only it tells a Hub from Azure", func(e *platform.Evidence) bool {
				return e.Cloud == "azure" && e.Metadata.Environment == ""
			}),
		},
	}
}

func readInfrastructure(body []byte) platform.Answer {
	var object struct {
		Status struct {
			InfrastructureName string
			PlatformStatus     struct{ Azure struct{ CloudName string } }
		}
	}
	_ = json.Unmarshal(body, &object) // a key of the wrong type stays empty
	return platform.Answer{
		Values: fact.Values{fact.Cluster: object.Status.InfrastructureName},
		Traits: fact.Traits{Environment: fact.ValidOrEmpty(object.Status.PlatformStatus.Azure.CloudName)},
	}
}
