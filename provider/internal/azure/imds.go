package azure

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// See https://learn.microsoft.com/azure/virtual-machines/instance-metadata-service

const (
	// imdsVersion is listed by both Azure and Stack Hub.
	imdsVersion = "2021-02-01"
	// galleryVersion adds the images of community and shared galleries. A Hub does not have it.
	galleryVersion = "2023-07-01"
)

type compute struct {
	Name, AzEnvironment, Location, VMSize, VMID   string
	Zone, PlatformFaultDomain                     fetch.ID
	Priority                                      *string
	SubscriptionID, ResourceGroupName, ResourceID string

	marketplaceImage
	StorageProfile storageProfile

	Tags     string
	TagsList []struct{ Name, Value string }
}

// details is what else the metadata service said.
type details struct {
	// name is that of the VM, which is not its host name in a scale set.
	name                      string
	resourceGroup, resourceID string
	// emptyPriority is set if the reply has the key priority, with no value.
	emptyPriority bool
	// aks has the values of tags that count only on AKS, since a user can set them.
	aks fact.Values
}

func (details) IsDetails() {}

func detailsOf(e *platform.Evidence) details {
	d, _ := e.Metadata.Details.(details)
	return d
}

func ask(ctx context.Context, e *platform.Evidence, session *fetch.Session) (platform.Answer, error) {
	get := func(path string) (fetch.Reply, error) {
		return fetch.Send(ctx, session,
			fetch.Request{URL: fetch.LinkLocal + path, Header: http.Header{"Metadata": {"true"}}})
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
		return platform.Answer{}, err
	}

	c, _ := fetch.Decode[compute](reply.Body)
	// Any two of these show that the reply is Azure's.
	given := slices.DeleteFunc([]string{c.Location, c.VMID, c.SubscriptionID}, func(key string) bool { return key == "" })
	if len(given) < 2 || strings.Contains(strings.ToLower(c.ResourceID), "/microsoft.hybridcompute/") {
		// Arc's agent imitates IMDS anywhere
		return platform.Answer{}, fetch.WrongShape("the instance")
	}
	answer := c.answer()
	answer.Tags = e.AllowedTags.From(c.tags)
	if answer.Values[fact.ImageID] != "" || !c.StorageProfile.isBlank() ||
		isHub(&platform.Evidence{Metadata: answer, CloudFiles: e.CloudFiles, Provider: e.Provider}).Found() {
		return answer, nil
	}
	reply, err = get(path + galleryVersion)
	if status := fact.StatusOf(err); status/100 == 4 && status != http.StatusTooManyRequests {
		return answer, nil // this host does not have the version
	}
	c, _ = fetch.Decode[compute](reply.Body)
	answer.Values[fact.ImageID] = c.StorageProfile.image(c.marketplaceImage)
	return answer, err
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

func (c compute) answer() platform.Answer {
	aks, hasAKSTag := readAKSTags(c.tags)
	answer := platform.Answer{
		Values: fact.Values{
			fact.Region:       spellRegion(c.Location),
			fact.Zone:         spellZone(c.Location, string(c.Zone)),
			fact.InstanceType: c.VMSize,
			fact.AccountID:    c.SubscriptionID,
			fact.InstanceID:   c.VMID,
			fact.ImageID:      c.StorageProfile.image(c.marketplaceImage),
			fact.FaultDomain:  faultDomain.Find(string(c.PlatformFaultDomain)),
		},
		Traits: fact.Traits{Environment: c.AzEnvironment},
		Details: details{
			name: c.Name, resourceGroup: c.ResourceGroupName, resourceID: c.ResourceID,
			emptyPriority: c.Priority != nil && *c.Priority == "", aks: aks,
		},
	}
	if c.Priority != nil {
		answer.Values[fact.CapacityType] = platform.CapacityType(*c.Priority)
	}
	if hasAKSTag {
		answer.Proves = "aks"
	}
	return answer
}

// tags yields the name and the value of each tag.
func (c compute) tags(yield func(name, value string) bool) {
	for _, tag := range c.TagsList {
		if !yield(tag.Name, tag.Value) {
			return
		}
	}
	if c.TagsList != nil {
		return
	}
	for pair := range strings.SplitSeq(c.Tags, ";") { // before version 2019-06-04
		if name, value, _ := strings.Cut(pair, ":"); !yield(name, value) {
			return
		}
	}
}
