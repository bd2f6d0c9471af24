package resolver_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/harness"
)

func TestTagsOnEachCloud(t *testing.T) {
	labels := fake.Labels{"TEAM": "pay;a:b", "Cost-Centre": "two\nlines", "Password": fake.Secret}
	const asJSON = `{"TEAM":"pay;a:b","Cost-Centre":"two\nlines","Password":"` + fake.Secret + `"}`
	listed := func(dir string, next http.Handler) http.Handler {
		files := fake.Files(labels).Under(dir)
		files[dir] = "Cost-Centre\nPassword\nTEAM"
		return fake.Except(dir, files, next)
	}
	inMetadata, inAPI := fake.Tagged(), fake.Tagged()
	inMetadata.Tags, inMetadata.TagsInMetadata, inAPI.Tags = labels, true, labels
	c := fake.Clouds()
	c["aws"], c["aws, from the API"] = inMetadata.Machine(), inAPI.Machine()
	for name, service := range map[string]http.Handler{
		"aws": inMetadata, "aws, from the API": inAPI,
		"azure":     fake.Reply(200, `{"location":"a","vmId":"b","vmSize":"c","tagsList":[{"name":"TEAM","value":"pay;a:b"},{"name":"Password","value":"`+fake.Secret+`"}]}`),
		"oracle":    fake.Reply(200, `{"id":"ocid1.instance.oc1.phx.a","region":"phx","freeformTags":`+asJSON+`}`),
		"openstack": fake.Files{"/openstack/latest/meta_data.json": `{"uuid":"a","meta":` + asJSON + `}`},
		"alibaba":   listed("/latest/meta-data/tags/instance/", c["alibaba"].Metadata),
		"outscale":  listed("/latest/meta-data/tags/", c["outscale"].Metadata),
	} {
		t.Run(name, func(t *testing.T) {
			m := c[name]
			m.Metadata = service
			n := stateful(t, m) // the harness looks for the password
			n.Args = append(n.Args, "--tags.allow=team, cost-centre", "--tags.allow=none")
			want := `cloud_provider_instance_tags{node="` + m.Name + `",tag_cost_centre="",tag_none="",tag_team="pay;a:b"} 1`
			if r := n.Detect(); !r.Success || !strings.Contains(n.Print("prometheus"), want) {
				t.Errorf("want %s in:\n%s", want, n.Print("prometheus"))
			}
			outage(n)
			if n.Restart(); !strings.Contains(n.Print("prometheus"), want) {
				t.Error("a restart in an outage lost the tags")
			}
			for _, r := range n.Requests("") {
				if strings.Contains(r.URI, "Password") {
					t.Error("a tag that is not allowed was requested")
				}
			}
		})
	}
}

func TestRefusedTagsFailNoDetection(t *testing.T) {
	n := harness.New(t, fake.Tagged().EKS())
	n.Break(fake.EC2Host, fake.EC2Error(http.StatusForbidden, "UnauthorizedOperation"))
	if r := n.Detect(n.Trust(), "--tags.allow=team", "--cluster-name=a"); !r.Success || !strings.Contains(n.Log.String(), "ec2:DescribeInstances") {
		t.Errorf("success is %v, and the log:\n%s", r.Success, &n.Log)
	}
}
