package cloud

import "regexp"

// VSphere returns vSphere, which has no metadata service. VMware's firmware
// does not name it, being the same under a desktop hypervisor.
func VSphere() Cloud {
	return Cloud{Name: "vsphere", ProviderID: regexp.MustCompile(`^vsphere://(?P<instance_id>[^/]*)`)}
}
