package builtin

import (
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://cloud.google.com/run/docs/container-contract

// This file has Cloud Run, its functions and App Engine. Knative and the
// emulators set their variables anywhere, so a variable only permits asking the
// metadata server, and the reply is the proof.

const googleServerless = "serverless"

var (
	functionVariable = platform.Variable("FUNCTION_TARGET")
	cloudRunVariable = platform.Variable("K_CONFIGURATION", "K_SERVICE", "CLOUD_RUN_JOB",
		"CLOUD_RUN_WORKER_POOL", "CLOUD_RUN_INSTANCE")
	appEngineVariable = platform.Variable("GAE_SERVICE", "GAE_ENV")

	googleServerlessVariables = platform.OutsidePod(platform.Any(functionVariable, cloudRunVariable, appEngineVariable))
	serverlessReply           = platform.When(fact.Metadata, "the metadata server is that of a serverless platform",
		func(e *platform.Evidence) bool { return e.Metadata.Environment == googleServerless })
)

func readServerless(e *platform.Evidence, r *fetch.KeyReader, region string) platform.Answer {
	values := fact.Values{fact.Region: region, fact.AccountID: r.Want("project/project-id", gcpProject)}
	if e.Env("GAE_INSTANCE") == "" { // App Engine names its instances itself
		values[fact.InstanceID] = r.Want("instance/id", word)
	}
	return platform.Answer{Traits: fact.Traits{Environment: googleServerless}, Values: values}
}

// appEngineFlexible runs on a real Compute Engine machine of the user's.
func appEngineFlexible(e *platform.Evidence) bool {
	return e.Env("GAE_SERVICE") != "" && e.Env("GAE_ENV") != "standard"
}

func cloudFunctions() platform.Distribution {
	return platform.Distribution{
		Name:      "cloud-functions",
		Cloud:     "gcp",
		Container: true,
		Marker:    platform.OutsidePod(platform.Both(serverlessReply, functionVariable)),
	}
}

func cloudRun() platform.Distribution {
	return platform.Distribution{
		Name:      "cloud-run",
		Cloud:     "gcp",
		Container: true,
		Marker:    platform.OutsidePod(platform.Both(serverlessReply, cloudRunVariable)),
	}
}

func appEngine() platform.Distribution {
	flexibleReply := platform.When(fact.Metadata, "Compute Engine's metadata server answered",
		func(e *platform.Evidence) bool {
			return e.Cloud == "gcp" && !e.Metadata.IsZero() && appEngineFlexible(e)
		})
	return platform.Distribution{
		Name: "app-engine", Cloud: "gcp", Container: true,
		Marker: platform.OutsidePod(platform.Both(platform.Any(serverlessReply, flexibleReply), appEngineVariable)),
		Candidates: func(e *platform.Evidence) []platform.Candidate {
			return []platform.Candidate{
				{Source: fact.Environment, Values: fact.Values{fact.InstanceID: e.Env("GAE_INSTANCE")}},
			}
		},
	}
}
