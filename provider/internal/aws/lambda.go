package aws

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Lambda returns AWS Lambda.
func Lambda() platform.Distribution {
	return platform.Distribution{
		Name: "lambda", Cloud: "aws", Container: true, HostHidden: platform.Always,
		Marker: platform.OutsidePod(platform.Variable("AWS_LAMBDA_FUNCTION_NAME")),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			c := regionVariable(e)
			c.Values[fact.InstanceID] = e.Env("AWS_LAMBDA_LOG_STREAM_NAME")
			return []platform.Candidate{c}
		},
	}
}
