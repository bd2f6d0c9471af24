package kube

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

const (
	maxNodes = 20_000
	// A watch is renewed this often, so that a server which has gone silent is noticed within a minute.
	watchSeconds = "30"
	watchTimeout = 40 * time.Second
	listTimeout  = 20 * time.Second
)

var errTooMany = fact.Fail(fact.BadReply, "the cluster has more than 20,000 Nodes").
	WithRemedy("Use the DaemonSet, with --scope=node.")

// Nodes follows a cluster's Nodes. It is the Reflector's store.
type Nodes struct {
	API  *API
	Keep platform.Annotations
	// Changed is called after each change of View. It must not block.
	Changed func()

	mu sync.Mutex
	// byName is nil until a list is whole.
	byName map[string]*Node
	status fact.ListStatus
}

// View returns the Nodes in the order of their names.
func (n *Nodes) View() ([]*Node, fact.ListStatus) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.SortedFunc(maps.Values(n.byName), func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) }), n.status
}

// List reads the Nodes once. The caller gives the outcome to SetStatus.
func (n *Nodes) List(ctx context.Context) error {
	list, err := n.list(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var items []any
	for _, item := range list.(*metav1.List).Items {
		items = append(items, item.Object)
	}
	return n.Replace(items, "")
}

// Watch lists the Nodes and follows them until ctx ends. After any failure it lists them anew.
func (n *Nodes) Watch(ctx context.Context) {
	silent := klog.New(nil) // the status has each failure
	source := cache.ToListWatcherWithWatchListSemantics(
		&cache.ListWatch{ListWithContextFunc: n.list, WatchFuncWithContext: n.watch}, n)
	reflector := cache.NewReflectorWithOptions(source, &Node{}, n, cache.ReflectorOptions{Name: "nodes", Logger: &silent})
	for failures := 1; ctx.Err() == nil; failures++ {
		began := time.Now()
		err := reflector.ListAndWatchWithContext(klog.NewContext(ctx, silent))
		if time.Since(began) > time.Minute {
			failures = 1
		}
		longest := 15 * time.Second
		if errors.Is(err, errTooMany) || fact.StatusOf(err) == http.StatusForbidden { // each try may list them all
			longest = time.Minute
		}
		if err != nil && ctx.Err() == nil {
			n.SetStatus(err)
		}
		select {
		case <-time.After(fact.BackOff(time.Second, longest, failures)):
		case <-ctx.Done():
		}
	}
}

// IsWatchListSemanticsUnSupported has the Reflector use a plain list, which every version of Kubernetes has.
func (*Nodes) IsWatchListSemanticsUnSupported() bool { return true }

// list asks for version 0, which the API server answers from its cache, in one piece.
func (n *Nodes) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	s, err := n.API.openNodes(ctx, url.Values{"resourceVersion": {"0"}}, listTimeout)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var list metav1.List
	list.ResourceVersion, err = s.readList(func(object nodeObject) error {
		if len(list.Items) == maxNodes {
			return errTooMany
		}
		list.Items = append(list.Items, runtime.RawExtension{Object: object.compact(n.Keep)})
		return nil
	})
	if err != nil {
		return nil, s.problem(err)
	}
	return &list, nil
}

func (n *Nodes) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s, err := n.API.openNodes(ctx, url.Values{
		"watch": {"true"}, "resourceVersion": {options.ResourceVersion},
		"allowWatchBookmarks": {"true"}, "timeoutSeconds": {watchSeconds},
	}, watchTimeout)
	if err != nil {
		return nil, err
	}
	n.SetStatus(nil)
	return watch.NewStreamWatcherWithLogger(klog.FromContext(ctx), events{n, s}, nil), nil
}

// events is a watch.Decoder.
type events struct {
	nodes  *Nodes
	stream *stream
}

func (e events) Close() { e.stream.close() }

// Decode turns each failure into an event, since only that makes the Reflector list again.
func (e events) Decode() (watch.EventType, runtime.Object, error) {
	event, err := next[struct {
		Type   watch.EventType
		Object nodeObject
	}](e.stream)
	switch {
	case errors.Is(err, io.EOF):
		return "", nil, err
	case err != nil:
		err = e.stream.problem(err)
	case event.Type == watch.Error && event.Object.Code == http.StatusGone:
		err = fact.Absent("the watch has fallen behind")
	case event.Type == watch.Error:
		err = cmp.Or(fetch.CheckStatus("the watch", event.Object.Code), fetch.WrongShape("the watch"))
	case event.Type == watch.Added && e.nodes.isFull():
		err = errTooMany
	default:
		return event.Type, event.Object.compact(e.nodes.Keep), nil
	}
	e.nodes.SetStatus(err)
	return watch.Error, &metav1.Status{}, nil
}

func (n *Nodes) isFull() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.byName) >= maxNodes
}

func (n *Nodes) change(apply func() (changed bool)) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if apply() {
		n.status.Listed = n.byName != nil
		n.Changed()
	}
	return nil
}

// SetStatus takes nil while the Nodes follow the API server.
func (n *Nodes) SetStatus(err error) {
	_ = n.change(func() bool {
		before := n.status
		if n.status.Synced, n.status.Problem = err == nil, fact.ProblemOf(err); errors.Is(err, errTooMany) {
			n.byName = nil
		}
		return n.status != before
	})
}

// Replace implements cache.ReflectorStore. A Node that has not changed stays the same value.
func (n *Nodes) Replace(items []any, _ string) error {
	return n.change(func() bool {
		before := n.byName
		n.byName = make(map[string]*Node, len(items))
		for _, item := range items {
			node := item.(*Node)
			if n.byName[node.Name] = node; node.sameAs(before[node.Name]) {
				n.byName[node.Name] = before[node.Name]
			}
		}
		return true
	})
}

// Update implements cache.ReflectorStore. Most updates are a kubelet's, and change nothing that is kept.
func (n *Nodes) Update(item any) error {
	node := item.(*Node)
	return n.change(func() bool {
		changed := n.byName != nil && !node.sameAs(n.byName[node.Name])
		if changed {
			n.byName[node.Name] = node
		}
		return changed
	})
}

// Add implements cache.ReflectorStore.
func (n *Nodes) Add(item any) error { return n.Update(item) }

// Delete implements cache.ReflectorStore.
func (n *Nodes) Delete(item any) error {
	return n.change(func() bool {
		delete(n.byName, item.(*Node).Name)
		return true
	})
}

// Resync implements cache.ReflectorStore.
func (*Nodes) Resync() error { return nil }
