package hostproxy

import (
	"maps"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// state is what a machine was, or is to be. Its JSON is a part of the journal's format.
type state struct {
	// Files has only those that a command changes.
	Files    []file         `json:"files"`
	Services []serviceState `json:"services,omitempty"`
	// Dependents are the running units that systemd stops with one of the services.
	Dependents []string `json:"dependents,omitempty"`
	// Trusted are the CAs of the system's trust store.
	Trusted certificates `json:"trusted,omitempty"`
}

// file is one of host-proxy's files, or a service's own.
type file struct {
	host.File
	// Format is set for a service's own file, of which only the proxy is ever changed.
	Format format `json:"format,omitempty"`
}

type format string

const (
	daemonJSONFormat format = "daemon.json"
	scriptFormat     format = "script"
)

type status string

const (
	// up is a running service. It has to be running afterwards.
	up status = "up"
	// down is one that has failed, or is starting. To go back to that, it is started, and may fail again.
	down status = "down"
	// stopped is one that was stopped on purpose, and stays so.
	stopped status = "stopped"
)

type serviceState struct {
	// Name is the unit's.
	Name   string `json:"name"`
	Status status `json:"status"`
	// Invocation tells one start of the service from another. While it is the same, nothing has to be restarted.
	Invocation string `json:"invocation,omitempty"`
	// Next is what a start gives it. With nil, anything will do.
	Next environment `json:"next"`
	// Main is what its main process has. With nil, that is what a start gives.
	Main environment `json:"main"`
	// Seen has the value of each proxy variable of its processes. A start script may set these again.
	Seen []string `json:"seen,omitempty"`
}

func (s service) state() serviceState {
	saved := serviceState{Name: s.Name, Status: s.status(), Invocation: s.InvocationID, Next: s.next.env}
	if saved.Status == up && !s.processes[0].overwritten {
		saved.Main = s.processes[0].env
	}
	for _, p := range s.processes {
		saved.Seen = append(slices.AppendSeq(saved.Seen, maps.Values(p.env)), p.env.get("NO_PROXY"))
	}
	slices.Sort(saved.Seen)
	saved.Seen = slices.Compact(saved.Seen)
	return saved
}

func (s state) service(name string) (serviceState, bool) {
	if i := slices.IndexFunc(s.Services, func(saved serviceState) bool { return saved.Name == name }); i >= 0 {
		return s.Services[i], true
	}
	return serviceState{}, false
}

func (s state) file(path string) (file, bool) {
	if i := slices.IndexFunc(s.Files, func(f file) bool { return f.Path == path }); i >= 0 {
		return s.Files[i], true
	}
	return file{}, false
}

// caFile returns our file in the trust store, if the state has it.
func (s state) caFile() (file, trustStore, bool) {
	for _, f := range s.Files {
		if store, found := trustStoreOf(f.Path); found {
			return f, store, true
		}
	}
	return file{}, trustStore{}, false
}

// differingFiles returns those of the state's files that the machine has otherwise.
func (s state) differingFiles(h host.Host) []file {
	return slices.DeleteFunc(slices.Clone(s.Files), func(f file) bool {
		now, err := h.Read(f.Path)
		return err == nil && now.Equal(f.File)
	})
}

// urls returns each proxy that the services have.
func (s state) urls() []string {
	var urls []string
	for _, saved := range s.Services {
		urls = slices.Concat(urls, saved.Next.urls(), saved.Main.urls())
	}
	return urls
}
