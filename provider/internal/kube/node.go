package kube

import (
	"maps"
	"reflect"
	"slices"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// nodeObject is the part of a Node's JSON that is decoded.
type nodeObject struct {
	Metadata struct {
		Name, ResourceVersion string
		Labels, Annotations   map[string]string
	}
	Spec   struct{ ProviderID string }
	Status struct {
		NodeInfo  struct{ OSImage, KubeletVersion string }
		Addresses []struct{ Type, Address string }
	}
	// Code is that of an error, which a watch sends in a Node's place.
	Code int
}

func (o nodeObject) node(keep platform.Annotations) platform.Node {
	return platform.Node{
		Name: o.Metadata.Name, Labels: o.Metadata.Labels, Annotations: keep.From(o.Metadata.Annotations),
		ProviderID: o.Spec.ProviderID, OSImage: o.Status.NodeInfo.OSImage, KubeletVersion: o.Status.NodeInfo.KubeletVersion,
	}
}

// Node is one of a cluster's Nodes, in a form that is small: a label that many share is held once.
// It is never changed once made.
type Node struct {
	metav1.TypeMeta
	Name, InternalIP string

	resourceVersion string
	// withoutLabels has the few annotations that are kept.
	withoutLabels platform.Node
	labels        []unique.Handle[label]
}

type label struct{ key, value string }

func (o nodeObject) compact(keep platform.Annotations) *Node {
	n := &Node{Name: o.Metadata.Name, resourceVersion: o.Metadata.ResourceVersion, withoutLabels: o.node(keep)}
	n.withoutLabels.Labels = nil
	for _, key := range slices.Sorted(maps.Keys(o.Metadata.Labels)) {
		n.labels = append(n.labels, unique.Make(label{key, o.Metadata.Labels[key]}))
	}
	for _, address := range slices.Backward(o.Status.Addresses) {
		if address.Type == "InternalIP" {
			n.InternalIP = address.Address
		}
	}
	return n
}

// Evidence returns the Node as a GET of it would.
func (n *Node) Evidence() platform.Node {
	node := n.withoutLabels
	node.Labels = make(map[string]string, len(n.labels))
	for _, l := range n.labels {
		node.Labels[l.Value().key] = l.Value().value
	}
	return node
}

func (n *Node) sameAs(other *Node) bool {
	return other != nil && n.InternalIP == other.InternalIP && slices.Equal(n.labels, other.labels) &&
		reflect.DeepEqual(n.withoutLabels, other.withoutLabels)
}

// GetObjectMeta is for the Reflector.
func (n *Node) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Name: n.Name, ResourceVersion: n.resourceVersion}
}

// DeepCopyObject is for the Reflector too.
func (n *Node) DeepCopyObject() runtime.Object { return n }
