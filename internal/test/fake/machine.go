// Package fake simulates machines and the services around them, for the tests,
// the benchmark and the demo. Nothing in it reaches beyond loopback.
//
// The fakes follow the vendors' documentation. None was recorded from a real cloud.
package fake

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// Machine describes a node and everything that it can reach.
type Machine struct {
	// Name is the node's name, and its host name.
	Name string
	// DMI holds the firmware's files by name.
	DMI Files
	// Node is nil outside Kubernetes.
	Node *Node
	// Issuer is that of the service account token.
	Issuer string
	// Objects holds the JSON of the other Kubernetes objects, by path.
	Objects Files
	// Metadata is the metadata service. With nil, every path is missing.
	Metadata http.Handler
	// Hosts are the HTTPS services by host name.
	Hosts map[string]http.Handler
	// AzureJSON, if not empty, is given as --azure.config-file.
	AzureJSON string
	Env       map[string]string
	Args      []string
}

// Files maps names to contents.
type Files map[string]string

// Node is a Kubernetes Node.
type Node struct {
	Labels, Annotations                      Labels
	ProviderID, Kubelet, OSImage, InternalIP string
}

// Labels are a Node's labels or annotations.
type Labels map[string]string

// Placed returns the labels with the well-known ones added, where they are given.
func (l Labels) Placed(region, zone, instanceType string) Labels {
	all := Labels{"topology.kubernetes.io/region": region, "topology.kubernetes.io/zone": zone, "node.kubernetes.io/instance-type": instanceType}
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	maps.Copy(all, l)
	return all
}

// ConfigMap returns one ConfigMap for Machine.Objects.
func ConfigMap(namespace, name string, data Files) Files {
	return Files{"/api/v1/namespaces/" + namespace + "/configmaps/" + name: fmt.Sprintf(`{"metadata":{"name":%q},"data":%s}`, name, asJSON(data))}
}

// Token returns the machine's service account token, which nobody has signed.
func (m Machine) Token() string {
	claims := fmt.Sprintf(`{"iss":%q,"kubernetes.io":{"node":{"name":%q}}}`, cmp.Or(m.Issuer, "https://kubernetes.default.svc.cluster.local"), m.Name)
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "." + Secret
}

// Kubernetes returns an API server that has the machine's Node and objects.
func (m Machine) Kubernetes() http.Handler {
	objects := Files{}
	maps.Copy(objects, m.Objects)
	if n := m.Node; n != nil {
		objects["/api/v1/nodes/"+m.Name] = n.JSON(m.Name)
	}
	return Require("Authorization", "Bearer "+m.Token(), http.StatusUnauthorized, objects)
}

func asJSON[M ~map[string]string](m M) []byte {
	text, _ := json.Marshal(m) // a map of strings always encodes
	return text
}
