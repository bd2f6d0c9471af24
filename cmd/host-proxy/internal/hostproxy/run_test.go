package hostproxy

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/explain"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestSetAndUndo(t *testing.T) {
	onMachine(t, "each undo goes back one set", func(m *fakeMachine) {
		m.add(exporterName, &fakeUnit{})
		m.add("crio", &fakeUnit{environment: []string{"HTTPS_PROXY=" + factory}, unset: []string{"https_proxy", "OTHER"}})
		atFactory, ca := m.picture(), fake.NewCA().PEM()
		m.want(m.undo(), AsItWas, "nothing to undo")

		r := m.set(siteURL, ca)
		m.want(r, AsAsked, "--proxy-https 'http://USER:PASSWORD@site.example:8080'", "--proxy-cert", "Helm jobs")
		m.wantProxy(siteURL, "containerd", "crio", "k3s")
		m.wantRestarted("containerd", "crio", "k3s", exporterName)
		if !r.AddedUndoStep || !r.HasPassword || r.Proxy != "http://site.example:8080" {
			m.t.Errorf("the report is %+v", r)
		}
		atSite := m.picture()
		for name, file := range atSite.files {
			if strings.Contains(file, "tech:") && !strings.Contains(file, "----- ") {
				m.t.Errorf("others can read the password in %s: %s", name, file)
			}
			if name != bundle && atFactory.files[name] != "" && atFactory.files[name] != file {
				m.t.Errorf("%s is a service's own, and has changed", name)
			}
		}
		if !strings.Contains(atSite.files[dropInDir("crio.service")+dropInName], " OTHER ") || !strings.Contains(atSite.files[exporterProxyFile], siteURL) {
			m.t.Errorf("want crio's own UnsetEnvironment kept, and the exporter's file written: %q", atSite.files)
		}

		m.addresses = append(m.addresses, "198.51.100.8/24", "198.51.100.9/32")
		m.want(m.set(siteURL, ca), AsAsked, "Nothing to change")
		m.wantRestarted()

		m.want(m.set("", ""), AsAsked, "--disable-proxy --proxy-cert")
		m.wantProxy("", "containerd", "crio", "k3s")
		if strings.Contains(m.text(bundle), ca) {
			m.t.Error("the site's CA is still trusted")
		}
		m.want(m.undo(), AsAsked)
		m.wantPicture(atSite)
		m.restarted = nil
		m.want(m.undo(), AsAsked)
		m.wantPicture(atFactory)
		m.wantRestarted("containerd", "crio", "k3s", exporterName)
		m.want(m.undo(), AsItWas, "nothing to undo")
	})
	onMachine(t, "a dry run changes nothing", func(m *fakeMachine) {
		before, o := m.picture(), m.options()
		o.DryRun = true
		site := Site{Proxy: fetch.Proxy{HTTPS: siteURL}, Roots: fake.NewCA().PEM()}
		m.want(m.heard(Set(m.t.Context(), m.host(), site, explain.Network{}, o)), AsAsked, "restart   k3s", "dry run")
		m.wantPicture(before)
	})
	onMachine(t, "one run at a time", func(m *fakeMachine) {
		unlock := fake.Must(m.host().Lock())
		m.want(m.set(siteURL, ""), AsItWas, "another host-proxy is running")
		unlock()
		m.want(m.set(siteURL, ""), AsAsked)
	})
}

