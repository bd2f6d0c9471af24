package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const (
	factory = "http://factory.example:3128"
	site    = "http://site.example:8080"
	siteURL = "http://tech:" + fake.Secret + "@site.example:8080"
	debian  = "/usr/local/share/ca-certificates/"
)

// machine is a temporary root with a fake systemd.
type machine struct {
	fake.Disk
	t     *testing.T
	units map[string]*fakeUnit
	// missing is a program that is not installed, and dockerInfo is what docker prints.
	missing, dockerInfo string
	// beforeCommand may panic, as if the process were killed, or fail the command.
	beforeCommand func(command string) error
	commands      []string
	lastPID       int
}

type fakeUnit struct {
	environment, file, unset, execStart string
	// dropIn is ours, as of the last daemon-reload.
	dropIn string
	pid    int
	// onSite is what it does when it gets the site's proxy: "hang", "exit" or "crash later".
	onSite    string
	startedAt time.Time
	atSite    bool
}

// newMachine is an appliance from the factory, with these units as well.
func newMachine(t *testing.T, more map[string]*fakeUnit) *machine {
	m := &machine{Disk: fake.Disk{Dir: t.TempDir()}, t: t, units: map[string]*fakeUnit{
		"containerd": {environment: "https_proxy=" + factory + " NO_PROXY=.factory.example,172.20.0.0/16,8.8.8.0/24"},
		"k3s":        {file: "/etc/systemd/system/k3s.service.env"},
	}}
	m.Write("etc/systemd/system/k3s.service.env", "K3S_TOKEN='"+fake.Secret+"'\nHTTPS_PROXY='"+factory+"'\nCONTAINERD_HTTPS_PROXY="+factory+"\n")
	m.Write(debian+"factory.crt", "")
	m.Write("etc/cloud_provider_exporter/config.yml", "")
	m.Write("run/other", "")
	maps.Copy(m.units, more)
	for name := range m.units {
		m.start(name)
	}
	return m
}

func (m *machine) host() Host {
	return Host{
		Root: m.Dir, Run: m.run, Has: func(program string) bool { return program != m.missing && program != "azcmagent" },
		Hostname: func() (string, error) { return "Edge-7", nil },
		Addresses: func() ([]net.Addr, error) {
			var all []net.Addr
			for _, ip := range []string{"198.51.100.7", "10.42.0.1", "fe80::1"} {
				all = append(all, &net.IPNet{IP: net.ParseIP(ip), Mask: net.CIDRMask(128, 128)})
			}
			return all, nil
		},
		LookupGroup: func(string) (*user.Group, error) { return &user.Group{Gid: fmt.Sprint(os.Getegid())}, nil },
	}
}

func (u *fakeUnit) settings() (files, unset []string) {
	files, unset = strings.Fields(u.file), strings.Fields(u.unset)
	for line := range strings.Lines(u.dropIn) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); {
		case key == "EnvironmentFile":
			files = append(files, strings.TrimPrefix(value, "-"))
		case key == "UnsetEnvironment" && value == "":
			unset = nil
		case key == "UnsetEnvironment":
			unset = append(unset, strings.Fields(value)...)
		}
	}
	return files, unset
}

