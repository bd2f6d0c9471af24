package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// objectMeta is what every reply is checked by.
type objectMeta struct {
	Metadata struct{ Name string }
}

type nodeObject struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec   struct{ ProviderID string }
	Status struct {
		NodeInfo struct{ OSImage, KubeletVersion string }
	}
}

// Node reads the Node of that name.
func (a *API) Node(ctx context.Context, calls *fetch.Calls, name string) (platform.Node, error) {
	// The kubelet registers a host name in lower case.
	body, err := a.get(ctx, calls, platform.Ref{Resource: "nodes", Name: strings.ToLower(name)})
	switch fact.StatusOf(err) {
	case http.StatusForbidden:
		err = fact.ProblemOf(err).WithRemedy(
			`Bind the exporter's service account or user to a ClusterRole with the rule ` +
				`{apiGroups: [""], resources: [nodes], verbs: [get]}.`)
	case http.StatusNotFound:
		err = fact.ProblemOf(err).
			WithRemedy("Set --node-name or NODE_NAME to the Node's name, as kubectl get nodes shows it.")
	}
	if err != nil {
		return platform.Node{}, err
	}
	var node nodeObject
	_ = json.Unmarshal(body, &node) // a key of the wrong type stays empty
	return platform.Node{
		Name: node.Metadata.Name, Labels: node.Metadata.Labels, Annotations: node.Metadata.Annotations,
		ProviderID:     node.Spec.ProviderID,
		OSImage:        node.Status.NodeInfo.OSImage,
		KubeletVersion: node.Status.NodeInfo.KubeletVersion,
		Used:           &sync.Map{},
	}, nil
}

// Optional returns the JSON of an object that a cluster may lack or withhold. Neither is a failure.
func (a *API) Optional(ctx context.Context, calls *fetch.Calls, ref platform.Ref) ([]byte, error) {
	object, err := a.get(ctx, calls, ref)
	if fact.StatusOf(err) == http.StatusForbidden {
		err = fact.Absent("reading %s is forbidden", ref).WithRemedy(fmt.Sprintf(
			"Grant the exporter's service account or user the rule {apiGroups: [%q], resources: [%s], resourceNames: "+
				"[%s], verbs: [get]}.",
			ref.Group, ref.Resource, ref.Name))
	}
	return object, err
}

func (a *API) get(ctx context.Context, calls *fetch.Calls, ref platform.Ref) ([]byte, error) {
	transport, err := a.Connect()
	if err != nil {
		return nil, err
	}
	client := fetch.Client{Transport: transport, Method: fact.ViaKubernetes, Calls: calls}
	reply, err := fetch.Send(ctx, client, fetch.Request{
		// Version 0 lets the API server answer from its cache instead of etcd.
		URL:    a.URL + ref.Path() + "?resourceVersion=0",
		Header: http.Header{"Accept": {"application/json"}},
	})
	if err != nil {
		return nil, err
	}
	var meta objectMeta
	if json.Unmarshal(reply.Body, &meta) != nil || !strings.EqualFold(meta.Metadata.Name, ref.Name) {
		return nil, fact.Fail(fact.BadReply, "the reply is not the object %s", ref)
	}
	return reply.Body, nil
}
