package resolver

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// stateVersion1 has one list of values, where later versions have an entry for each source.
type stateVersion1 struct {
	Machine         machine
	Provider, Cloud struct {
		Name   string
		Source fact.Source
	}
	AnsweredBy string `json:"answered_by"`
	Values     []struct {
		fact.Claim
		Source fact.Source
	}
	Tags struct {
		Source fact.Source
		Values map[string]string
	}
}

func migrateVersion1(text []byte) (state, error) {
	var old stateVersion1
	if err := json.Unmarshal(text, &old); err != nil {
		return state{}, err
	}
	var entries [fact.NumSources]fact.Entry
	for _, v := range old.Values {
		entry := &entries[v.Source]
		entry.Claims, entry.Seen = append(entry.Claims, v.Claim), v.Seen
	}
	for _, key := range slices.Sorted(maps.Keys(old.Tags.Values)) {
		entry := &entries[old.Tags.Source]
		entry.Tags = append(entry.Tags, fact.Tag{Key: key, Value: old.Tags.Values[key]})
	}
	for _, source := range []fact.Source{fact.Metadata, fact.CloudAPI} {
		if !entries[source].IsEmpty() {
			entries[source].Cloud = old.AnsweredBy
		}
	}
	entries[old.Provider.Source].Provider = old.Provider.Name
	entries[old.Cloud.Source].Cloud = old.Cloud.Name
	entries[fact.CloudAPI].ValidSeconds = int(longestValidity.Seconds())

	// Version 1 has these two kinds only as their effect on the cloud.
	if old.Provider.Name == "eks" && old.Cloud.Name == "" && old.Cloud.Source == fact.Node {
		entries[fact.Node].NodeKind = "hybrid"
	}
	if old.Cloud.Name == "azure-stack-hub" && old.Cloud.Source == fact.Metadata {
		entries[fact.Metadata].Environment = "AzureStack"
	}
	if old.Provider.Name == "ecs" {
		entries[fact.Task], entries[fact.Metadata] = splitTaskFromHost(entries[fact.Metadata], old.Cloud.Name)
	}

	s := state{Version: 1, Machine: old.Machine, Sources: fact.Memory{}}
	for source := range fact.NumSources {
		if !entries[source].IsEmpty() {
			s.Sources[source] = entries[source]
		}
	}
	return s, nil
}

// splitTaskFromHost is for ECS, where version 1 has the values of the task's endpoint and of the host's as one source.
func splitTaskFromHost(both fact.Entry, cloud string) (task, host fact.Entry) {
	task = fact.Entry{Provider: "ecs", Cloud: cloud, Seen: both.Seen}
	if cloud != "aws" { // on AWS, a variable gives the launch type
		task.Cloud, task.LaunchType = "", "EXTERNAL"
	}
	if _, hostAnswered := both.Claim(fact.InstanceType, fact.Stated); !hostAnswered && (cloud == "aws" || cloud == "") {
		task.Claims = both.Claims
		return task, fact.Entry{}
	}
	host = both
	host.Claims = nil
	for _, claim := range both.Claims {
		if claim.Field != fact.Cluster {
			host.Claims = append(host.Claims, claim)
		}
		ofTask := cloud == "aws" && slices.Contains([]fact.Field{fact.Region, fact.Zone, fact.AccountID}, claim.Field)
		if claim.Field == fact.Cluster || ofTask {
			task.Claims = append(task.Claims, claim)
		}
	}
	return task, host
}
