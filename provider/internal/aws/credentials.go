package aws

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	files "github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func grantRemedy(e *platform.Evidence) string {
	if e.InPod {
		return "Give the pod a role that allows ec2:DescribeInstances, through Pod Identity or IRSA, " +
			"or give it to the node's role."
	}
	return "Give the instance a role that allows ec2:DescribeInstances."
}

// lateDoer is a client that is chosen after the SDK has been configured with it.
type lateDoer struct{ fetch.Doer }

// outbound returns the client for AWS's APIs, which trusts the CA bundle that is set for them.
func outbound(q platform.Query, cfg aws.Config) fetch.Doer {
	path := q.Evidence.Env("AWS_CA_BUNDLE")
	for _, source := range cfg.ConfigSources {
		if profile, ok := source.(config.SharedConfig); ok {
			path = cmp.Or(path, profile.CustomCABundle)
		}
	}
	if bundle, err := files.ReadText(path); err == nil {
		return q.OutboundTrusting("\n" + string(bundle))
	}
	return q.Outbound
}

// instanceRole lets the SDK read the role's credentials through our client. get is nil if the service may not be asked.
type instanceRole struct {
	get     func(path string) (string, error)
	problem atomic.Pointer[fact.Problem]
}

// GetMetadata implements ec2rolecreds.GetMetadataAPIClient.
func (r *instanceRole) GetMetadata(
	_ context.Context, in *imds.GetMetadataInput, _ ...func(*imds.Options),
) (*imds.GetMetadataOutput, error) {
	if r.get == nil {
		return nil, errors.ErrUnsupported
	}
	text, err := r.get("meta-data" + in.Path)
	r.problem.Store(fact.ProblemOf(err))
	return &imds.GetMetadataOutput{Content: io.NopCloser(strings.NewReader(text))}, err
}

// signIn returns the SDK's configuration with its credentials already fetched,
// so that having none is not mistaken for a failure of the API.
func signIn(ctx context.Context, q platform.Query, region string, remote *fetch.Watcher) (aws.Config, error) {
	role := &instanceRole{}
	if q.Metadata != nil {
		role.get = newIMDS(q.Evidence).getter(ctx, q.Metadata)
	}
	fromRole, client := false, &lateDoer{q.Outbound}
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(region),
		config.WithLogger(logging.Nop{}),
		config.WithRetryer(func() aws.Retryer { return aws.NopRetryer{} }),
		config.WithDefaultsMode(aws.DefaultsModeStandard), // "auto" would build a metadata client of its own
		config.WithAPIOptions([]func(*middleware.Stack) error{sendThrough(remote.Over(client))}),
		config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client, fromRole = role, true }),
		config.WithEndpointCredentialOptions(func(o *endpointcreds.Options) {
			o.HTTPClient, o.APIOptions = remote.Over(q.Local), nil
		}))
	if err != nil {
		return cfg, fact.Fail(fact.Denied, "the AWS SDK cannot use its configuration").
			WithRemedy("Check the AWS_* variables and the files under ~/.aws.").WithDetail(err)
	}

	client.Doer = outbound(q, cfg)
	_, err = cfg.Credentials.Retrieve(ctx)
	switch {
	case err == nil:
		return cfg, nil
	case remote.Sent():
		p := remote.Problem("getting credentials for EC2 DescribeInstances")
		if p.Status/100 == 4 && p.Status != http.StatusTooManyRequests {
			p.Reason, p.Remedy = fact.Denied, "Check the role's trust policy, and the AWS_* variables."
			if q.Evidence.InPod {
				p.Remedy = "Check the role's trust policy, and the pod's Pod Identity association or IRSA annotation."
			}
			if isThrottle(err) {
				p.Reason, p.Remedy = fact.Throttled, ""
			}
		}
		return cfg, p
	case fromRole:
		p := *cmp.Or(role.problem.Load(), fact.ProblemOf(err))
		if p.Cause = "getting the instance role's credentials: " + p.Cause; !q.NoIdentity(&p) {
			return cfg, &p
		}
		return cfg, fact.Absent("there are no AWS credentials").WithRemedy(grantRemedy(q.Evidence))
	default:
		return cfg, fact.Fail(fact.Denied, "the AWS credentials that are configured cannot be read").
			WithRemedy("Check that the token file or the credential process named by the AWS_* variables is there.")
	}
}

// sendThrough makes every client of the SDK send with ours. Setting HTTPClient
// would be plainer, but the SDK then refuses to start if AWS_CA_BUNDLE is set.
func sendThrough(client fetch.Doer) func(*middleware.Stack) error {
	handler := smithyhttp.NewClientHandlerWithOptions(client)
	send := middleware.DeserializeMiddlewareFunc("Send",
		func(ctx context.Context, in middleware.DeserializeInput, _ middleware.DeserializeHandler) (
			middleware.DeserializeOutput, middleware.Metadata, error,
		) {
			resp, meta, err := handler.Handle(ctx, in.Request)
			return middleware.DeserializeOutput{RawResponse: resp}, meta, err
		})
	return func(stack *middleware.Stack) error { return stack.Deserialize.Add(send, middleware.After) }
}
