package aws

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.aws.amazon.com/AWSEC2/latest/APIReference/API_DescribeInstances.html

func describeInstance(ctx context.Context, q platform.Query) (platform.Answer, error) {
	id, region := q.Detected[fact.InstanceID], q.Detected[fact.Region]
	if !isRegion(region) {
		region = q.Have[fact.Region]
	}
	switch {
	case fargate.In(q.Evidence):
		return platform.Answer{}, fact.Absent("a Fargate node has no instance to describe")
	case hyperPod.In(q.Evidence):
		return platform.Answer{}, fact.Absent("a SageMaker HyperPod instance is not in your account")
	case q.Evidence.Metadata.Environment == lightsail:
		return platform.Answer{}, fact.Absent("a Lightsail instance is not in your account")
	case !instanceID.Matches(id) || !isRegion(region):
		return platform.Answer{}, fact.Absent("the instance's ID or region is not known")
	}
	watcher := fetch.Watch(ctx)
	cfg, err := signIn(ctx, q, region, watcher)
	if err != nil {
		return platform.Answer{}, err
	}

	// The client must never be stored in an interface: the linker would then
	// keep all of its methods, and triple the size of the binary.
	out, err := ec2.NewFromConfig(cfg).DescribeInstances(ctx, &ec2.DescribeInstancesInput{
		// While a zone is disrupted, only a call that names the instance works.
		InstanceIds: []string{id},
		// A filtered call draws on the larger of EC2's two rate limits.
		Filters:                 []types.Filter{{Name: aws.String("instance-id"), Values: []string{id}}},
		IncludeManagedResources: aws.Bool(true), // Auto Mode's instances are hidden otherwise
	})
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok && apiErr.ErrorCode() == "InvalidInstanceID.NotFound" {
		return platform.Answer{}, notListedYet()
	} else if err != nil {
		return platform.Answer{}, explainEC2(q.Evidence, err, watcher.Problem("EC2 DescribeInstances"))
	}
	if out.Reservations == nil {
		return platform.Answer{}, fact.Fail(fact.BadReply, "the reply to EC2 DescribeInstances is not EC2's")
	}
	for _, reservation := range out.Reservations {
		for _, instance := range reservation.Instances {
			if aws.ToString(instance.InstanceId) == id {
				return answerFor(aws.ToString(reservation.OwnerId), instance, q.Evidence.AllowedTags), nil
			}
		}
	}
	return platform.Answer{}, notListedYet()
}

// notListedYet is no failure: the API is eventually consistent.
func notListedYet() error {
	return &fact.Problem{
		Cause: "EC2 DescribeInstances does not list this instance yet", Status: http.StatusOK,
		Remedy: "A new instance can take a few minutes to appear, and EC2 is asked again. If it never does, " +
			"the role is in another account.",
	}
}

func answerFor(owner string, instance types.Instance, allowed fact.Tags) platform.Answer {
	answer := platform.Answer{Values: fact.Values{
		fact.AccountID:    accountID.Find(owner),
		fact.InstanceType: string(instance.InstanceType),
		fact.ImageID:      aws.ToString(instance.ImageId),
		fact.CapacityType: platform.CapacityType(cmp.Or(string(instance.InstanceLifecycle), fact.OnDemand)),
	}}
	if instance.Placement != nil {
		answer.Values[fact.Zone] = aws.ToString(instance.Placement.AvailabilityZone)
		answer.Values[fact.ZoneID] = aws.ToString(instance.Placement.AvailabilityZoneId)
	}
	tags := make([]tag, len(instance.Tags))
	for i, t := range instance.Tags {
		tags[i] = tag{aws.ToString(t.Key), func() string { return aws.ToString(t.Value) }}
	}
	answer.Values[fact.Cluster], answer.Proves = clusterFromTags(tags)
	answer.Tags = allowed.From(func(yield func(key, value string) bool) {
		for _, t := range tags {
			if !yield(t.key, t.value()) {
				return
			}
		}
	})
	return answer
}

// explainEC2 corrects p by EC2's error code, which says more than the status.
func explainEC2(e *platform.Evidence, err error, p *fact.Problem) *fact.Problem {
	var code string
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		code = apiErr.ErrorCode()
	}
	switch {
	case isThrottle(err):
		p.Reason = fact.Throttled
	case code == "AuthFailure", code == "RequestExpired", code == "OptInRequired", code == "Blocked":
		p.Reason = fact.Denied
		p.Remedy = "Check that the credentials are valid in this partition, and that the clock is right."
	case code == "UnauthorizedOperation", p.Reason == fact.Denied:
		p.Reason, p.Remedy = fact.Denied, grantRemedy(e)
	case !p.Failed(): // EC2 itself never says 404
		p.Reason = fact.BadReply
	}
	return p
}

func isThrottle(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}
