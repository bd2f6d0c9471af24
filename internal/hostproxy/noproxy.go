package hostproxy

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// metadataAddress is only ever written into NO_PROXY.
const metadataAddress = "169.254.169.254"

// noProxy returns the given list, followed by all that the machine and its cluster must reach directly.
// Those come in a fixed order, so that a second run gives the same text.
func (h Host) noProxy(given string, services []service) (string, error) {
	added := []string{"localhost", "127.0.0.1", "::1", metadataAddress}
	var clusterRanges []string
	for _, s := range services {
		added = append(added, s.privateExceptions()...)
		if s.kubernetes {
			ranges, domains := h.cluster(s)
			clusterRanges, added = append(clusterRanges, ranges...), slices.Concat(added, ranges, domains)
		}
	}

	name, err := h.Hostname()
	if err != nil {
		return "", err
	}
	addresses, err := h.Addresses()
	if err != nil {
		return "", err
	}
	added = append(added, strings.ToLower(name))
	for _, address := range addresses {
		// Those inside the cluster's ranges come and go with its pods and services.
		ip, _, err := net.ParseCIDR(address.String())
		if err == nil && ip.IsGlobalUnicast() && !inRanges(ip, clusterRanges) {
			added = append(added, ip.String())
		}
	}

	slices.Sort(added)
	var list []string
	for _, item := range slices.Concat(strings.Split(given, ","), added) {
		if fetch.CanMatch(item) && !strings.ContainsAny(item, `'\`) && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return strings.Join(list, ","), nil
}

func inRanges(ip net.IP, ranges []string) bool {
	return slices.ContainsFunc(ranges, func(text string) bool {
		_, network, err := net.ParseCIDR(text)
		return err == nil && network.Contains(ip)
	})
}

// privateExceptions returns the private addresses and ranges in any NO_PROXY of the service. They are
// how it reaches the other nodes. A setting that has been overridden counts, so that they outlast a time with no proxy.
func (s service) privateExceptions() []string {
	assignments := slices.Clone(s.assignments)
	for name, value := range s.now {
		assignments = append(assignments, name+"="+value)
	}
	if s.dockerd != nil {
		assignments = append(assignments, "NO_PROXY="+s.dockerd.configured.NoProxy)
	}
	var items []string
	for _, assignment := range assignments {
		if name, value, _ := strings.Cut(assignment, "="); strings.HasSuffix(strings.ToUpper(name), "NO_PROXY") {
			items = append(items, strings.Split(fetch.ParseNoProxy(value), ",")...)
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return !isPrivate(item) })
}

// isPrivate reports whether an address, or all of a range, is one that the Internet does not route.
func isPrivate(item string) bool {
	prefix, err := netip.ParsePrefix(item)
	if ip, ipErr := netip.ParseAddr(item); ipErr == nil {
		prefix, err = ip.Prefix(ip.BitLen())
	}
	private := []string{
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10",
		"169.254.0.0/16", "127.0.0.0/8", "fc00::/7", "fe80::/10",
	}
	return err == nil && slices.ContainsFunc(private, func(text string) bool {
		whole := netip.MustParsePrefix(text)
		return whole.Bits() <= prefix.Bits() && whole.Contains(prefix.Addr())
	})
}

// cluster returns the ranges of a cluster's pods and services, and its domains. The products
// set them with a few names, as flags or in YAML, singly or as lists.
func (h Host) cluster(s service) (ranges, domains []string) {
	settings := s.commandLine
	for _, pattern := range s.clusterFiles {
		for _, path := range h.glob(pattern) {
			settings += "\n" + h.text(path)
		}
	}
	settings = regexp.MustCompile(`(?m)(^|\s)#.*`).ReplaceAllString(settings, "")
	values := func(keys, shape, preset string) []string {
		var found []string
		setting := regexp.MustCompile(`(?:` + keys + `)["'+]*[:= ]((?:[\s"'\[,-]*` + shape + `)+)`)
		for _, m := range setting.FindAllStringSubmatch(settings, -1) {
			found = append(found, regexp.MustCompile(shape).FindAllString(m[1], -1)...)
		}
		if found == nil && preset != "" {
			return []string{preset}
		}
		return found
	}
	const cidr = `[0-9a-fA-F][0-9a-fA-F:.]+/\d+`
	ranges = append(values("cluster-cidr|podCIDR", cidr, s.pods),
		values("service-cidr|serviceCIDR|service-cluster-ip-range", cidr, s.services)...)

	domains = []string{".svc", ".cluster.local"}
	domain := regexp.MustCompile(`(?:cluster-domain|clusterDomain)["']?[:= ][ \t"']*(\w[\w.-]*\w)`)
	if m := domain.FindStringSubmatch(settings); m != nil {
		domains = append(domains, "."+m[1])
	}
	return ranges, domains
}
