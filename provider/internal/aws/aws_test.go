package aws_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestAWSTokenFallback(t *testing.T) {
	i := fake.Tagged()
	i.TokenOptional = true
	for name, token := range map[string]http.Handler{
		"stalled": fake.Hang(), "403": fake.Reply(403, ""), "404": fake.Reply(404, ""), "405": fake.Reply(405, ""),
	} {
		t.Run(name, func(t *testing.T) {
			m := i.EKS()
			m.Metadata = fake.Except("/latest/api/token", token, i)
			n := harness.New(t, m)
			r := n.Detect(n.Trust())
			harness.WantField(t, r, fact.AccountID, i.Account, fact.Metadata)
			harness.WantField(t, r, fact.Cluster, "Payments", fact.CloudAPI)
			puts := slices.DeleteFunc(n.Requests(fake.MetadataService), func(r fake.Request) bool { return r.Method != http.MethodPut })
			if name == "stalled" && len(puts) != 1 {
				t.Errorf("a token was asked for %d times", len(puts))
			}
		})
	}
}

func TestAWSHopLimitTakesOneTimeout(t *testing.T) {
	i := fake.Tagged()
	i.OneHop = true
	n := harness.New(t, i.EKS())
	r := n.Detect(n.Trust())
	harness.WantFailure(t, r, fact.Metadata, fact.HopLimit, "--http-put-response-hop-limit 2")
	harness.WantField(t, r, fact.Region, "eu-west-1", fact.Node)
	n.WantRequests(fake.MetadataService, 2) // the token, and one plain GET
	if !r.Success || !strings.Contains(n.Log.String(), "--cluster-name") {
		t.Errorf("success is %v, and the log is:\n%s", r.Success, &n.Log)
	}
}

func TestAWSZonesAndPartitions(t *testing.T) {
	for _, c := range []struct{ zone, region, api string }{
		{"us-west-2-lax-1a", "us-west-2", "ec2.us-west-2.amazonaws.com"},
		{"us-east-1-wl1-bos-wlz-1", "us-east-1", "ec2.us-east-1.amazonaws.com"},
		{"us-gov-west-1a", "us-gov-west-1", "ec2.us-gov-west-1.amazonaws.com"},
		{"cn-northwest-1b", "cn-northwest-1", "ec2.cn-northwest-1.amazonaws.com.cn"},
		{"eusc-de-east-1a", "eusc-de-east-1", "ec2.eusc-de-east-1.amazonaws.eu"},
		{"us-iso-east-1c", "us-iso-east-1", "ec2.us-iso-east-1.c2s.ic.gov"},
	} {
		t.Run(c.zone, func(t *testing.T) {
			i := fake.Tagged()
			i.Region, i.Zone = c.region, c.zone
			m := i.EKS()
			m.Node.Labels, m.Hosts = nil, map[string]http.Handler{c.api: i.API()}
			n := harness.New(t, m)
			harness.WantField(t, n.Detect(n.Trust()), fact.Cluster, "Payments", fact.CloudAPI)
			harness.WantField(t, harness.New(t, m).Detect("--metadata.probe=never"), fact.Region, c.region, fact.Node)
		})
	}
}

func TestAWSClusterTags(t *testing.T) {
	for name, c := range map[string]struct {
		tags              fake.Labels
		provider, cluster string
	}{
		"none":            {nil, "aws", ""},
		"EKS's own":       {fake.Labels{"aws:eks:cluster-name": "a", "kubernetes.io/cluster/b": "owned"}, "eks", "a"},
		"Karpenter's":     {fake.Labels{"eks:eks-cluster-name": "a"}, "aws", "a"},
		"one of two owns": {fake.Labels{"kubernetes.io/cluster/a": "shared", "kubernetes.io/cluster/b": "owned"}, "aws", "b"},
		"two share":       {fake.Labels{"kubernetes.io/cluster/a": "shared", "kubernetes.io/cluster/b": "shared"}, "aws", ""},
	} {
		t.Run(name, func(t *testing.T) {
			i := fake.Tagged()
			i.Tags = c.tags
			n := harness.New(t, i.Machine())
			r := n.Detect(n.Trust())
			harness.WantPlace(t, r, c.provider, "aws")
			if got := r.Fields[fact.Cluster].Value; got != c.cluster || !r.Success {
				t.Errorf("the cluster is %q and success is %v", got, r.Success)
			}
		})
	}
}

