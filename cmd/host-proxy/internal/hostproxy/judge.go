package hostproxy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// settingsDifferences compares what the next start of each service would find with a state.
func settingsDifferences(h host.Host, want state, m machine) []string {
	var found []string
	for _, f := range want.differingFiles(h) {
		if f.Path != exporterProxyFile {
			found = append(found, f.Path+" is not as it should be")
		}
	}
	if missing := want.Trusted.without(m.trusted); len(missing) > 0 {
		found = append(found, fmt.Sprintf("the trust store lacks %d of the CAs that it should have", len(missing)))
	}
	for _, s := range m.services {
		if wanted, known := want.service(s.Name); known {
			found = appendIfAny(found, s.nextDifference(wanted))
		}
	}
	return found
}

func appendIfAny(list []string, text string) []string {
	if text == "" {
		return list
	}
	return append(list, text)
}

func (s service) nextDifference(want serviceState) string {
	if want.Next == nil || s.next.env == nil {
		return ""
	}
	what := s.next.env.departure(want.Next, nil)
	got, intended := s.next.env.proxy(), want.Next.proxy()
	if what == "" && (got.HTTP != intended.HTTP || got.HTTPS != intended.HTTPS) {
		what = "the proxy " + labelOrDirect(got.HTTPS)
	}
	if what == "" {
		return ""
	}
	return fmt.Sprintf("at its next start %s would have %s, and not %s; see systemctl cat %[1]s",
		s.ShortName(), what, labelOrDirect(intended.HTTPS))
}

// processDifference compares the processes of a service with a state. It returns "" if they match.
func (s service) processDifference(want serviceState) string {
	intended := want.Main
	if intended == nil {
		intended = s.next.env
	}
	if intended == nil { // it is masked
		intended = want.Next
	}
	if s.processes == nil || intended == nil {
		return ""
	}
	if want.Main != nil && !maps.Equal(s.processes[0].env, want.Main) {
		return fmt.Sprintf("%s runs with other proxy settings than before; see systemctl cat %[1]s", s.ShortName())
	}
	const fromScript = "; if its start script sets that, take it out there: see systemctl cat "
	for _, p := range s.processes {
		if what := p.env.departure(intended, want.Seen); what != "" {
			return fmt.Sprintf("the process %q of %s has %s", p.name, s.ShortName(), what) + fromScript + s.ShortName()
		}
	}
	mayHaveProxy := func(p process) bool { return p.env.urls() != nil || p.overwritten }
	if intended.urls() != nil && s.Up() && !slices.ContainsFunc(s.processes, mayHaveProxy) {
		return s.ShortName() + " runs with no proxy" + fromScript + s.ShortName()
	}
	return ""
}

// serviceDifferences compares the running services with a state. steady names the units that have stayed up.
func serviceDifferences(want state, m machine, steady map[string]host.Unit) []string {
	var found []string
	for _, wanted := range want.Services {
		s, installed := m.service(wanted.Name)
		watched, wasSteady := steady[wanted.Name]
		switch {
		case !installed && wanted.Status == up:
			found = append(found, wanted.Name+" is no longer installed")
		case !installed:
		case wanted.Status == stopped && !s.Down():
			found = append(found, s.ShortName()+" was stopped, and is now "+s.State())
		case wanted.Status == up && (s.status() != up || !wasSteady || !sameStart(watched, s.Unit)):
			found = append(found, notRunning(s.Unit))
		default:
			found = appendIfAny(found, s.processDifference(wanted))
		}
	}
	return found
}

func sameStart(a, b host.Unit) bool {
	return a.InvocationID == b.InvocationID && a.MainPID == b.MainPID
}

func notRunning(u host.Unit) string {
	what := "is " + u.State()
	if u.Up() {
		what = "does not stay up"
	}
	return fmt.Sprintf("%s %s; see journalctl -u %[1]s", u.ShortName(), what)
}

// obstacle says why a unit could not be started again once it has been stopped, or returns "".
func obstacle(h host.Host, u host.Unit) string {
	for _, f := range u.EnvironmentFiles {
		if !f.Optional && h.Glob(f.Path) == nil {
			return "its EnvironmentFile " + f.Path + " is missing"
		}
	}
	switch {
	case u.LoadState == "masked":
		return "it is masked; run systemctl unmask " + u.ShortName()
	case !u.Loaded():
		return "its unit is " + u.LoadState
	case u.Program != "" && u.Program[0] == '/' && !h.Exists(u.Program):
		return "its program " + u.Program + " is missing"
	case !u.CanStart || !u.CanStop:
		return "its unit refuses a start or a stop by hand"
	default:
		return ""
	}
}
