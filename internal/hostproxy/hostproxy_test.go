package hostproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// onFakeClock runs a subtest in which waits take no time.
func onFakeClock(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestSetAndUndo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t, map[string]*fakeUnit{exporterName: {}, "crio": {environment: "HTTPS_PROXY=" + factory, unset: "https_proxy OTHER"}})
		atFactory, ca := m.files(), fake.NewCA().PEM()
		wantError(t, m.undo(), "nothing to undo")

		plan := fake.Must(m.planSet(siteURL, ca))
		m.wantFiles(atFactory)
		const wantList = ".site.example,.cluster.local,.svc,10.42.0.0/16,10.43.0.0/16,127.0.0.1,169.254.169.254,172.20.0.0/16,198.51.100.7,::1,edge-7,localhost"
		if plan.Proxy.NoProxy != wantList {
			t.Errorf("NO_PROXY is\n%s, want\n%s", plan.Proxy.NoProxy, wantList)
		}
		m.must(m.apply(plan, nil))
		m.wantProxy(site)
		if got, want := m.restarts(), []string{"containerd", "crio", "k3s", exporterName}; !slices.Equal(got, want) {
			t.Errorf("restarted %v, want %v", got, want)
		}
		atSite := m.files()
		for name, file := range atSite {
			if strings.Contains(file, "tech:") && !strings.Contains(file, "-----"+" ") || atFactory[name] != "" && atFactory[name] != file {
				t.Errorf("%s lets others read the password, or is a service's own and has changed: %s", name, file)
			}
		}
		shown := plan.String() + m.host().ByHand(t.Context(), plan, true) + fake.Must(m.host().Show(t.Context())).String()
		if strings.Contains(shown, fake.Secret) || !strings.Contains(shown, "--proxy-https 'http://USER:PASSWORD@site.example:8080'") {
			t.Errorf("want a placeholder for the password in:\n%s", shown)
		}
		if !strings.Contains(atSite[dropInPath("crio")], " OTHER ") || !strings.Contains(atSite[exporterProxyFile], siteURL) {
			t.Errorf("want crio's own UnsetEnvironment kept, and the exporter's file written: %q", atSite)
		}

		if again := fake.Must(m.planSet(siteURL, ca)); !again.IsEmpty() {
			t.Errorf("a second set would do this:\n%s", again)
		}

		direct := fake.Must(m.planSet("", ""))
		m.must(m.apply(direct, nil))
		m.wantProxy("")
		if direct.RemovedRoots != ca || m.host().exists(debian+caName) {
			t.Error("the site's CA is still trusted")
		}

		for range 2 { // the second changes nothing
			m.must(m.undo())
			m.wantProxy(site)
			m.wantFiles(atSite)
		}
	})
}

func TestFailuresPutEverythingBack(t *testing.T) {
	failOnce := func(command string) func(*machine) {
		return func(m *machine) {
			m.beforeCommand = func(got string) error {
				if !strings.HasPrefix(got, command) {
					return nil
				}
				m.beforeCommand = nil
				return errors.New("it broke")
			}
		}
	}
	all := []string{"containerd", "k3s", "containerd", "k3s"}
	for name, c := range map[string]struct {
		prepare  func(*machine)
		cause    string
		restarts []string
	}{
		"a service that hangs":          {func(m *machine) { m.units["k3s"].onSite = "hang" }, "k3s did not start within 1m0s", all},
		"a service that crashes later":  {func(m *machine) { m.units["k3s"].onSite = "crash later" }, "k3s does not stay up", all},
		"the first service exits":       {func(m *machine) { m.units["containerd"].onSite = "exit" }, "containerd did not start", []string{"containerd", "containerd"}},
		"the trust store's tool fails":  {failOnce("update-ca-certificates"), "it broke", nil},
		"the trust store has no tool":   {func(m *machine) { m.missing = "update-ca-certificates" }, "is not installed", nil},
		"systemd does not reload":       {failOnce("systemctl daemon-reload"), "it broke", nil},
		"a directory cannot be written": {func(m *machine) { m.Write("etc/systemd/system/k3s.service.d", "") }, "not a directory", nil},
		"a script beats the drop-in": {func(m *machine) {
			m.beforeCommand = func(string) error {
				u := m.units["k3s"]
				if u.dropIn != "" && !strings.Contains(u.dropIn, "k3s.service.env") {
					u.dropIn += "EnvironmentFile=" + u.file + "\n"
				}
				return nil
			}
		}, "k3s has another setting", nil},
	} {
		onFakeClock(t, name, func(t *testing.T) {
			m := newMachine(t, nil)
			c.prepare(m)
			before := m.files()
			wantError(t, m.set(fake.NewCA().PEM()), c.cause)
			if got := m.restarts(); !slices.Equal(got, c.restarts) {
				t.Errorf("restarted %v, want %v", got, c.restarts)
			}
			m.wantFiles(before)
			m.wantProxy(factory)
			wantError(t, m.undo(), "nothing to undo")
		})
	}
}

func TestInterruptPutsEverythingBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t, nil)
		before := m.files()
		ctx, cancel := context.WithTimeout(t.Context(), settleTime+time.Second)
		defer cancel()
		wantError(t, m.host().Apply(ctx, fake.Must(m.planSet(siteURL, "")), time.Minute, io.Discard), "interrupted; everything was put back")
		m.wantFiles(before)
		m.wantProxy(factory)
	})
}

// killAt applies a plan until a step, of which each file and each command is one. It reports whether there were that many.
func (m *machine) killAt(step int, p *Plan) (killed bool) {
	commands := step - len(p.changes)
	m.beforeCommand = func(command string) error {
		if strings.HasPrefix(command, "systemctl show") {
			return nil
		}
		if commands--; commands >= 0 {
			return nil
		}
		if name, found := strings.CutPrefix(command, "systemctl restart "); found {
			m.units[strings.TrimSuffix(name, ".service")].pid = 0 // it was stopped, and not started
		}
		for _, c := range p.changes[min(step, len(p.changes)):] {
			m.must(m.host().write(c.before))
		}
		panic("killed")
	}
	defer func() { killed, m.beforeCommand = recover() != nil, nil }()
	_ = m.apply(p, nil)
	return false
}

func TestKilledAtEachStep(t *testing.T) {
	ca := fake.NewCA().PEM()
	for _, c := range []struct {
		name             string
		killUndo, setNow bool
		onSite           string
	}{
		{name: "set, then set", setNow: true},
		{name: "set, then undo"},
		{name: "undo, then undo", killUndo: true},
		{name: "undo, then set", killUndo: true, setNow: true},
		{name: "a set that is rolling back, then undo", onSite: "exit"},
	} {
		for step, more := 0, true; more; step++ {
			onFakeClock(t, fmt.Sprintf("%s/%d", c.name, step), func(t *testing.T) {
				more = false
				m := newMachine(t, nil)
				m.units["k3s"].onSite = c.onSite
				atFactory, plan := m.files(), fake.Must(m.planSet(siteURL, ca))
				if c.killUndo {
					m.must(m.apply(plan, nil))
					plan = fake.Must(m.host().PlanUndo(t.Context()))
				}
				if more = m.killAt(step, plan); !more {
					if step < 8 {
						t.Errorf("there were only %d steps", step)
					}
					return
				}
				if c.setNow {
					m.must(m.set(ca))
					m.wantProxy(site)
				}
				m.must(m.undo())
				if !c.killUndo || !c.setNow {
					m.wantProxy(factory)
					m.wantFiles(atFactory)
				}
			})
		}
	}
}

func TestOneRunAtATime(t *testing.T) {
	h := newMachine(t, nil).host()
	unlock := fake.Must(h.Lock())
	_, err := h.Lock()
	wantError(t, err, "another host-proxy is running")
	unlock()
	fake.Must(h.Lock())()
}

func TestJournalOfVersion1(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t, nil)
		m.Write("etc/default/host-proxy", "HTTPS_PROXY="+site)
		m.Write(journalFile, `{"version":1,"undo":[{"path":"/etc/default/host-proxy","exists":true,"content":"IyBvbGQK","mode":384,"uid":0,"gid":0}]}`)
		m.must(m.undo())
		if got := m.files()[environmentFile]; got != "-rw------- # old\n" {
			t.Errorf("undo has left %q", got)
		}
		m.Write(journalFile, `{"version":2}`)
		wantError(t, m.set(""), "from a later release")
	})
}
