package resolver

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// readLocal reads the firmware, the service account token and the state file, and names the node.
func (d *detection) readLocal() {
	e := &d.evidence
	e.Firmware = cmp.Or(platform.ReadFirmware(os.DirFS(d.Sysfs)), d.smbios, d.past.firmware)
	d.readToken()
	d.inContainer = d.identify(nil, d.config.Provider).distribution.Container
	e.InPod = d.Getenv("KUBERNETES_SERVICE_HOST") != "" && !d.inContainer
	e.NodeName = d.nameNode(e.Token, e.InPod)

	saved := d.readStateFile()
	if e.NodeName == "" && d.pending[fact.Token] { // the name came from the token
		e.NodeName = cmp.Or(d.past.Machine.Node, saved.Machine.Node)
	}
	d.restore(saved)
}

func (d *detection) readToken() {
	began := time.Now()
	token, err := platform.ReadToken(os.DirFS(d.ServiceAccount))
	d.evidence.Token, d.pending[fact.Token] = token, fact.ProblemOf(err).Failed()
	if err == nil || d.pending[fact.Token] {
		_ = d.addAttempt(fact.Token, "service account token", began, err)
	}
}

func (r *Resolver) nameNode(token platform.Token, inPod bool) string {
	name := cmp.Or(r.NodeName, token.NodeName)
	if inPod { // the host name is the pod's
		return strings.ToLower(name)
	}
	if host, err := r.Hostname(); err == nil && fact.CheckValue(host) == nil {
		return cmp.Or(name, host)
	}
	return name
}

// nodeLabel is in lower case in a cluster, as the Node's name is.
func (d *detection) nodeLabel() string {
	if d.kube != nil && !d.inContainer {
		return strings.ToLower(d.evidence.NodeName)
	}
	return d.evidence.NodeName
}
