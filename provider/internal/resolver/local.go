package resolver

import (
	"cmp"
	"strings"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// readLocal reads the firmware and the service account token, and names the node.
func (d *detection) readLocal() {
	r, s := d.resolver, &d.state
	firmware := platform.ReadFirmware(r.Sysfs).Or(r.SMBIOS)
	s.firmware.update(firmware, firmware == platform.Firmware{})

	d.inContainer = d.identify(kept).distribution.Container
	d.inPod = r.Getenv("KUBERNETES_SERVICE_HOST") != "" && !d.inContainer
	if !d.inContainer {
		began := time.Now()
		token, err := platform.ReadToken(r.ServiceAccount)
		err = failIfSeenBefore(err, s.token.answered)
		s.token.update(token, err != nil)
		if err == nil || fact.ProblemOf(err).Failed() {
			_ = d.addAttempt(fact.Token, "service account token", began, err)
		}
	}
	d.nodeName = r.nameNode(s.token.kept, d.inPod)
	if d.first && r.stateFile != nil {
		d.restore()
	}
}

func (r *Resolver) nameNode(token platform.Token, inPod bool) string {
	if inPod { // the host name is the pod's
		return strings.ToLower(cmp.Or(r.NodeName, token.NodeName))
	}
	return cmp.Or(r.NodeName, token.NodeName, r.Hostname)
}

// nodeLabel is in lower case in a cluster, as the Node's name is.
func (d *detection) nodeLabel() string {
	if d.resolver.Kube != nil && !d.inContainer {
		return strings.ToLower(d.nodeName)
	}
	return d.nodeName
}