func TestAWSPodCredentials(t *testing.T) {
	for keyID, setUp := range map[string]func(t *testing.T, n *harness.Node){
		"IRSA": func(t *testing.T, n *harness.Node) {
			t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::012345678901:role/exporter")
			t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", n.Write("irsa", fake.Secret))
			n.Break("sts.eu-west-1.amazonaws.com", fake.STS())
		},
		"PODIDENTITY": func(t *testing.T, n *harness.Node) {
			agent := n.Listen(nil, fake.Require("Authorization", fake.Secret, 401, fake.Reply(200, fake.AWSCredentials("PODIDENTITY"))))
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://"+agent+"/v1/credentials")
			t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", n.Write("identity", fake.Secret))
		},
	} {
		t.Run(keyID, func(t *testing.T) {
			i := fake.Tagged()
			i.OneHop = true
			n := harness.New(t, i.EKS())
			setUp(t, n)
			r := n.Detect(n.Trust(), "--metadata.timeout=200ms")
			harness.WantField(t, r, fact.Cluster, "Payments", fact.CloudAPI)
			harness.WantField(t, r, fact.AccountID, i.Account, fact.CloudAPI)
			if calls := n.Requests(fake.EC2Host); len(calls) != 1 || !strings.Contains(calls[0].Header.Get("Authorization"), "Credential="+keyID+"/") {
				t.Errorf("EC2 got %v", calls)
			}
		})
	}
}

func TestAWSAPIIsNotAskedWithoutNeed(t *testing.T) {
	labelled := fake.Tagged().EKS()
	labelled.Node.Labels["alpha.eksctl.io/cluster-name"] = "Payments"
	for name, c := range map[string]struct {
		machine fake.Machine
		args    []string
	}{
		"eksctl's label": {labelled, nil},
		"an override":    {fake.Tagged().EKS(), []string{"--cluster-name=x"}},
		"switched off":   {fake.Tagged().EKS(), []string{"--no-cloud-api"}},
		"no role":        {fake.Instance().EKS(), nil},
	} {
		t.Run(name, func(t *testing.T) {
			n := harness.New(t, c.machine)
			if r := n.Detect(append(c.args, n.Trust())...); harness.Attempt(r, fact.CloudAPI).Outcome == fact.Failed {
				t.Errorf("not asking is no failure: %+v", r.Attempts)
			}
			n.WantRequests(fake.EC2Host, 0)
		})
	}
}

func TestAWSRefusals(t *testing.T) {
	for code, c := range map[string]struct {
		status int
		reason fact.Reason
		remedy string
	}{
		"UnauthorizedOperation": {403, fact.Denied, "ec2:DescribeInstances"},
		"RequestExpired":        {400, fact.Denied, "clock"},
		"RequestLimitExceeded":  {503, fact.Throttled, "backs off"},
	} {
		t.Run(code, func(t *testing.T) {
			n := harness.New(t, fake.Tagged().EKS())
			n.Break(fake.EC2Host, fake.EC2Error(c.status, code))
			harness.WantFailure(t, n.Detect(n.Trust()), fact.CloudAPI, c.reason, c.remedy)
			n.WantRequests(fake.EC2Host, 1)
		})
	}
}

func TestCABundleIsTrustedForAWSAlone(t *testing.T) {
	for _, inProfile := range []bool{false, true} {
		n := harness.New(t, fake.Tagged().EKS())
		if inProfile {
			t.Setenv("AWS_CONFIG_FILE", n.Write("aws-config", "[default]\nca_bundle = "+n.Path("ca.pem")+"\n"))
		} else {
			n.Env["AWS_CA_BUNDLE"] = n.Path("ca.pem")
		}
		r := n.Detect("--connectivity.url=https://portal.example")
		if harness.WantField(t, r, fact.Cluster, "Payments", fact.CloudAPI); r.Connectivity[0].Reason != fact.TLS {
			t.Errorf("the check is %+v", r.Connectivity[0])
		}
	}
}

func TestECSDoesNotAskEC2(t *testing.T) {
	n := harness.New(t, fake.Platforms()["ecs-ec2"])
	n.Break(fake.MetadataService, fake.Except("/v4/", fake.Reply(http.StatusNotFound, ""), n.Metadata))
	r := n.Detect(n.Trust())
	harness.WantFailure(t, r, fact.Metadata, fact.BadReply, "ECS agent")
	harness.WantField(t, r, fact.Cluster, "", fact.NoSource)
	n.WantRequests(fake.EC2Host, 0)
}
