package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/kube"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

func (d *detection) readNode(ctx context.Context, soFar decision) {
	d.pending[fact.Node] = false
	name := d.Evidence.NodeName
	if !d.InCluster {
		return
	}
	if name == "" {
		d.skip(fact.Node, "nodes", "the node's name is not known", "Set NODE_NAME from the pod's spec.nodeName.")
		return
	}
	ctx, cancel := fetch.HalfDeadline(ctx)
	defer cancel()
	began := time.Now()
	// Guarded because a kubeconfig's credential plugin ignores the context.
	node, err := fetch.Guarded(ctx, &d.kubeGuard, func() (platform.Node, error) {
		return d.kube.Node(ctx, d.calls, name, d.Annotations)
	})
	err = failIfSeenBefore(soFar.kept[fact.Node], err)
	d.Node, d.pending[fact.Node] = node, d.addAttempt(fact.Node, "nodes "+name, began, err).Failed()
}

func (d *detection) readObject(ctx context.Context, soFar decision) {
	if soFar.distribution.ReadsKubeContext {
		d.KubeContext = kube.CurrentContext(d.Kubeconfig, d.Resolver.Getenv)
	}
	object := soFar.distribution.Object
	if !d.InCluster || object == nil {
		d.pending[fact.ClusterObject] = false
		return
	}
	if !soFar.needsObject() {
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
	answer, err := d.getObject(ctx, d.calls, object)
	p := d.addAttempt(fact.ClusterObject, object.Ref.String(), began, err)
	// If the API server refuses the Node too, a refusal does not mean that the object has gone.
	if gone := !p.Failed() && nodeFailure == ""; p == nil || gone {
		d.Object, d.pending[fact.ClusterObject] = answer, false
	}
}

func (r *Resolver) getObject(ctx context.Context, calls *fetch.Calls, object *platform.Object) (platform.Answer, error) {
	body, err := fetch.Guarded(ctx, &r.kubeGuard, func() ([]byte, error) { return r.kube.Optional(ctx, calls, object.Ref) })
	if err != nil {
		return platform.Answer{}, err
	}
	answer := object.Read(body)
	if answer.Values == (fact.Values{}) && answer.Environment == "" {
		return answer, fact.Absent("%s names nothing", object.Ref)
	}
	answer.Object = object.Ref.String()
	return answer, nil
}

// needsObject reports whether the distribution has an object that could give a field which no better source states.
func (d decision) needsObject() bool {
	object := d.distribution.Object
	if object == nil || object.Needed.In(d.evidence) {
		return object != nil
	}
	apiIsBetter := object.LastResort && len(d.kept[fact.ClusterObject].Claims) == 0
	stated := d.memory.Values(func(source fact.Source, c fact.Claim) bool {
		better := source > fact.ClusterObject || source == fact.CloudAPI && apiIsBetter
		return better && !c.Stale && (c.Rank == fact.Stated || c.Rank == fact.BeatsNode)
	})
	return slices.ContainsFunc(object.Gives, func(f fact.Field) bool { return stated[f] == "" })
}