func TestUntidyMachinesThatWork(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*fakeMachine)
		onSite  []string
		says    string
	}{
		"a service that had failed for lack of the proxy": {prepare: func(m *fakeMachine) {
			m.units["k3s"].refuses = factory
			m.systemctl("restart", "k3s")
		}, onSite: []string{"k3s"}},
		"one that was stuck in its start": {prepare: func(m *fakeMachine) {
			m.units["k3s"].refuses, m.units["k3s"].fault = factory, hangs
			m.systemctl("restart", "k3s")
		}, onSite: []string{"k3s"}},
		"a stopped one that another wants": {prepare: func(m *fakeMachine) {
			m.units["containerd"].wants = "k3s"
			m.stop("k3s")
		}, says: "Stopping k3s"},
		"a drop-in that sorts last": {prepare: func(m *fakeMachine) {
			m.Write(dropInDir("k3s.service")+"zzzzzz.conf", "EnvironmentFile="+k3sEnv+"\n")
			m.systemctl("daemon-reload", "")
		}, onSite: []string{"k3s"}},
		"k3s under another name": {prepare: func(m *fakeMachine) {
			m.add("k3s-edge", &fakeUnit{files: []string{k3sEnv}})
			m.add("k3s-backup", &fakeUnit{refuses: siteURL})
		}, onSite: []string{"k3s", "k3s-edge"}},
		"a container's shim": {prepare: func(m *fakeMachine) {
			m.units["k3s"].script, m.units["k3s"].childName = []string{"HTTPS_PROXY=" + other}, "containerd-shim"
		}, onSite: []string{"k3s"}},
		"a script that adds to NO_PROXY": {prepare: func(m *fakeMachine) {
			m.units["k3s"].script = []string{"KUBE_NO_PROXY=a.example"}
		}, onSite: []string{"k3s"}},
		"the exporter's file is a link to k3s's": {prepare: func(m *fakeMachine) {
			m.must(os.Symlink(m.Path(k3sEnv), m.Path(exporterProxyFile)))
		}, onSite: []string{"k3s"}, says: "replace   " + exporterProxyFile},
		"the exporter does not start again": {prepare: func(m *fakeMachine) {
			m.add(exporterName, &fakeUnit{files: []string{exporterProxyFile}, refuses: siteURL})
		}, onSite: []string{"k3s"}, says: "The exporter does not follow"},
		"the exporter's file cannot be written": {prepare: func(m *fakeMachine) {
			m.failOn("write " + m.Path(exporterProxyFile))
		}, says: "The exporter does not follow: it broke"},
		"a CA was appended by hand": {prepare: func(m *fakeMachine) {
			m.Write(bundle, m.text(bundle)+"# ours\n"+fake.NewCA().PEM())
		}, says: "dropped 1 CA"},
		"Flatcar": {prepare: func(m *fakeMachine) {
			m.must(os.Rename(m.Path(anchors+"factory.crt"), m.Path("etc/ssl/certs/factory.pem")))
			m.must(os.RemoveAll(m.Path("usr")))
		}, says: "/etc/ssl/certs/host-proxy.pem"},
		"installations that it does not know": {prepare: func(m *fakeMachine) {
			m.add("snap.k8s.kubelet", &fakeUnit{})
			m.addProcess("dockerd", "mirantis", 1, nil)
		}, says: "dockerd in mirantis.service, which host-proxy does not know, and has not changed.\n    systemctl edit 'mirantis.service'"},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			c.prepare(m)
			before, trusted := m.picture(), parseCertificates(m.text(bundle))
			ca := fake.NewCA().PEM()
			m.want(m.set(siteURL, ca), AsAsked, c.says)
			m.wantProxy(siteURL, append(c.onSite, "containerd")...)
			if got := parseCertificates(m.text(bundle)); !maps.Equal(got, trusted.with(parseCertificates(ca))) {
				m.t.Errorf("the bundle has %d CAs, want the site's beside the %d that it had", len(got), len(trusted))
			}
			if m.text(k3sEnv) != strings.SplitN(before.files[k3sEnv], " ", 2)[1] {
				m.t.Errorf("k3s's file is now %q", m.text(k3sEnv))
			}
			m.want(m.undo(), AsAsked)
			m.wantPicture(before)
		})
	}
}

func TestFailuresLeaveTheMachineAsItWas(t *testing.T) {
	refuses := func(name string, f fault) func(*fakeMachine) {
		return func(m *fakeMachine) { m.units[name].refuses, m.units[name].fault = siteURL, f }
	}
	all := []string{"containerd", "k3s", "containerd", "k3s"}
	for name, c := range map[string]struct {
		prepare   func(*fakeMachine)
		says      string
		restarted []string
	}{
		"a service that hangs":         {refuses("k3s", hangs), "k3s did not start within 20s", all},
		"a service that crashes later": {refuses("k3s", crashesLater), "k3s is failed", all},
		"the first service exits":      {refuses("containerd", exits), "containerd did not start", []string{"containerd", "containerd"}},
		"a unit requires the one that fails": {func(m *fakeMachine) {
			m.add("app", &fakeUnit{requires: "k3s"})
			m.add("report", &fakeUnit{requires: "app"})
			refuses("k3s", exits)(m)
		}, "Starting report", all},
		"a script sets the old proxy": {func(m *fakeMachine) {
			m.units["k3s"].script = []string{"HTTPS_PROXY=" + factory}
			m.systemctl("restart", "k3s")
		}, `the process "child" of k3s has the proxy ` + factory, all},
		"its files were edited after its start": {func(m *fakeMachine) {
			m.Write(k3sEnv, m.text(k3sEnv)+"HTTPS_PROXY="+other+"\nNO_PROXY=new.example\n")
			refuses("k3s", exits)(m)
		}, "Everything was put back", append(all, "k3s")},
		"a service that is broken everywhere": {func(m *fakeMachine) {
			m.add("database", &fakeUnit{environment: []string{"FTP_PROXY=" + other}, refuses: other})
			m.units["k3s"].requires = "database"
			m.end("k3s", "failed")
		}, "k3s did not start", all},
		"a masked service":              {func(m *fakeMachine) { m.units["k3s"].masked = true }, "systemctl unmask k3s", nil},
		"the trust store's tool fails":  {func(m *fakeMachine) { m.failOn("update-ca-certificates") }, "it broke", nil},
		"the trust store has no tool":   {func(m *fakeMachine) { m.missing = "update-ca-certificates" }, "is not installed", nil},
		"systemd does not reload":       {func(m *fakeMachine) { m.failOn("daemon-reload") }, "at its next start k3s would have", nil},
		"the journal cannot be written": {func(m *fakeMachine) { m.failOn("journal.json") }, "Nothing was changed", nil},
		"a file cannot be written":      {func(m *fakeMachine) { m.failOn("k3s.service.d") }, "it broke", nil},
		"a directory is a file":         {func(m *fakeMachine) { m.Write("etc/systemd/system/k3s.service.d", "") }, "not a directory", nil},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			c.prepare(m)
			before := m.picture()
			m.restarted = nil
			m.want(m.set(siteURL, fake.NewCA().PEM()), AsItWas, c.says)
			m.wantRestarted(c.restarted...)
			m.wantPicture(before)
			m.want(m.undo(), AsItWas, "nothing to undo")
		})
	}
}

