package aws

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const (
	endpointVariable     = "AWS_EC2_METADATA_SERVICE_ENDPOINT"
	endpointModeVariable = "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE"
	v1DisabledVariable   = "AWS_EC2_METADATA_V1_DISABLED"
)

var disabled = platform.When(fact.Environment, "AWS_EC2_METADATA_DISABLED is true", func(e *platform.Evidence) bool {
	return strings.EqualFold(e.Getenv("AWS_EC2_METADATA_DISABLED"), "true")
})

func ask(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	watcher := fetch.Watch(ctx)
	client := newIMDS(e.Getenv, watcher.Over(&tokenGate{session: session, inPod: e.InPod}))

	// The SDK's own type for this document refuses an empty pendingTime, and accepts {}.
	out, err := client.GetDynamicData(ctx, &imds.GetDynamicDataInput{Path: "instance-identity/document"})
	if err != nil {
		return platform.Answer{}, watcher.Problem("the identity document")
	}
	defer out.Content.Close()
	body, _ := io.ReadAll(out.Content) // it is in memory
	doc, _ := fetch.Decode[struct {
		AccountID                                                   fetch.ID
		Region, AvailabilityZone, InstanceID, InstanceType, ImageID string
	}](body)
	account := accountID.Find(string(doc.AccountID))
	if !isRegion(doc.Region) {
		doc.Region = regionShape.Find(doc.AvailabilityZone)
	}
	if !instanceID.Matches(doc.InstanceID) || account == "" && doc.Region == "" {
		return platform.Answer{}, fetch.WrongShape("the identity document")
	}

	r := fetch.NewKeyReader(func(key string) (string, error) {
		out, err := client.GetMetadata(ctx, &imds.GetMetadataInput{Path: key})
		if err != nil {
			return "", watcher.Problem("the metadata")
		}
		defer out.Content.Close()
		value, err := io.ReadAll(out.Content)
		return strings.TrimSpace(string(value)), err
	})
	zoneID := fact.NewPattern(`^[a-z0-9]+(?:-[a-z0-9]+)+$`)
	answer := platform.Answer{Values: fact.Values{
		fact.Region:       doc.Region,
		fact.Zone:         doc.AvailabilityZone,
		fact.InstanceType: doc.InstanceType,
		fact.AccountID:    account,
		fact.InstanceID:   doc.InstanceID,
		fact.ImageID:      doc.ImageID,
		fact.CapacityType: platform.CapacityType(r.Want("instance-life-cycle", nil)),
		fact.ZoneID:       r.Want("placement/availability-zone-id", zoneID),
	}}
	// The service lists the keys of the tags, and each value is a request of its own.
	list := r.Want("tags/instance", nil)
	var tags []tag
	for key := range strings.FieldsSeq(list) {
		if len(tags) == maxTags {
			break
		}
		tags = append(tags, tag{key, func() string { return r.Want("tags/instance/"+key, nil) }})
	}
	answer.Values[fact.Cluster], answer.Proves = clusterFromTags(tags)
	// The SDK escapes a path.
	answer.Tags = platform.ReadTags(r, list, func(key string) string { return "tags/instance/" + key }, e.AllowedTags)
	return answer, r.Err()
}

// newIMDS reads the SDK's variables itself. Only config.LoadDefaultConfig would
// do that otherwise, and it fails on a broken ~/.aws that metadata does not need.
func newIMDS(getenv func(string) string, client fetch.Doer) *imds.Client {
	options := imds.Options{
		HTTPClient:            client,
		Retryer:               aws.NopRetryer{},
		Endpoint:              getenv(endpointVariable),
		ClientEnableState:     imds.ClientEnabled,
		DisableDefaultTimeout: true,
	}
	if strings.EqualFold(strings.TrimSpace(getenv(endpointModeVariable)), "IPv6") {
		options.EndpointMode = imds.EndpointModeStateIPv6
	}
	if strings.EqualFold(getenv(v1DisabledVariable), "true") {
		options.EnableFallback = aws.FalseTernary
	}
	return imds.New(options)
}

// tokenGate watches the SDK's token request, whose result the SDK hides when it
// falls back to IMDSv1.
//
// The hop limit is the IP TTL of the reply to that request, and of no other. So
// a pod one hop too far sees the request stall, and a plain GET refused at once.
type tokenGate struct {
	session *fetch.Session
	inPod   bool
	noToken *fact.Problem
}

func (g *tokenGate) Do(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodPut {
		return g.requestToken(req)
	}
	resp, err := g.session.Do(req)
	if err != nil || resp.StatusCode != http.StatusUnauthorized || g.noToken == nil {
		return resp, err
	}
	resp.Body.Close()
	switch {
	case g.noToken.Reason == fact.Timeout:
		const raise = "the hop limit " +
			"(aws ec2 modify-instance-metadata-options --http-put-response-hop-limit 2), or run "
		p := fact.Fail(fact.HopLimit,
			"the token request stalled and tokens are required, so the hop limit of 1 keeps containers out").
			WithRemedy("Raise " + raise + "the container on the host's network.")
		if g.inPod {
			p.Remedy = "Nothing is needed while the Node and --cluster-name give the labels you use. Otherwise raise " +
				raise + "with hostNetwork."
		}
		g.session.GiveUp(p)
		return nil, p
	case g.noToken.Failed():
		return nil, g.noToken
	default:
		return nil, fact.Fail(fact.Denied, "tokens are required, and none is handed out")
	}
}

func (g *tokenGate) requestToken(req *http.Request) (*http.Response, error) {
	if g.noToken != nil {
		return nil, g.noToken
	}
	resp, err := g.session.Try(req)
	if g.noToken = fact.ProblemOf(err); err == nil {
		g.noToken = fact.ProblemOf(fetch.CheckStatus("the token request", resp.StatusCode))
	}
	return resp, err
}
