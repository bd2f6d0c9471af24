package azure

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// imdsVersion is listed by both Azure and Stack Hub, and has every field below.
const imdsVersion = "2021-02-01"

type compute struct {
	AzEnvironment, Location, Zone, VMSize, VMID, Priority string
	SubscriptionID, ResourceGroupName, ResourceID         string

	Tags     string
	TagsList []struct{ Name, Value string }
}

func ask(ctx context.Context, _ *evidence.Evidence, session *fetch.Session) (evidence.Answer, error) {
	get := func(path string) (fetch.Reply, error) {
		return fetch.Send(ctx, session, fetch.Request{URL: fetch.LinkLocal + path, Header: http.Header{"Metadata": {"true"}}})
	}
	const path = "/metadata/instance/compute?api-version="
	reply, err := get(path + imdsVersion)
	// A host that lacks the version says 400 and lists its own. An older one says 404.
	if status := fact.StatusOf(err); status == http.StatusBadRequest || status == http.StatusNotFound {
		version := newestVersion(reply.Body)
		if version == "" {
			list, _ := get("/metadata/versions") // without a list, the first error stands
			version = newestVersion(list.Body)
		}
		if version != "" && version != imdsVersion {
			reply, err = get(path + url.QueryEscape(version))
		}
	}
	if err != nil {
		return evidence.Answer{}, err
	}

	var c compute
	if json.Unmarshal(reply.Body, &c) != nil || c.Location == "" || c.VMID == "" && c.SubscriptionID == "" ||
		strings.Contains(strings.ToLower(c.ResourceID), "/microsoft.hybridcompute/") { // Arc's agent imitates IMDS anywhere
		return evidence.Answer{}, fetch.WrongShape("the instance")
	}
	return c.answer(), nil
}

func newestVersion(body []byte) string {
	var list struct {
		Newest []string `json:"newest-versions"`
		All    []string `json:"apiVersions"`
	}
	if json.Unmarshal(body, &list) != nil {
		return ""
	}
	return slices.Max(slices.Concat(list.Newest, list.All, []string{""}))
}

func (c compute) answer() evidence.Answer {
	answer := evidence.Answer{
		Values: fact.Values{
			fact.Region: evidence.AzureRegion(c.Location), fact.Zone: spellZone(c.Location, c.Zone), fact.InstanceType: c.VMSize,
			fact.AccountID: c.SubscriptionID, fact.InstanceID: c.VMID, fact.CapacityType: evidence.CapacityType(c.Priority),
		},
		Environment: c.AzEnvironment, ResourceGroup: c.ResourceGroupName, ResourceID: c.ResourceID,
	}
	tags := c.TagsList
	if tags == nil { // before version 2019-06-04
		for pair := range strings.SplitSeq(c.Tags, ";") {
			name, value, _ := strings.Cut(pair, ":")
			tags = append(tags, struct{ Name, Value string }{name, value})
		}
	}
	for _, tag := range tags {
		name, managed := strings.CutPrefix(strings.ToLower(tag.Name), "aks-managed-")
		if !managed {
			continue
		}
		answer.Proves = "aks"
		switch name {
		case "cluster-name":
			answer.Values[fact.Cluster] = tag.Value
		case "poolname":
			answer.Values[fact.NodePool] = tag.Value
		}
	}
	return answer
}