func TestNeitherAsAskedNorAsItWas(t *testing.T) {
	breakForGood := func(m *fakeMachine) {
		m.add("database", &fakeUnit{environment: []string{"FTP_PROXY=" + other}, refuses: other})
		m.units["k3s"].requires = "database"
	}
	onMachine(t, "undo finishes once it is mended", func(m *fakeMachine) {
		breakForGood(m)
		before := m.picture()
		m.want(m.set(siteURL, ""), Neither, "neither as asked nor as it was: k3s is inactive", "run host-proxy undo")
		if !fake.Must(Show(m.t.Context(), m.host())).Unfinished {
			m.t.Error("show does not say that the set is unfinished")
		}
		m.units["k3s"].requires = ""
		m.want(m.undo(), AsAsked)
		m.wantPicture(before)
	})
	onMachine(t, "stopping the broken service lets set go on", func(m *fakeMachine) {
		m.units["k3s"].refuses = siteURL
		m.beforeEffect = func(what string) error {
			if strings.HasPrefix(what, "remove") {
				m.units["k3s"].refuses = factory
			}
			return nil
		}
		m.want(m.set(siteURL, ""), Neither, "systemctl stop k3s; systemctl reset-failed k3s")
		m.stop("k3s")
		m.want(m.set(siteURL, ""), AsAsked)
		m.wantProxy(siteURL, "containerd")
		if state := m.units["k3s"].state; state != "inactive" {
			m.t.Errorf("k3s is %s", state)
		}
	})
}

func TestUndoIsJudgedToo(t *testing.T) {
	for name, c := range map[string]struct {
		afterSet func(*fakeMachine)
		says     string
	}{
		"a service does not start":          {func(m *fakeMachine) { m.units["k3s"].refuses = factory }, "k3s did not start"},
		"its own file has the site's proxy": {func(m *fakeMachine) { m.Write(k3sEnv, "HTTPS_PROXY="+siteURL) }, "at its next start k3s"},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			m.want(m.set(siteURL, ""), AsAsked)
			c.afterSet(m)
			m.systemctl("restart", "k3s")
			before := m.picture()
			m.want(m.undo(), AsItWas, c.says)
			m.wantPicture(before)
		})
	}
	onMachine(t, "a CA that was trusted before the set stays", func(m *fakeMachine) {
		ca := fake.NewCA().PEM()
		m.Write(bundle, m.text(bundle)+ca)
		before := m.picture()
		m.want(m.set(siteURL, ca), AsAsked)
		m.want(m.undo(), AsAsked)
		m.wantPicture(before)
	})
}

func TestInterruptPutsEverythingBack(t *testing.T) {
	onMachine(t, "during the watch", func(m *fakeMachine) {
		before := m.picture()
		ctx, cancel := context.WithTimeout(m.t.Context(), time.Second)
		defer cancel()
		r := Set(ctx, m.host(), Site{Proxy: fetch.Proxy{HTTPS: siteURL}}, explain.Network{}, m.options())
		m.want(m.heard(r), AsItWas, "interrupted. Everything was put back")
		m.wantPicture(before)
	})
}

// undoAll checks that no earlier state has been lost.
func (m *fakeMachine) undoAll(atFactory picture, most int) {
	m.t.Helper()
	for range most {
		if r := m.undo(); r.ExitStatus != AsAsked {
			m.want(r, AsItWas, "nothing to undo")
			break
		}
	}
	m.wantPicture(atFactory)
}

