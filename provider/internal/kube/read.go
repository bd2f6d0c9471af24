package kube

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// Node reads the Node of that name.
func (a *API) Node(ctx context.Context, calls *fetch.Calls, name string, keep platform.Annotations) (platform.Node, error) {
	_, object, err := a.get(ctx, calls, platform.Ref{Resource: "nodes", Name: name})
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
	node := object.node(keep)
	node.Used = &sync.Map{}
	return node, nil
}

// Optional returns the JSON of an object that a cluster may lack or withhold. Neither is a failure.
func (a *API) Optional(ctx context.Context, calls *fetch.Calls, ref platform.Ref) ([]byte, error) {
	object, _, err := a.get(ctx, calls, ref)
	if fact.StatusOf(err) == http.StatusForbidden {
		err = fact.Absent("reading %s is forbidden", ref).WithRemedy(fmt.Sprintf(
			"Grant the exporter's service account or user the rule {apiGroups: [%q], resources: [%s], resourceNames: "+
				"[%s], verbs: [get]}.",
			ref.Group, ref.Resource, ref.Name))
	}
	return object, err
}

// get returns an object's JSON, and what of a Node it has.
func (a *API) get(ctx context.Context, calls *fetch.Calls, ref platform.Ref) (_ []byte, object nodeObject, _ error) {
	transport, err := a.Connect()
	if err != nil {
		return nil, object, err
	}
	client := fetch.Client{Transport: transport, Method: fact.ViaKubernetes, Calls: calls}
	// Version 0 lets the API server answer from its cache instead of etcd.
	reply, err := fetch.Send(ctx, client, fetch.Request{URL: a.URL + ref.Path() + "?resourceVersion=0", Header: header()})
	if err != nil {
		return nil, object, err
	}
	if object, _ = fetch.Decode[nodeObject](reply.Body); !strings.EqualFold(object.Metadata.Name, ref.Name) {
		return nil, object, fact.Fail(fact.BadReply, "the reply is not the object %s", ref)
	}
	return reply.Body, object, nil
}

func header() http.Header {
	return http.Header{"Accept": {"application/json"}, "User-Agent": {fetch.UserAgent()}}
}
