package explain

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// Nodes says how the cluster scope is doing.
type Nodes struct {
	// Success is set while the Nodes follow the API server, or for detect if the list has worked.
	Success bool `json:"success"`
	Problem
	Count int `json:"count"`
	// Lacking has, for each label that some Nodes lack, how many do.
	Lacking map[string]int `json:"lacking"`
	// Items has the labels of each Node. Only detect gives them.
	Items []map[string]string `json:"items,omitzero"`

	all *fact.Nodes
}

func nodesOf(all *fact.Nodes) *Nodes {
	if all == nil {
		return nil
	}
	n := &Nodes{Success: all.Synced, Problem: problemOf(all.Problem), Count: len(all.All), all: all}
	n.Lacking = map[string]int{}
	for _, node := range all.All {
		for name, value := range node.All {
			if value == "" {
				n.Lacking[name]++
			}
		}
	}
	return n
}

// WithEachNode returns the report of detect --scope=cluster. Its text is only the table of the Nodes.
func (r Report) WithEachNode() Report {
	r.Nodes = new(*r.Nodes)
	r.Nodes.Items = []map[string]string{}
	for _, node := range r.Nodes.all.All {
		r.Nodes.Items = append(r.Nodes.Items, maps.Collect(node.All))
	}
	return r
}

// Summary says how the watch is doing, and which labels are lacking.
func (n Nodes) Summary() string {
	var lacking []string
	for name := range new(fact.NodeLabels).All {
		if n.Lacking[name] > 0 {
			lacking = append(lacking, fmt.Sprintf("%s %d", name, n.Lacking[name]))
		}
	}
	counts := fmt.Sprintf("%d Nodes. Lacking a label: %s.", n.Count, cmp.Or(strings.Join(lacking, ", "), "none"))
	switch {
	case n.Success:
		return "In step with the API server: " + counts
	case n.all.Listed:
		return "Out of step with the API server, and last known: " + counts
	case n.Cause != "":
		return "The list of the Nodes has " + n.outcome("failed") + "."
	default:
		return "The list of the Nodes has not arrived yet."
	}
}

func (t *text) nodeTable(n *Nodes) {
	rows := []row{{cells: strings.Fields("NODE PROVIDER CLOUD CLUSTER REGION ZONE TYPE CAPACITY POOL"), oneLine: true}}
	for _, node := range n.all.All {
		v := node.Values
		cells := []string{
			node.Name, node.Provider, node.Cloud, v[fact.Cluster], v[fact.Region], v[fact.Zone],
			v[fact.InstanceType], v[fact.CapacityType], v[fact.NodePool],
		}
		for i := range cells {
			cells[i] = cmp.Or(printable(cells[i]), "-")
		}
		rows = append(rows, row{cells: cells, oneLine: true})
	}
	if t.table(rows); len(rows) == 1 {
		t.wrap("", n.Summary())
		t.notes(n.notes())
	}
}
