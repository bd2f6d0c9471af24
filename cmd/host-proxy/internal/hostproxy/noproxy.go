package hostproxy

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// metadataAddress is only ever written into NO_PROXY.
const metadataAddress = "169.254.169.254"

// noProxy returns the given list, followed by the kept items and all that the machine and its cluster must
// reach directly. Those come in a fixed order, so that a second run gives the same text.
func noProxy(h host.Host, given string, kept []string, services []service) (string, error) {
	name, err := h.Hostname()
	if err != nil {
		return "", err
	}
	addresses, err := h.Addresses()
	if err != nil {
		return "", err
	}
	added := []string{"localhost", "127.0.0.1", "::1", metadataAddress, strings.ToLower(name)}
	var clusterRanges []string
	for _, s := range services {
		if s.kubernetes {
			c := clusterOf(h, s)
			clusterRanges = append(clusterRanges, c.ranges...)
			added = slices.Concat(added, c.ranges, c.domains, c.apiServers)
		}
	}
	added = slices.Concat(added, subnets(addresses, clusterRanges), kept)
	added = slices.DeleteFunc(added, func(item string) bool { return item == "*" })
	slices.Sort(added)

	var list []string
	for _, item := range slices.Concat(listItems(given), added) {
		if fetch.CanMatch(item) && !strings.ContainsAny(item, `'\`) && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return strings.Join(list, ","), nil
}

// subnets returns those that the machine is attached to. It leaves out one that lies in another, or in the
// cluster's ranges, since such addresses come and go.
func subnets(addresses []net.Addr, clusterRanges []string) []string {
	var attached, covered []netip.Prefix
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			attached = append(attached, prefix.Masked())
		}
	}
	for _, text := range clusterRanges {
		if prefix, err := netip.ParsePrefix(text); err == nil {
			covered = append(covered, prefix)
		}
	}
	slices.SortFunc(attached, func(a, b netip.Prefix) int { return cmp.Compare(a.Bits(), b.Bits()) })
	var list []string
	for _, subnet := range attached {
		holds := func(other netip.Prefix) bool { return other.Bits() <= subnet.Bits() && other.Contains(subnet.Addr()) }
		if !slices.ContainsFunc(covered, holds) {
			covered, list = append(covered, subnet), append(list, subnet.String())
		}
	}
	return list
}

// skippedBeforeAnySet returns the NO_PROXY items of a service that no set has reached. For one that a set has
// reached, they are in the journal. If that has no record of them, they are those of the service's own settings.
func skippedBeforeAnySet(ctx context.Context, h host.Host, s service, j journal) ([]string, error) {
	isOurs := func(f host.EnvironmentFile) bool { return f.Path == environmentFile }
	isRecorded := func(saved step) bool { return saved.Services != nil && saved.Services[0].Next != nil }
	recorded := slices.ContainsFunc(j.Steps, isRecorded) || j.Unfinished != nil && isRecorded(j.Unfinished.Before)
	reached := slices.ContainsFunc(s.EnvironmentFiles, isOurs) || j.Unfinished != nil
	switch {
	case !reached:
		items := s.next.env.skipped()
		for _, p := range s.processes {
			items = append(items, p.env.skipped()...)
		}
		return items, nil
	case recorded || !s.Loaded():
		return nil, nil
	}
	own := s.Unit
	own.EnvironmentFiles = slices.DeleteFunc(slices.Clone(own.EnvironmentFiles), isOurs)
	variables, err := h.StartVariables(ctx, own)
	return newEnvironment(variables).skipped(), err
}

// cluster is what a node reaches inside its cluster.
type cluster struct {
	ranges, domains, apiServers []string
}

// The products set these with a few names, as flags or in YAML, singly or as lists.
const (
	hostText = `(?:\[([\da-fA-F:]+)\]|([\w.-]+))`
	cidrText = `[0-9a-fA-F][0-9a-fA-F:.]+/\d+`
	cidrList = `["'+]*[:= ]((?:[\s"'\[,-]*` + cidrText + `)+)`
)

var (
	cidr          = regexp.MustCompile(cidrText)
	podRanges     = regexp.MustCompile(`(?:cluster-cidr|podCIDR)` + cidrList)
	serviceRanges = regexp.MustCompile(`(?:service-cidr|serviceCIDR|service-cluster-ip-range)` + cidrList)
	clusterDomain = regexp.MustCompile(`(?:cluster-domain|clusterDomain)["']?[:= ][ \t"']*(\w[\w.-]*\w)`)
	apiServer     = regexp.MustCompile(`(?:(?:[\s"'{]|--)server["']?| -s)[:= ][ \t"']*https://` + hostText)
	comment       = regexp.MustCompile(`(?m)(^|\s)#.*`)
)

func clusterOf(h host.Host, s service) cluster {
	settings := s.commandLine
	files := slices.Clone(s.clusterFiles)
	for _, prefix := range []string{"K3S", "RKE2"} {
		settings += " --server=" + lookUp(s.variables, prefix+"_URL")
		files = append(files, lookUp(s.variables, prefix+"_CONFIG_FILE"))
	}
	for _, flag := range []string{"--config", "-c", "--kubeconfig"} {
		if name := flagValue(s.commandLine, flag); name != "" {
			files = append(files, name, name+".d/*")
		}
	}
	for _, name := range h.Glob(files...) {
		settings += "\n" + strings.TrimPrefix(h.Text(name), "\ufeff")
	}
	settings = comment.ReplaceAllString(settings, "")

	ranges := func(setting *regexp.Regexp, preset string) []string {
		var found []string
		for _, match := range setting.FindAllStringSubmatch(settings, -1) {
			found = append(found, cidr.FindAllString(match[1], -1)...)
		}
		if found == nil && preset != "" {
			return []string{preset}
		}
		return found
	}
	c := cluster{
		ranges:  append(ranges(podRanges, s.pods), ranges(serviceRanges, s.services)...),
		domains: []string{".svc", ".cluster.local"},
	}
	for _, match := range clusterDomain.FindAllStringSubmatch(settings, -1) {
		c.domains = append(c.domains, "."+match[1])
	}
	for _, match := range apiServer.FindAllStringSubmatch(settings, -1) {
		c.apiServers = append(c.apiServers, strings.ToLower(strings.TrimSuffix(match[1]+match[2], ".")))
	}
	return c
}
