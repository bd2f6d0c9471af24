package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

const (
	factory = "http://factory.example:3128"
	siteURL = "http://tech:" + fake.Secret + "@site.example:8080"
	other   = "http://other.example:8080"
	k3sEnv  = "/etc/systemd/system/k3s.service.env"
	anchors = "/usr/local/share/ca-certificates/"
	bundle  = "/etc/ssl/certs/ca-certificates.crt"
)

// fakeMachine is a temporary root with a fake systemd.
type fakeMachine struct {
	fake.Disk
	t         *testing.T
	units     map[string]*fakeUnit
	addresses []string
	network   provider.Host
	// missing is a program that is not installed, and dockerInfo is what docker prints.
	missing, dockerInfo string
	// beforeEffect is called before each command and each change of a file. It may fail that, or panic for a kill.
	beforeEffect   func(what string) error
	stopContainers bool

	restarted []string
	lastPID   int
	said      strings.Builder
}

// onMachine runs a subtest, in which waits take no time, on an appliance from the factory.
func onMachine(t *testing.T, name string, test func(m *fakeMachine)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(newMachine(t)) }) })
}

func newMachine(t *testing.T) *fakeMachine {
	m := &fakeMachine{
		Disk: fake.Disk{Dir: t.TempDir()}, t: t, units: map[string]*fakeUnit{}, lastPID: 1,
		addresses: []string{"198.51.100.7/24", "10.42.0.1/24", "fe80::1/64"},
		network:   provider.Host{Dial: fake.DialLoopback},
	}
	m.Write(k3sEnv, "K3S_TOKEN='"+fake.Secret+"'\nHTTPS_PROXY='"+factory+"'\nCONTAINERD_HTTPS_PROXY="+factory+"\n")
	m.Write(anchors+"factory.crt", fake.NewCA().PEM())
	m.updateCertificates()
	m.Write("etc/cloud_provider_exporter/config.yml", "")
	m.Write("run/other", "")
	m.add("containerd", &fakeUnit{environment: []string{"https_proxy=" + factory, "NO_PROXY=.factory.example,172.20.0.0/16,*"}})
	m.add("k3s", &fakeUnit{files: []string{k3sEnv}})
	return m
}

func (m *fakeMachine) effect(what string) error {
	if m.beforeEffect == nil {
		return nil
	}
	return m.beforeEffect(what)
}

// failOn makes each effect that holds this text fail.
func (m *fakeMachine) failOn(text string) {
	m.beforeEffect = func(what string) error {
		if strings.Contains(what, text) {
			return errors.New("it broke")
		}
		return nil
	}
}

func (m *fakeMachine) host() host.Host {
	return host.Host{
		Root: m.Dir, Run: m.run, Network: m.network,
		Has: func(program string) bool { return program != m.missing && program != "azcmagent" },
		Replace: func(path string, data []byte, mode fs.FileMode, _ config.Owner) error {
			if err := m.effect("write " + path); err != nil {
				return err
			}
			return errors.Join(os.WriteFile(path+".new", data, mode), os.Chmod(path+".new", mode), os.Rename(path+".new", path))
		},
		Remove: func(path string) error {
			if err := m.effect("remove " + path); err != nil {
				return err
			}
			return os.Remove(path)
		},
		Hostname: func() (string, error) { return "Edge-7", nil },
		Addresses: func() (all []net.Addr, err error) {
			for _, text := range m.addresses {
				ip, network, _ := net.ParseCIDR(text)
				all = append(all, &net.IPNet{IP: ip, Mask: network.Mask})
			}
			return all, nil
		},
		LookupUser:  func(name string) (*user.User, error) { return nil, user.UnknownUserError(name) },
		LookupGroup: func(string) (*user.Group, error) { return &user.Group{Gid: fmt.Sprint(os.Getegid())}, nil },
	}
}

func (m *fakeMachine) run(ctx context.Context, program string, args ...string) (string, error) {
	if command := strings.Join(args, " "); strings.Contains(command, fake.Secret) {
		m.t.Errorf("a secret is on a command line: %s", command)
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case program == "docker":
		return m.dockerInfo, nil
	case program == "sh":
		return m.systemdRun(args), nil
	case program == "systemctl" && args[0] == "show":
		return m.show(args[3:]), nil
	}
	if err := m.effect(program + " " + strings.Join(args, " ")); err != nil {
		return "", err
	}
	if program == "systemctl" {
		m.systemctl(args[0], strings.TrimSuffix(args[len(args)-1], ".service"))
	} else if program != "sync" {
		m.updateCertificates()
	}
	return "", nil
}

