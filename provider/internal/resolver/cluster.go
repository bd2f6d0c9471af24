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

// publishInterval keeps a cluster that changes all the time from taking a core.
const publishInterval = 250 * time.Millisecond

// ownMachine is what a detection of the exporter's own machine gives the Nodes of its cluster.
type ownMachine struct {
	rules  rules
	issuer string
	result *fact.Snapshot
}

func (r *Resolver) tellCluster(d *detection, result *fact.Snapshot) {
	own := &ownMachine{d.rules(), d.Token.Issuer, result}
	if last := r.own.Load(); last != nil && d.pending[fact.Token] {
		own.issuer = last.issuer
	}
	r.own.Store(own)
	r.wakeCluster()
}

func (r *Resolver) wakeCluster() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// FollowNodes calls publish with every Node of the cluster, after the first detection and then on each change,
// until ctx ends. With Settings.OneShot it lists them once, and returns after one call.
func (r *Resolver) FollowNodes(ctx context.Context, publish func(*fact.Nodes)) {
	nodes := &kube.Nodes{API: r.kube, Keep: r.Annotations, Changed: r.wakeCluster}
	requests := ctx
	if r.OneShot {
		var cancel context.CancelFunc
		requests, cancel = context.WithTimeout(ctx, r.DetectionTimeout)
		defer cancel()
		// Guarded because a kubeconfig's credential plugin ignores the context.
		_, err := fetch.Guarded(requests, &r.kubeGuard, func() (struct{}, error) { return struct{}{}, nodes.List(requests) })
		nodes.SetStatus(err)
		r.wakeCluster()
	} else {
		go nodes.Watch(ctx)
	}
	l := labeller{Resolver: r, objects: map[*platform.Object]platform.Answer{}}
	for {
		select {
		case <-r.changed:
		case <-ctx.Done():
			return
		}
		own := r.own.Load()
		if own == nil {
			continue
		}
		all, status := nodes.View()
		if p := status.Problem; p != nil && p.Remedy == "" {
			status.Problem = p.WithRemedy(usualRemedy(fact.Node, p.Reason, r.Kubeconfig == ""))
		}
		if publish(&fact.Nodes{All: l.labelAll(requests, own, all), ListStatus: status}); r.OneShot {
			return
		}
		select {
		case <-time.After(publishInterval):
		case <-ctx.Done():
		}
	}
}

// labeller keeps each Node's labels until the Node changes, or something that all Nodes share does.
type labeller struct {
	*Resolver
	last    *ownMachine
	shared  shared
	objects map[*platform.Object]platform.Answer
	labels  map[*kube.Node]*fact.NodeLabels
}

// shared is what the labels of all Nodes depend on, beside the objects.
type shared struct {
	forced, issuer string
	overrides      fact.Values
	// These are lent by the exporter's own machine, if it is one of the Nodes. The account is for a Node on its cloud.
	cluster, provider, cloud, account string
}

func (l *labeller) labelAll(ctx context.Context, own *ownMachine, nodes []*kube.Node) []*fact.NodeLabels {
	now := shared{forced: own.rules.forced, issuer: own.issuer, overrides: own.rules.overrides}
	if s := own.result; slices.ContainsFunc(nodes, func(n *kube.Node) bool { return n.Name == s.Node }) {
		if now.cluster = s.Fields[fact.Cluster].Value; !s.Provider.Fallback {
			now.provider = s.Provider.Name
		}
		if s.Managed && s.Cloud.Name != "" {
			now.cloud, now.account = s.Cloud.Name, s.Fields[fact.AccountID].Value
		}
	}
	outdated := now != l.shared
	for object, before := range l.objects {
		if own != l.last { // they are read again with each detection
			l.read(ctx, object)
			outdated = outdated || l.objects[object].Values != before.Values || l.objects[object].Traits != before.Traits
		}
	}
	before := l.labels
	l.last, l.shared, l.labels = own, now, make(map[*kube.Node]*fact.NodeLabels, len(nodes))
	var all []*fact.NodeLabels
	for _, node := range nodes {
		labels := before[node]
		if labels == nil || outdated {
			labels = l.label(ctx, node)
		}
		if l.labels[node] = labels; labels.Name != "" {
			all = append(all, labels)
		}
	}
	return all
}

// read keeps an object's last answer while the API server fails.
func (l *labeller) read(ctx context.Context, object *platform.Object) {
	ctx, cancel := context.WithTimeout(ctx, l.DetectionTimeout/2)
	defer cancel()
	answer, err := l.getObject(ctx, &fetch.Calls{}, object)
	if fact.ProblemOf(err).Failed() {
		answer = l.objects[object]
	}
	l.objects[object] = answer
}

// label gives a Node what a pod on it would say that had no firmware, no metadata service and no variables.
func (l *labeller) label(ctx context.Context, node *kube.Node) *fact.NodeLabels {
	a := answers{Evidence: platform.Evidence{
		Node: node.Evidence(), NodeName: node.Name, Token: platform.Token{Issuer: l.shared.issuer},
		InPod: true, InCluster: true, Getenv: func(string) string { return "" },
	}}
	decided := resolve(l.last.rules, a, nil)
	if object := decided.distribution.Object; decided.needsObject() {
		if _, known := l.objects[object]; !known {
			l.read(ctx, object)
		}
		a.Object = l.objects[object]
		decided = resolve(l.last.rules, a, nil)
	}

	labels := &fact.NodeLabels{
		Name: fact.ValidOrEmpty(node.Name), InternalIP: fact.ValidOrEmpty(node.InternalIP),
		Provider: decided.provider.Name, Cloud: decided.cloudChoice.Name,
	}
	for f, field := range decided.fields {
		labels.Values[f] = field.Value
	}
	lent := fact.Values{fact.Cluster: l.shared.cluster}
	if labels.Cloud == l.shared.cloud {
		lent[fact.AccountID] = l.shared.account
	}
	if labels.Values = labels.Values.Or(lent); decided.provider.Fallback {
		labels.Provider = cmp.Or(l.shared.provider, labels.Provider)
	}
	return labels
}
