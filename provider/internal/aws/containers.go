package aws

import (
	"cmp"
	"context"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.aws.amazon.com/AmazonECS/latest/developerguide/task-metadata-endpoint-v4.html

// An old ARN has no cluster before the task's ID.
var taskARN = fact.NewPattern(
	`^arn:[^:]+:ecs:(?P<region>[^:]*):(?P<account_id>\d*):task/(?:[^/]+/)?(?P<instance_id>[^/]+)$`)

const (
	ecs = "ecs"
	// The launch types that are not an instance of the user's on AWS.
	launchFargate  = "FARGATE"
	launchExternal = "EXTERNAL"
)

// ECS returns Amazon ECS, on Fargate, EC2, Managed Instances and Anywhere.
func ECS() platform.Distribution {
	return platform.Distribution{
		Name: ecs, Cloud: "aws", Container: true, AskTask: askTask, Candidates: ecsCandidates,
		Marker: platform.OutsidePod(
			platform.Variable("ECS_CONTAINER_METADATA_URI_V4", "ECS_CONTAINER_METADATA_URI")),
		HostHidden: platform.When(fact.Task, "the task runs on Fargate", func(e *platform.Evidence) bool {
			return launchType(e) == launchFargate
		}),
		// Anywhere is the one launch type that does not set AWS_EXECUTION_ENV.
		OnCloud: platform.When(fact.Task, "the task runs on AWS", func(e *platform.Evidence) bool {
			return !ecsAnywhere(e) && launchType(e) != ""
		}),
	}
}

var managedInstance = platform.When(fact.Task, "a task on ECS Managed Instances cannot reach it",
	func(e *platform.Evidence) bool {
		return e.Provider == ecs && launchType(e) == "MANAGED_INSTANCES"
	})

// launchType is "" if neither the endpoint nor the variable gives it.
func launchType(e *platform.Evidence) string {
	if variable, ok := strings.CutPrefix(e.Env("AWS_EXECUTION_ENV"), "AWS_ECS_"); ok {
		return cmp.Or(e.Task.LaunchType, variable)
	}
	return e.Task.LaunchType
}

func ecsAnywhere(e *platform.Evidence) bool {
	return launchType(e) == launchExternal
}

func askTask(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	base := e.Env("ECS_CONTAINER_METADATA_URI_V4", "ECS_CONTAINER_METADATA_URI")
	if base == "" {
		return platform.Answer{}, fact.Absent("ECS_CONTAINER_METADATA_URI_V4 is not set")
	}
	type taskDocument struct{ Cluster, TaskARN, AvailabilityZone, AvailabilityZoneID, LaunchType string }
	task, err := fetch.JSON[taskDocument](ctx, session,
		fetch.Request{URL: strings.TrimSuffix(base, "/") + "/task"})
	if p := fact.ProblemOf(err); p != nil {
		// The agent also says 404, for a container that it does not know yet.
		failure := p.WithRemedy("Check that the ECS agent is running, " +
			"and that the task can reach the address in ECS_CONTAINER_METADATA_URI_V4.")
		failure.Reason = cmp.Or(failure.Reason, fact.BadReply)
		return platform.Answer{}, failure
	}
	if !taskARN.Matches(task.TaskARN) && task.Cluster == "" {
		return platform.Answer{}, fetch.WrongShape("the task")
	}
	return platform.Answer{
		Values: taskARN.Extract(task.TaskARN).Or(fact.Values{
			fact.Cluster: task.Cluster[strings.LastIndexByte(task.Cluster, '/')+1:], // a name or an ARN
			fact.Zone:    task.AvailabilityZone,
			fact.ZoneID:  task.AvailabilityZoneID,
		}),
		// An old agent does not say.
		Traits: fact.Traits{LaunchType: cmp.Or(strings.ToUpper(task.LaunchType), launchType(e), "EC2")},
	}, nil
}

func ecsCandidates(e *platform.Evidence) []platform.Candidate {
	task := platform.Candidate{Source: fact.Task, Values: e.Task.Values}
	switch {
	case launchType(e) == launchFargate:
		return []platform.Candidate{task, regionVariable(e)}
	case ecsAnywhere(e) && e.Cloud != "": // the host's cloud says where it is
		task.Values = fact.Values{fact.Cluster: task.Values[fact.Cluster]}
	case ecsAnywhere(e):
		task.Values[fact.Zone], task.Values[fact.ZoneID] = "", ""
	default: // the instance is the user's, and has an ID of its own
		task.Values[fact.InstanceID] = ""
	}
	return []platform.Candidate{task}
}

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
