package cloud

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// DigitalOcean returns DigitalOcean.
func DigitalOcean() Cloud {
	return Cloud{
		Name:       "digitalocean",
		Firmware:   evidence.DMI("sys_vendor", "DigitalOcean"),
		ProviderID: regexp.MustCompile(`^digitalocean://(?P<instance_id>\d*)`),
		Ask:        askDigitalOcean,
	}
}

// Other tags, such as k8s:worker, share the prefix.
var doksTag = regexp.MustCompile(`^k8s:(?P<cluster>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

func askDigitalOcean(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	doc, err := fetch.JSON[struct {
		ID     uint64 `json:"droplet_id"`
		Region string
		Tags   []string
	}](ctx, session, fetch.Request{URL: fetch.LinkLocal + "/metadata/v1.json"})
	if err != nil || doc.ID == 0 {
		return foreign(err)
	}
	values := fact.Values{fact.Region: doc.Region, fact.InstanceID: strconv.FormatUint(doc.ID, 10)}
	if tags := slices.DeleteFunc(doc.Tags, func(tag string) bool { return !doksTag.MatchString(tag) }); len(tags) == 1 {
		values = values.Or(evidence.Extract(doksTag, tags[0]))
	}
	return evidence.Answer{Values: values}, nil
}