// start gives a unit a new process.
func (m *machine) start(name string) {
	u := m.units[name]
	files, unset := u.settings()
	text := strings.ReplaceAll(u.environment, " ", "\n")
	for _, file := range files {
		text += "\n" + m.host().text(file)
	}
	variables := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(\w+)='?([^'\n]*)`).FindAllStringSubmatch(text, -1) {
		variables[match[1]] = match[2]
	}
	var environ string
	for name, value := range variables {
		if !slices.Contains(unset, name) {
			environ += name + "=" + value + "\x00"
		}
	}
	m.lastPID++
	u.pid, u.startedAt, u.atSite = m.lastPID, time.Now(), strings.Contains(environ, "site.example:8080")
	m.Write(fmt.Sprintf("proc/%d/environ", u.pid), environ)
}

func (m *machine) run(ctx context.Context, program string, args ...string) (string, error) {
	command := program + " " + strings.Join(args, " ")
	m.commands = append(m.commands, command)
	if m.beforeCommand != nil {
		if err := m.beforeCommand(command); err != nil {
			return "", err
		}
	}
	if err := ctx.Err(); err != nil || program != "systemctl" {
		return m.dockerInfo, err
	}
	if args[0] == "daemon-reload" {
		for name, u := range m.units {
			u.dropIn = m.host().text(dropInPath(name))
		}
	}
	if len(args) < 2 {
		return "", nil
	}
	name := strings.TrimSuffix(args[1], ".service")
	u := m.units[name]
	switch {
	case u == nil:
		return "LoadState=not-found\n", nil
	case args[0] == "show":
		return u.show(), nil
	case args[0] != "restart":
		return "", nil
	}
	m.start(name)
	switch {
	case u.atSite && u.onSite == "hang":
		<-ctx.Done()
		return "", ctx.Err()
	case u.atSite && u.onSite == "exit":
		u.pid = 0
		return "", errors.New("exit status 1")
	}
	return "", nil
}

func (u *fakeUnit) show() string {
	state := "active"
	if u.pid == 0 || u.atSite && u.onSite == "crash later" && time.Since(u.startedAt) > time.Second {
		u.pid, state = 0, "failed"
	}
	files, unset := u.settings()
	text := fmt.Sprintf("LoadState=loaded\nActiveState=%s\nMainPID=%d\nInvocationID=%[2]d\nExecStart={ argv[]=%s ; }\nEnvironment=%s\nUnsetEnvironment=%s\n",
		state, u.pid, u.execStart, u.environment, strings.Join(unset, " "))
	for _, file := range files {
		text += "EnvironmentFiles=" + file + " (ignore_errors=yes)\n"
	}
	return text
}

func (m *machine) apply(p *Plan, err error) error {
	if err != nil {
		return err
	}
	return m.host().Apply(m.t.Context(), p, time.Minute, io.Discard)
}

func (m *machine) planSet(url, roots string) (*Plan, error) {
	return m.host().PlanSet(m.t.Context(), fetch.Proxy{HTTPS: url, NoProxy: ".site.example"}, roots)
}

func (m *machine) set(roots string) error { return m.apply(m.planSet(siteURL, roots)) }
func (m *machine) undo() error            { return m.apply(m.host().PlanUndo(m.t.Context())) }

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// files returns the mode and content of every file but those of the processes and the journal.
func (m *machine) files() map[string]string {
	all := map[string]string{}
	m.must(filepath.WalkDir(m.Dir, func(path string, d fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, m.Dir)
		if err == nil && !d.IsDir() && !strings.HasPrefix(name, "/proc") && name != journalFile {
			all[name] = fmt.Sprintf("%s %s", fake.Must(d.Info()).Mode(), fake.Must(os.ReadFile(path)))
		}
		return err
	}))
	return all
}

func (m *machine) wantFiles(want map[string]string) {
	m.t.Helper()
	if got := m.files(); !maps.Equal(got, want) {
		m.t.Errorf("the files are\n%q\nwant\n%q", got, want)
	}
}

// wantProxy checks that every service is running with this proxy, and would restart with it.
func (m *machine) wantProxy(proxy string) {
	m.t.Helper()
	status := fake.Must(m.host().Show(m.t.Context()))
	for _, s := range status.Services {
		if !s.Running || s.Proxy != proxy || s.AfterRestart != nil {
			m.t.Fatalf("want every service on %q, got:\n%s", proxy, status)
		}
	}
}

func (m *machine) restarts() []string {
	var names []string
	for _, command := range m.commands {
		if name, found := strings.CutPrefix(command, "systemctl restart "); found {
			names = append(names, strings.TrimSuffix(name, ".service"))
		}
	}
	m.commands = nil
	return names
}
