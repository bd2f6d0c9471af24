package resolver

import (
	"cmp"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider/internal/platform"
)

// readLocal reads the firmware and the service account token, and names the node.
func (d *detection) readLocal() {
	r, s := d.resolver, &d.state
	firmware := platform.ReadFirmware(r.Sysfs)
	s.firmware.update(firmware, firmware == platform.Firmware{})

	began := time.Now()
	token, err := platform.ReadToken(r.ServiceAccount)
	err = failIfSeenBefore(err, s.token.answered)
	s.token.update(token, err != nil)
	if err == nil || fact.ProblemOf(err).Failed() {
		_ = d.addAttempt(fact.Token, "service account token", began, err)
	}
	d.nodeName = cmp.Or(r.NodeName, s.token.kept.NodeName, r.Hostname)
}
