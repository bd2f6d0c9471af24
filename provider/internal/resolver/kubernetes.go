package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func (d *detection) readNode(ctx context.Context) {
	r := d.resolver
	if r.Kube == nil || d.inContainer {
		return
	}
	name := d.nodeName
	if name == "" {
		d.skip(fact.Node, "nodes", "the node's name is not known", "Set NODE_NAME from the pod's spec.nodeName.")
		return
	}
	ctx, cancel := fetch.HalfDeadline(ctx)
	defer cancel()
	began := time.Now()
	// Guarded because a kubeconfig's credential plugin ignores the context.
	node, err := fetch.Guarded(ctx, &r.kubeGuard, func() (platform.Node, error) { return r.Kube.Node(ctx, &d.calls, name) })
	p := d.addAttempt(fact.Node, "nodes "+name, began, failIfSeenBefore(err, d.state.node.answered || d.state.saved.has(fact.Node)))
	d.state.node.update(node, p != nil)
}

func (d *detection) readObject(ctx context.Context) {
	r, id := d.resolver, d.identify(kept)
	if id.distribution.ReadsKubeContext {
		d.state.context.update(kubeContext(r.CurrentContext()), false)
	}
	object := id.distribution.Object
	if r.Kube == nil || d.inContainer || object == nil || !d.needs(id, object) {
		// Its last values are kept, in case the source that now gives those fields
		// is removed during an outage.
		d.state.saved.replaced[fact.ClusterObject] = d.state.saved.replaced[fact.ClusterObject] || r.Kube == nil || object == nil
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
	values, err := fetch.Guarded(ctx, &r.kubeGuard, func() (fact.Values, error) {
		body, err := r.Kube.Optional(ctx, &d.calls, object.Ref)
		if err != nil {
			return fact.Values{}, err
		}
		return object.Read(body), nil
	})
	if err == nil && values == (fact.Values{}) {
		err = fact.Absent("%s names nothing", object.Ref)
	}
	// If the API server refuses the Node too, a refusal does not mean that the object has gone.
	if p := d.addAttempt(fact.ClusterObject, object.Ref.String(), began, err); p == nil || !p.Failed() && nodeFailure == "" {
		d.state.objectRef, d.state.saved.replaced[fact.ClusterObject] = object.Ref, true
		d.state.object.update(values, false)
	}
}

// needs reports whether the object could give a field that no better source states.
func (d *detection) needs(id identity, object *platform.Object) bool {
	var stated fact.Values
	inUse := d.state.objectRef == object.Ref && d.state.object.kept != fact.Values{}
	for _, c := range d.freshCandidates(id) {
		if (c.Rank == platform.Stated || c.Rank == platform.BeatsNode) && (c.Source > fact.ClusterObject || object.LastResort && !inUse && c.Source == fact.CloudAPI) {
			stated = stated.Or(c.Values)
		}
	}
	return slices.ContainsFunc(object.Gives, func(f fact.Field) bool { return stated[f] == "" })
}
