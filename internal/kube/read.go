package kube

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// Ref names one object.
type Ref struct {
	// Group is empty for the core API group.
	Group     string
	Resource  string
	Namespace string
	Name      string
}

// ConfigMap returns the Ref of a ConfigMap.
func ConfigMap(namespace, name string) Ref {
	return Ref{Resource: "configmaps", Namespace: namespace, Name: name}
}

// Path returns the object's path in version v1 of its API.
func (r Ref) Path() string {
	path := "/api/v1"
	if r.Group != "" {
		path = "/apis/" + r.Group + "/v1"
	}
	if r.Namespace != "" {
		path += "/namespaces/" + r.Namespace
	}
	return path + "/" + r.Resource + "/" + url.PathEscape(r.Name)
}

func (r Ref) String() string {
	return r.Resource + " " + strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
}

// Object is the fields that are read from an object of any kind.
type Object struct {
	Metadata struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Data map[string]string `json:"data"`
	Spec struct {
		ProviderID string `json:"providerID"`
	} `json:"spec"`
	Status struct {
		InfrastructureName string `json:"infrastructureName"`
		NodeInfo           struct {
			OSImage        string `json:"osImage"`
			KubeletVersion string `json:"kubeletVersion"`
		} `json:"nodeInfo"`
	} `json:"status"`
}

// Node reads the Node of that name.
func (a *API) Node(ctx context.Context, calls *fetch.Calls, name string) (evidence.Node, error) {
	// The kubelet registers a host name in lower case.
	node, err := a.get(ctx, calls, Ref{Resource: "nodes", Name: strings.ToLower(name)})
	switch fact.StatusOf(err) {
	case http.StatusForbidden:
		err = fact.ProblemOf(err).WithRemedy(
			`Bind the exporter's service account to a ClusterRole with the rule {apiGroups: [""], resources: [nodes], verbs: [get]}.`)
	case http.StatusNotFound:
		err = fact.ProblemOf(err).WithRemedy("Set --node-name or NODE_NAME to the Node's name; in a pod, take it from spec.nodeName.")
	}
	return evidence.Node{
		Labels:         node.Metadata.Labels,
		Annotations:    node.Metadata.Annotations,
		ProviderID:     node.Spec.ProviderID,
		OSImage:        node.Status.NodeInfo.OSImage,
		KubeletVersion: node.Status.NodeInfo.KubeletVersion,
	}, err
}

// Optional reads an object that a cluster may lack or withhold. Neither is a failure.
func (a *API) Optional(ctx context.Context, calls *fetch.Calls, ref Ref) (Object, error) {
	object, err := a.get(ctx, calls, ref)
	if fact.StatusOf(err) == http.StatusForbidden {
		err = fact.Absent("reading %s is forbidden", ref).WithRemedy(fmt.Sprintf(
			"Grant the exporter's service account the rule {apiGroups: [%q], resources: [%s], resourceNames: [%s], verbs: [get]}.",
			ref.Group, ref.Resource, ref.Name))
	}
	return object, err
}

func (a *API) get(ctx context.Context, calls *fetch.Calls, ref Ref) (Object, error) {
	transport, err := a.Connect()
	if err != nil {
		return Object{}, err
	}
	client := fetch.Client{Transport: transport, Method: fact.ViaKubernetes, Calls: calls}
	object, err := fetch.JSON[Object](ctx, client, fetch.Request{
		// Version 0 lets the API server answer from its cache, and spares etcd.
		URL:    a.URL + ref.Path() + "?resourceVersion=0",
		Header: http.Header{"Accept": {"application/json"}},
	})
	if err == nil && !strings.EqualFold(object.Metadata.Name, ref.Name) {
		return Object{}, fact.Fail(fact.BadReply, "the reply is not the object %s", ref)
	}
	return object, err
}
