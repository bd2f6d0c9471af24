package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/distro"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/evidence"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/kube"
)

func (d *detection) readNode(ctx context.Context) {
	if d.Kube == nil {
		return
	}
	name := d.kept.NodeName
	if name == "" {
		d.skip(fact.Node, "nodes", "the node's name is not known", "Set NODE_NAME from the pod's spec.nodeName.")
		return
	}
	ctx, cancel := fetch.HalfDeadline(ctx)
	defer cancel()
	began := time.Now()
	// Guarded because a kubeconfig's credential plugin ignores the context.
	node, err := fetch.Guarded(ctx, &d.kubeGuard, func() (evidence.Node, error) { return d.Kube.Node(ctx, &d.calls, name) })
	if d.record(fact.Node, "nodes "+name, began, vanished(err, d.kept.hasNode)) == nil {
		d.learn(func(k *knowledge) { k.Node, k.hasNode = node, true })
	}
}

func (d *detection) readObject(ctx context.Context) {
	id := d.identify(d.kept)
	if id.distro.Name == distro.Kind {
		name := d.CurrentContext()
		d.learn(func(k *knowledge) { k.Context = name })
	}
	object := id.distro.Object
	if d.Kube == nil || object == nil || !d.needs(id, object) {
		// What it said stays on hand in case the source that now gives those
		// fields is taken away during an outage.
		return
	}
	var nodeFailure fact.Reason
	if node := d.attemptAt(fact.Node); node != nil {
		nodeFailure = node.Problem.Reason
	}
	if nodeFailure == fact.Timeout {
		d.skip(fact.ClusterObject, object.Ref.String(), "the Kubernetes API has just timed out", "")
		return
	}
	ctx, cancel := fetch.HalfDeadline(ctx)
	defer cancel()
	began := time.Now()
	read, err := fetch.Guarded(ctx, &d.kubeGuard, func() (kube.Object, error) { return d.Kube.Optional(ctx, &d.calls, object.Ref) })
	var values fact.Values
	if err == nil {
		if values = object.Read(read); values == (fact.Values{}) {
			err = fact.Absent("%s names nothing", object.Ref)
		}
	}
	// An API server that refuses the Node too is not saying that the object has gone.
	if p := d.record(fact.ClusterObject, object.Ref.String(), began, err); p == nil || !p.Failed() && nodeFailure == "" {
		d.learn(func(k *knowledge) { k.Object, k.object = values, object.Ref })
	}
}

// needs reports whether the object could give a field that no better source states.
func (d *detection) needs(id identity, object *distro.Object) bool {
	var stated fact.Values
	inUse := d.kept.object == object.Ref && d.kept.Object != fact.Values{}
	for _, claim := range d.validClaims(id, d.fresh) {
		if !claim.Parsed && (rank(claim.Source) < rank(fact.ClusterObject) || object.LastResort && !inUse && claim.Source == fact.CloudAPI) {
			stated = stated.Or(claim.Values)
		}
	}
	return slices.ContainsFunc(object.Gives, func(f fact.Field) bool { return stated[f] == "" })
}
