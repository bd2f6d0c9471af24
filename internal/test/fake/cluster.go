package fake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// JSON returns the Node as the API server sends it.
func (n Node) JSON(name string) string {
	return fmt.Sprintf(`{"kind":"Node","metadata":{"name":%q,"labels":%s,"annotations":%s},"spec":{"providerID":%q},`+
		`"status":{"addresses":[{"type":"Hostname","address":%[1]q},{"type":"InternalIP","address":%[5]q}],`+
		`"nodeInfo":{"kubeletVersion":%q,"osImage":%q}}}`,
		name, asJSON(n.Labels), asJSON(n.Annotations), n.ProviderID, n.InternalIP,
		cmp.Or(n.Kubelet, "v1.34.1"), cmp.Or(n.OSImage, "Ubuntu 24.04 LTS"))
}

// Cluster is an API server's list and watch of the Nodes. Its resource version is the number of events so far.
type Cluster struct {
	// Others answers every other request.
	Others http.Handler

	mu     sync.Mutex
	nodes  Files
	events []string
	// changed is closed by the next event.
	changed chan struct{}
}

// NewCluster returns the API server of a machine. It has that machine's Node, if there is one.
func NewCluster(m Machine) *Cluster {
	c := &Cluster{Others: m.Kubernetes(), nodes: Files{}, changed: make(chan struct{})}
	if m.Node != nil {
		c.Put(m.Name, m.Node.JSON(m.Name))
	}
	return c
}

// Put adds or changes a Node, or with "" deletes it.
func (c *Cluster) Put(name, object string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kind, before := "MODIFIED", c.nodes[name]
	switch c.nodes[name] = object; {
	case object == "":
		kind, object = "DELETED", before
		delete(c.nodes, name)
	case before == "":
		kind = "ADDED"
	}
	object = strings.Replace(object, `"metadata":{`, fmt.Sprintf(`"metadata":{"resourceVersion":"%d",`, len(c.events)+1), 1)
	c.events = append(c.events, fmt.Sprintf(`{"type":%q,"object":%s}`, kind, object))
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path != "/api/v1/nodes":
		c.Others.ServeHTTP(w, r)
	case r.FormValue("watch") == "":
		c.mu.Lock()
		items, version := slices.Collect(maps.Values(c.nodes)), len(c.events)
		c.mu.Unlock()
		fmt.Fprintf(w, `{"kind":"NodeList","metadata":{"resourceVersion":"%d"},"items":[%s]}`, version, strings.Join(items, ","))
	default:
		var sent int
		_, _ = fmt.Sscan(r.FormValue("resourceVersion"), &sent)
		for r.Context().Err() == nil {
			c.mu.Lock()
			events, changed := c.events[sent:], c.changed
			c.mu.Unlock()
			sent += len(events)
			fmt.Fprint(w, strings.Join(events, "\n"))
			_ = http.NewResponseController(w).Flush()
			select {
			case <-changed:
			case <-r.Context().Done():
			}
		}
	}
}