// updateCertificates writes the bundle anew, as Debian's program does.
func (m *fakeMachine) updateCertificates() {
	var all string
	for _, name := range m.host().Glob(anchors+"*.crt", "/etc/ssl/certs/*.pem") {
		all += m.text(name)
	}
	m.Write(bundle, all)
}

func (m *fakeMachine) text(name string) string {
	return m.host().Text(name)
}

func (m *fakeMachine) options() Options {
	return Options{RestartTimeout: 20 * time.Second, Progress: &m.said, StopContainers: m.stopContainers}
}

func (m *fakeMachine) setSite(site Site) Report {
	return m.heard(Set(m.t.Context(), m.host(), site, explain.Network{Proxy: site.Proxy.Label()}, m.options()))
}

func (m *fakeMachine) set(url, roots string) Report {
	return m.setSite(Site{Proxy: fetch.Proxy{HTTPS: url, NoProxy: ".site.example"}, Roots: roots, KeepNoProxy: true})
}

func (m *fakeMachine) undo() Report {
	return m.heard(Undo(m.t.Context(), m.host(), m.options()))
}

func (m *fakeMachine) heard(r Report) Report {
	if r.WriteEnd(&m.said, &m.said); strings.Contains(m.said.String(), fake.Secret) {
		m.t.Errorf("a secret is shown:\n%s", &m.said)
	}
	return r
}

// want checks a command's exit status, and what has been said since the last check.
func (m *fakeMachine) want(r Report, status ExitStatus, parts ...string) {
	m.t.Helper()
	said := m.said.String()
	m.said.Reset()
	if r.ExitStatus != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(said, part) }) {
		m.t.Fatalf("got exit %d, want %d and %q in:\n%s", r.ExitStatus, status, parts, said)
	}
}

// picture is what a user sees of the machine: each file but the journal, and each running unit's variables.
type picture struct {
	files, running map[string]string
}

func (m *fakeMachine) picture() picture {
	p := picture{files: map[string]string{}, running: map[string]string{}}
	m.must(filepath.WalkDir(m.Dir, func(path string, d fs.DirEntry, err error) error {
		switch name := strings.TrimPrefix(path, m.Dir); {
		case name == "/proc" || name == "/var/lib/host-proxy":
			return fs.SkipDir
		case name == bundle: // the order of its certificates does not matter
			p.files[name] = parseCertificates(m.text(name)).pem()
		case err == nil && !d.IsDir() && name != "/run/host-proxy.lock":
			f := fake.Must(m.host().Read(name))
			p.files[name] = fmt.Sprintf("%s %s%s", f.Mode, f.Link, f.Content)
		}
		return err
	}))
	time.Sleep(steadyTime)
	for name, u := range m.units {
		if m.tick(name); u.state == "active" {
			p.running[name] = strings.Join(u.variables, " ")
		}
	}
	return p
}

func (m *fakeMachine) wantPicture(want picture) {
	m.t.Helper()
	got := m.picture()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(want.files)), slices.Collect(maps.Keys(got.files))) {
		if got.files[name] != want.files[name] {
			m.t.Fatalf("%s is %q, want %q", name, got.files[name], want.files[name])
		}
	}
	if !maps.Equal(got.running, want.running) {
		m.t.Fatalf("these are running:\n%q\nwant\n%q", got.running, want.running)
	}
}

// wantProxy checks that the units are running with this proxy and no other, and would restart with it.
func (m *fakeMachine) wantProxy(proxy string, names ...string) {
	m.t.Helper()
	running := m.picture().running
	for _, name := range names {
		variables, isRunning := running[name]
		for _, e := range []environment{newEnvironment(strings.Fields(variables)), newEnvironment(m.startVariables(m.units[name]))} {
			if !isRunning || strings.Join(slices.Compact(e.urls()), " ") != proxy {
				m.t.Fatalf("want %s running on %q; it is %s, and has %v", name, proxy, m.units[name].state, e)
			}
		}
	}
}

func (m *fakeMachine) wantRestarted(names ...string) {
	m.t.Helper()
	if !slices.Equal(m.restarted, names) {
		m.t.Errorf("restarted %v, want %v", m.restarted, names)
	}
	m.restarted = nil
}

func (m *fakeMachine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// killAt runs a command until its nth effect, and reports whether it had that many.
func (m *fakeMachine) killAt(n int, command func() Report) (r Report, killed bool) {
	type kill struct{}
	m.beforeEffect = func(string) error {
		if n--; n < 0 {
			panic(kill{})
		}
		return nil
	}
	defer func() {
		m.beforeEffect = nil
		cause := recover()
		if _, killed = cause.(kill); cause != nil && !killed {
			panic(cause)
		}
	}()
	return command(), false
}