func TestKilledAtEachStep(t *testing.T) {
	for _, c := range []struct {
		name                        string
		killUndo, setNow, rollsBack bool
	}{
		{name: "set, then set", setNow: true},
		{name: "set, then undo"},
		{name: "undo, then undo", killUndo: true},
		{name: "undo, then set", killUndo: true, setNow: true},
		{name: "a set that is rolling back, then undo", rollsBack: true},
	} {
		step := 0
		for killed := true; killed; step++ {
			killed = false
			onMachine(t, fmt.Sprint(c.name, "/", step), func(m *fakeMachine) {
				m.add("app", &fakeUnit{requires: "k3s"})
				m.Write(bundle, m.text(bundle)+fake.NewCA().PEM())
				if c.rollsBack {
					m.units["k3s"].refuses = siteURL
				}
				atFactory, ca := m.picture(), fake.NewCA().PEM()
				command := func() Report { return m.set(siteURL, ca) }
				if c.killUndo {
					m.want(command(), AsAsked)
					command = m.undo
				}
				_, killed = m.killAt(step, command)
				if c.setNow {
					m.want(m.set(siteURL, ca), AsAsked)
					m.wantProxy(siteURL, "containerd", "k3s")
				}
				m.undoAll(atFactory, 1)
			})
		}
		if step < 12 {
			t.Errorf("%s has only %d steps", c.name, step)
		}
	}
}

// TestExitTable runs random commands, kills and faults, and holds each exit status against the machine.
func TestExitTable(t *testing.T) {
	seen := map[ExitStatus]int{}
	for seed := range uint64(25) {
		onMachine(t, fmt.Sprint("seed ", seed), func(m *fakeMachine) {
			s := sequence{fakeMachine: m, random: rand.New(rand.NewPCG(seed, 0)), cas: []string{"", fake.NewCA().PEM(), fake.NewCA().PEM()}}
			m.add("app", &fakeUnit{requires: "k3s"})
			m.Write(bundle, m.text(bundle)+fake.NewCA().PEM())
			s.settled = m.picture()
			atFactory := s.settled
			for range 12 {
				s.step(seen)
			}
			s.units["k3s"].refuses, s.units["containerd"].refuses = "", ""
			s.undoAll(atFactory, 13)
		})
	}
	if seen[AsAsked] < 20 || seen[AsItWas] < 20 || seen[Neither] < 3 {
		t.Errorf("too few commands have ended in each way: %v", seen)
	}
}

// sequence is a model of what the commands so far have promised.
type sequence struct {
	*fakeMachine
	random *rand.Rand
	cas    []string
	// settled is the machine when no command was unfinished, and earlier has it before each set that can be undone.
	settled picture
	earlier []picture
	// setIsUnfinished is set if an undo would take back an unfinished set, and not the last one that succeeded.
	setIsUnfinished bool
}

func (s *sequence) step(seen map[ExitStatus]int) {
	pick := func(choices ...string) string { return choices[s.random.IntN(len(choices))] }
	if s.random.IntN(2) == 0 {
		u := s.units[pick("k3s", "containerd")]
		u.refuses, u.fault = pick("", "", factory, siteURL, other), fault(s.random.IntN(3))
	}
	isSet, proxy, ca := s.random.IntN(3) > 0, pick(siteURL, other, ""), pick(s.cas...)
	command := s.undo
	if isSet {
		command = func() Report { return s.set(proxy, ca) }
	}
	before, journalBefore := s.picture(), s.text(journalFile)
	r, killed := s.killAt(s.random.IntN(80), command)
	now, unfinished := s.picture(), fake.Must(Show(s.t.Context(), s.host())).Unfinished
	if killed || r.ExitStatus == Neither {
		s.setIsUnfinished = s.setIsUnfinished || isSet && s.text(journalFile) != journalBefore
		if !unfinished && (!killed || !maps.Equal(now.files, before.files)) {
			s.t.Fatalf("show does not say that a command is unfinished:\n%s", &s.said)
		}
		if !killed {
			seen[Neither]++
		}
		return
	}
	seen[r.ExitStatus]++
	switch last := len(s.earlier) - 1; {
	case unfinished:
		s.t.Fatalf("a command is unfinished after exit %d:\n%s", r.ExitStatus, &s.said)
	case r.ExitStatus == AsItWas:
		s.wantPicture(s.settled)
	case isSet:
		s.wantProxy(proxy, "containerd", "k3s")
		if _, running := now.running["app"]; !running || !strings.Contains(now.files[bundle], ca) {
			s.t.Fatalf("app is down, or the CA is not trusted:\n%s", &s.said)
		}
		if !maps.Equal(now.files, s.settled.files) {
			s.earlier = append(s.earlier, s.settled)
		}
	case s.setIsUnfinished:
		s.wantPicture(s.settled)
	default:
		s.wantPicture(s.earlier[last])
		s.earlier = slices.Delete(s.earlier, last, last+1)
	}
	s.settled, s.setIsUnfinished = now, false
}
