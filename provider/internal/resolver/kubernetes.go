package resolver

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func (d *detection) readNode(ctx context.Context) {
	d.pending[fact.Node] = false
	if d.kube == nil || d.inContainer {
		return
	}
	name := d.evidence.NodeName
	if name == "" {
		d.skip(fact.Node, "nodes", "the node's name is not known", "Set NODE_NAME from the pod's spec.nodeName.")
		return
	}
	ctx, cancel := fetch.HalfDeadline(ctx)
	defer cancel()
	began := time.Now()
	// Guarded because a kubeconfig's credential plugin ignores the context.
	node, err := fetch.Guarded(ctx, &d.kubeGuard, func() (platform.Node, error) {
		return d.kube.Node(ctx, &d.calls, name)
	})
	d.pending[fact.Node] = d.addAttempt(fact.Node, "nodes "+name, began, d.failIfSeenBefore(fact.Node, err)).Failed()
	d.evidence.Node = node
	d.evidence.NodeSeen = node.Name != "" || d.pending[fact.Node] && d.kept[fact.Node].Kind == plainNode
	d.evidence.NodeKind = d.NodeKind(&d.evidence)
	if node.Name != "" {
		d.evidence.NodeKind = cmp.Or(d.evidence.NodeKind, plainNode)
	}
}

// plainNode is the kind of a Node that has been read and is of no special kind. It keeps a weak sign from
// counting during an outage.
const plainNode = "plain"

func (d *detection) readObject(ctx context.Context) {
	if d.id.distribution.ReadsKubeContext {
		d.evidence.KubeContext = kube.CurrentContext(d.Kubeconfig, d.Getenv)
	}
	object := d.id.distribution.Object
	if d.kube == nil || d.inContainer || object == nil {
		d.pending[fact.ClusterObject] = false
		return
	}
	if kept := d.kept[fact.ClusterObject].Kind; kept != "" && kept != object.Ref.String() {
		d.pending[fact.ClusterObject] = false // it was another provider's object
	}
	if !d.needs(object) {
		return // its entry is kept, in case the source that now gives those fields is removed during an outage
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
	values, err := fetch.Guarded(ctx, &d.kubeGuard, func() (fact.Values, error) {
		body, err := d.kube.Optional(ctx, &d.calls, object.Ref)
		if err != nil {
			return fact.Values{}, err
		}
		return object.Read(body), nil
	})
	if err == nil && values == (fact.Values{}) {
		err = fact.Absent("%s names nothing", object.Ref)
	}
	p := d.addAttempt(fact.ClusterObject, object.Ref.String(), began, err)
	// If the API server refuses the Node too, a refusal does not mean that the object has gone.
	if gone := !p.Failed() && nodeFailure == ""; p == nil || gone {
		d.evidence.Object, d.pending[fact.ClusterObject] = values, false
	}
}

// needs reports whether the object could give a field that no better source states.
func (d *detection) needs(object *platform.Object) bool {
	apiIsBetter := object.LastResort && len(d.kept[fact.ClusterObject].Claims) == 0
	stated := d.memory.Values(func(source fact.Source, c fact.Claim) bool {
		better := source > fact.ClusterObject || source == fact.CloudAPI && apiIsBetter
		return better && !c.Stale && (c.Rank == fact.Stated || c.Rank == fact.BeatsNode)
	})
	return slices.ContainsFunc(object.Gives, func(f fact.Field) bool { return stated[f] == "" })
}
