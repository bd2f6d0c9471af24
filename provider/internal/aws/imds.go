package aws

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/ec2-instance-metadata.html

var zoneID = fact.NewPattern(`^[a-z0-9]+(?:-[a-z0-9]+)+$`)

// lightsail is the environment of a machine that looks like EC2, but is in an account of Amazon's.
const lightsail = "lightsail"

var disabled = platform.When(fact.Environment, "AWS_EC2_METADATA_DISABLED is true", func(e *platform.Evidence) bool {
	return strings.EqualFold(e.Getenv("AWS_EC2_METADATA_DISABLED"), "true")
})

func ask(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	get := newIMDS(e).getter(ctx, session)
	body, err := get(identityDocument)
	if err != nil {
		return platform.Answer{}, err
	}
	doc, _ := fetch.Decode[struct {
		AccountID                                                   fetch.ID
		Region, AvailabilityZone, InstanceID, InstanceType, ImageID string
	}]([]byte(body))
	account := accountID.Find(string(doc.AccountID))
	if !isRegion(doc.Region) {
		doc.Region = regionShape.Find(doc.AvailabilityZone)
	}
	if !instanceID.Matches(doc.InstanceID) || account == "" && doc.Region == "" {
		return platform.Answer{}, fetch.WrongShape("the identity document")
	}

	r := fetch.NewKeyReader(func(key string) (string, error) { return get("meta-data/" + key) })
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
	answer.Tags = platform.ReadTags(r, list, func(key string) string { return "tags/instance/" + key }, e.AllowedTags)
	if e.Provider != "eks" && e.Provider != ecs && answer.Proves == "" && r.Err() == nil {
		// Proxies in front of the service often withhold this key, so no error counts.
		if info, _ := get("meta-data/iam/info"); strings.Contains(info, `/AmazonLightsailInstanceProfile"`) {
			answer.Environment = lightsail
		}
	}
	return answer, r.Err()
}

const (
	endpointVariable = "AWS_EC2_METADATA_SERVICE_ENDPOINT"
	ipv6Address      = "fd00:ec2::254"
	identityDocument = "dynamic/instance-identity/document"
	tokenHeader      = "X-Aws-Ec2-Metadata-Token"
	raiseHopLimit    = "the hop limit (aws ec2 modify-instance-metadata-options --http-put-response-hop-limit 2), or run "
)

// imdsClient serves detection, credentials and notices. The SDK's own hides the result of its token request when it
// falls back to IMDSv1, and cannot keep a token from one session to the next.
type imdsClient struct {
	evidence *platform.Evidence
	base     string
	token    platform.CachedToken
}

// newIMDS follows the SDK's variables.
func newIMDS(e *platform.Evidence) *imdsClient {
	base := fetch.LinkLocal
	if strings.EqualFold(e.Env("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE"), "IPv6") {
		base = "http://[" + ipv6Address + "]"
	}
	return &imdsClient{evidence: e, base: strings.TrimSuffix(cmp.Or(e.Env(endpointVariable), base), "/") + "/latest/"}
}

// getter returns a function that reads a path below /latest.
func (c *imdsClient) getter(ctx context.Context, session *fetch.Session) func(path string) (string, error) {
	var noToken *fact.Problem
	renew := func() (string, error) {
		token, err := fetch.SessionToken(ctx, fetch.DoerFunc(session.Try), c.base+"api/token",
			http.Header{tokenHeader + "-Ttl-Seconds": {platform.TokenSeconds}})
		if noToken = fact.ProblemOf(err); strings.EqualFold(c.evidence.Env("AWS_EC2_METADATA_V1_DISABLED"), "true") {
			return token, err
		}
		return token, nil // without one, a plain GET is tried
	}
	return func(path string) (string, error) {
		text, err := c.token.Use(renew, func(token string) (string, error) {
			return fetch.Text(ctx, session, c.base+(&url.URL{Path: path}).EscapedPath(), fetch.Header(tokenHeader, token))
		})
		switch {
		case fact.StatusOf(err) != http.StatusUnauthorized || noToken == nil:
			return text, err
		case noToken.Reason == fact.Timeout:
			return "", session.GiveUp(hopLimit(c.evidence.InPod))
		case noToken.Failed():
			return "", noToken
		default:
			return "", fact.Fail(fact.Denied, "tokens are required, and none is handed out")
		}
	}
}

// The hop limit is the IP TTL of the reply to the token request, and of no other. So
// a pod one hop too far sees that request stall, and a plain GET refused at once.
func hopLimit(inPod bool) *fact.Problem {
	p := fact.Fail(fact.HopLimit,
		"the token request stalled and tokens are required, so the hop limit of 1 keeps containers out")
	if inPod {
		return p.WithRemedy("Nothing is needed while the Node and --cluster-name give the labels you use. " +
			"Otherwise raise " + raiseHopLimit + "with hostNetwork.")
	}
	return p.WithRemedy("Raise " + raiseHopLimit + "the container on the host's network.")
}
