package hostproxy

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

const (
	unitDir = "/etc/systemd/system/"
	// dropInSuffix ends the name of each of our drop-ins.
	dropInSuffix = "host-proxy.conf"
)

func dropInDir(unit string) string {
	return unitDir + unit + ".d/"
}

// dropIns returns the files that give a service the environment want. There is a second one if another
// drop-in that sets variables sorts after ours.
func (s service) dropIns(h host.Host, want environment) []file {
	names := []string{dropInName}
	if last := s.lastDropIn(h); last > dropInName && !strings.HasSuffix(last, dropInSuffix) {
		names = append(names, last+"."+dropInSuffix)
	}
	for _, existing := range h.Glob(dropInDir(s.Name) + "*.conf." + dropInSuffix) {
		names = append(names, path.Base(existing))
	}
	var files []file
	for _, name := range names {
		files = append(files, file{File: host.NewFile(dropInDir(s.Name)+name, 0o644, s.dropInText(environmentFile, want))})
	}
	return files
}

// lastDropIn returns the name of the last drop-in that has to do with variables.
func (s service) lastDropIn(h host.Host) (last string) {
	for _, name := range s.DropInPaths {
		if strings.Contains(h.Text(name), "Environment") {
			last = max(last, path.Base(name))
		}
	}
	return last
}

// dropInText names a file that sets the variables of want, and unsets every other proxy variable.
func (s service) dropInText(variablesFile string, want environment) string {
	names := slices.Clone(s.assigned)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY"} {
		names = append(names, name, strings.ToLower(name))
		if s.embedsContainerd { // also for one that its installer may write later
			names = append(names, "CONTAINERD_"+name)
		}
	}
	// The unit's own list may unset the new variables, so it is replaced by a copy without those.
	for _, item := range s.UnsetEnvironment {
		name, _, hasValue := strings.Cut(item, "=")
		if hasValue && !proxyVariable.MatchString(name) {
			name = strconv.Quote(strings.ReplaceAll(item, "%", "%%"))
		}
		names = append(names, name)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, wanted := want[name]
		return wanted
	})
	slices.Sort(names)
	return fmt.Sprintf("%s[Service]\nEnvironmentFile=-%s\nUnsetEnvironment=\nUnsetEnvironment=%s\n",
		heading, variablesFile, strings.Join(slices.Compact(names), " "))
}

// A service may have been running with other variables than its files give. To put it back as it was, it is started
// once with a drop-in in /run, which is then removed.
const (
	onceDropIn = "/run/systemd/system/%s.d/%s.once." + dropInSuffix
	onceFile   = "/run/host-proxy.%s.env"
)

func (s service) filesToStartOnceWith(h host.Host, want environment) []host.File {
	variablesFile := fmt.Sprintf(onceFile, s.Name)
	return []host.File{
		host.NewFile(variablesFile, 0o600, want.file()),
		host.NewFile(fmt.Sprintf(onceDropIn, s.Name, max(s.lastDropIn(h), dropInName)), 0o644, s.dropInText(variablesFile, want)),
	}
}

// leftoversOfStartingOnce returns the files of filesToStartOnceWith that exist.
func leftoversOfStartingOnce(h host.Host) []string {
	return h.Glob(fmt.Sprintf(onceDropIn, "*", "*"), fmt.Sprintf(onceFile, "*"))
}
