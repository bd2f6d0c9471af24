package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const maxTargets = 64

// targetGroup is the format of Prometheus's HTTP service discovery.
type targetGroup struct {
	Targets []string     `json:"targets"`
	Labels  targetLabels `json:"labels"`
}

type targetLabels struct {
	Provider     string `json:"provider,omitempty"`
	Cloud        string `json:"cloud,omitempty"`
	Cluster      string `json:"cloud_cluster,omitempty"`
	Region       string `json:"cloud_region,omitempty"`
	Zone         string `json:"cloud_zone,omitempty"`
	InstanceType string `json:"instance_type,omitempty"`
	AccountID    string `json:"account_id,omitempty"`
	CapacityType string `json:"capacity_type,omitempty"`
	NodePool     string `json:"node_pool,omitempty"`
	Node         string `json:"node,omitempty"`
}

// serveTargets returns the request's targets with this machine's labels. It contacts none of them.
func (e *Exporter) serveTargets(w http.ResponseWriter, r *http.Request) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	targets := query["target"]
	valid := err == nil && len(targets) > 0 && len(targets) <= maxTargets
	for i := 0; valid && i < len(targets); i++ {
		targets[i], valid = completeTarget(targets[i], (&url.URL{Host: r.Host}).Hostname())
	}
	if !valid {
		http.Error(w, fmt.Sprintf("Give 1 to %d parameters target=host:port. An empty host means this one.",
			maxTargets), http.StatusBadRequest)
		return
	}
	s := e.Snapshot()
	e.Collector.Refresh()
	if s == nil { // an error makes Prometheus keep its list
		http.Error(w, "The first detection has not ended yet.", http.StatusServiceUnavailable)
		return
	}
	v := s.Values()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode([]targetGroup{{targets, targetLabels{ // an error means that the client has gone
		Provider:     s.Provider.Name,
		Cloud:        s.Cloud.Name,
		Cluster:      v[fact.Cluster],
		Region:       v[fact.Region],
		Zone:         v[fact.Zone],
		InstanceType: v[fact.InstanceType],
		AccountID:    v[fact.AccountID],
		CapacityType: v[fact.CapacityType],
		NodePool:     v[fact.NodePool],
		Node:         s.Node,
	}}})
}

var hostName = fact.NewPattern(`^\w[\w.-]*$`)

func completeTarget(target, ownHost string) (completed string, valid bool) {
	host, port, err := net.SplitHostPort(target)
	host = cmp.Or(host, ownHost)
	number, portErr := strconv.ParseUint(port, 10, 16)
	ip, ipErr := netip.ParseAddr(host)
	validPort := err == nil && portErr == nil && number > 0
	isIP := ipErr == nil && (ip.Zone() == "" || hostName.Matches(ip.Zone()))
	isName := hostName.Matches(host) && !strings.HasPrefix(target, "[")
	return net.JoinHostPort(host, port), validPort && (isIP || isName) && len(host) <= 253
}
