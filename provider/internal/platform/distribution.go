package platform

// Distribution describes a Kubernetes distribution, a managed service or a
// container platform: a value of the label provider. Only Name and Marker are required.
type Distribution struct {
	Name   string
	Marker Marker

	// Cloud is the cloud that the distribution implies.
	Cloud string
	// OnCloud, if not nil, marks the machines on which Cloud is implied.
	OnCloud Marker
	// Managed services name every cluster, so a missing name is worth a warning.
	Managed bool
	// Local distributions run on a developer's machine, and hide it.
	Local bool
	// NoCloud marks a node that is on no cloud, whatever its hardware suggests.
	NoCloud Marker
	// IgnoreNodeLabels marks a node whose cluster, region and account are those
	// of the cluster's record in a cloud, and never those of its labels.
	IgnoreNodeLabels Marker

	// Container platforms are not Kubernetes: there is no Node, and only their
	// own Candidates can name a cluster.
	Container bool
	// HostHidden marks a container whose host is not the user's. Only the
	// platform's own Candidates give values, and no instance metadata is read.
	HostHidden Marker
	// AskTask reads the platform's own endpoint into Evidence.Task.
	AskTask AskFunc

	// PoolLabels are the Node labels that name its pool. The first with a value is
	// used. Those of a managed service also count under another provider on its cloud.
	PoolLabels []string
	// PoolLabelIsWeakSign makes the first of them a sign of the distribution, unless anything speaks against that.
	PoolLabelIsWeakSign bool
	// OwnKubelet is found where the kubelet is this service's build, which is no proof of it, but speaks against others.
	OwnKubelet Marker
	// Candidates returns what else the evidence says on this distribution.
	Candidates func(e *Evidence) []Candidate
	// Object is where the distribution keeps what else it knows.
	Object *Object
	// ReadsKubeContext has Evidence.KubeContext filled in.
	ReadsKubeContext bool
}
