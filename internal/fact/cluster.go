package fact

// Nodes is what is known about all Nodes of a cluster. It is never changed once made.
type Nodes struct {
	// All is in the order of the names. A Node whose labels have not changed stays the same pointer.
	All []*NodeLabels
	ListStatus
}

// ListStatus says how the list and the watch of the Nodes are doing.
type ListStatus struct {
	// Listed is set once a list has been whole, and Synced while the Nodes follow the API server.
	Listed, Synced bool
	// Problem is why they do not, or nil.
	Problem *Problem
}

// NodeLabels are the labels of one Node.
type NodeLabels struct {
	Name, Provider, Cloud, InternalIP string
	Values                            Values
}

// All yields the name and the value of each label of cloud_provider_node_info.
func (n *NodeLabels) All(yield func(name, value string) bool) {
	more := yield("node", n.Name) && yield("provider", n.Provider) && yield("cloud", n.Cloud)
	for f := range NumFields {
		more = more && yield(f.PrefixedLabel(), n.Values[f])
	}
	_ = more && yield("internal_ip", n.InternalIP)
}
