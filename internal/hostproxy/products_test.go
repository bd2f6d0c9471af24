package hostproxy

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestDocker(t *testing.T) {
	const path, config = "/etc/docker/daemon.json", `{"log-driver": "local", "proxies": {"https-proxy": "` + factory + `", "no-proxy": "10.9.0.0/16"}}`
	withDocker := func(t *testing.T, config, flags, info string) *machine {
		m := newMachine(t, map[string]*fakeUnit{"docker": {execStart: "dockerd " + flags}})
		m.Write(path, config)
		m.dockerInfo = info
		return m
	}
	onFakeClock(t, "daemon.json is edited, and comes back whole", func(t *testing.T) {
		m := withDocker(t, config, "", "")
		before := m.files()
		m.wantProxy(factory)
		plan := fake.Must(m.planSet(siteURL, ""))
		m.must(m.apply(plan, nil))
		m.wantProxy(site)
		if got := m.host().text(path); got != "{\n  \"log-driver\": \"local\"\n}\n" || !strings.Contains(plan.Proxy.NoProxy, "10.9.0.0/16") {
			t.Errorf("daemon.json is %q, and NO_PROXY %s", got, plan.Proxy.NoProxy)
		}
		if again := fake.Must(m.planSet(siteURL, "")); !again.IsEmpty() || again.StopsContainers {
			t.Errorf("a second set would do this:\n%s", again)
		}
		m.must(m.undo())
		m.wantFiles(before)
	})
	onFakeClock(t, "undo keeps a later edit", func(t *testing.T) {
		m := withDocker(t, config, "", "")
		m.must(m.set(""))
		m.Write(path, `{"live-restore": true}`)
		m.must(m.undo())
		m.wantProxy(factory)
		if got := m.host().text(path); !strings.Contains(got, "live-restore") {
			t.Errorf("daemon.json is %s", got)
		}
	})
	for name, c := range map[string]struct {
		config, flags, info, refusal string
		stops                        bool
	}{
		"no live-restore":           {config: "", stops: true},
		"live-restore":              {config: `{"live-restore": true}`},
		"live-restore as a flag":    {flags: "--live-restore"},
		"live-restore not yet read": {config: `{"live-restore": true}`, info: `{"LiveRestoreEnabled": false}`, stops: true},
		"a proxy in a flag":         {flags: "--https-proxy=" + siteURL, refusal: "the flag --https-proxy,"},
		"a broken daemon.json":      {config: "{", refusal: "not valid JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := withDocker(t, c.config, c.flags, c.info).planSet(siteURL, "")
			if c.refusal != "" {
				wantError(t, err, c.refusal)
			} else if err != nil || plan.StopsContainers != c.stops {
				t.Errorf("got %v and the plan:\n%s", err, plan)
			}
		})
	}
}

func TestMicroK8s(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const path = "/var/snap/microk8s/current/args/containerd-env"
		m := newMachine(t, map[string]*fakeUnit{"snap.microk8s.daemon-containerd": {}})
		m.Write(path, "# HTTPS_PROXY=example\nexport HTTPS_PROXY="+factory+"\nNO_PROXY=a,\\\n10.7.0.0/16\nulimit -n 65536 || true\n")
		before := m.files()
		m.must(m.set(""))
		m.wantProxy(site)
		if got := m.host().text(path); strings.Count(got, turnedOff) != 3 || !strings.HasSuffix(got, "\nulimit -n 65536 || true\n") {
			t.Errorf("the script is:\n%s", got)
		}
		m.must(m.undo())
		m.wantFiles(before)
	})
}

func TestClusterRanges(t *testing.T) {
	for name, c := range map[string]struct{ unit, flags, file, content, want string }{
		"k3s's flags": {unit: "k3s-agent", flags: "k3s --cluster-cidr 10.50.0.0/16,fd00:50::/56 --cluster-domain=plant.local", want: "10.50.0.0/16 fd00:50::/56 10.43.0.0/16 .plant.local"},
		"RKE2's list": {
			unit: "rke2-server", file: "/etc/rancher/rke2/config.yaml.d/a.yaml", want: "10.51.0.0/16 10.52.0.0/16 10.53.0.0/16",
			content: "# cluster-cidr: 10.99.0.0/16\r\ncluster-cidr:\r\n  - \"10.51.0.0/16\"\r\n  - 10.52.0.0/16\r\nservice-cidr: '10.53.0.0/16'\r\n",
		},
		"k0s":      {unit: "k0scontroller", file: "/etc/k0s/k0s.yaml", content: "    podCIDR: 10.54.0.0/16\n", want: "10.54.0.0/16 10.96.0.0/12"},
		"kubeadm":  {unit: "kubelet", file: kubeadmManifests + "/kube-controller-manager.yaml", content: "- --cluster-cidr=10.55.0.0/16\n- --a=b", want: "10.55.0.0/16 10.96.0.0/12"},
		"MicroK8s": {unit: "snap.microk8s.daemon-kubelite", want: "10.1.0.0/16 10.152.183.0/24"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, map[string]*fakeUnit{c.unit: {execStart: c.flags}})
			if c.file != "" {
				m.Write(c.file, c.content)
			}
			services := fake.Must(m.host().find(t.Context()))
			for _, s := range services {
				if ranges, domains := m.host().cluster(s); s.name == c.unit && strings.Join(append(ranges, domains[2:]...), " ") != c.want {
					t.Errorf("got %v and %v, want %s", ranges, domains, c.want)
				}
			}
			if len(services) != 3 {
				t.Errorf("found %d services, want 3", len(services))
			}
		})
	}
}

func TestShow(t *testing.T) {
	m := newMachine(t, map[string]*fakeUnit{"crio": {environment: "HTTPS_PROXY=http://u:" + fake.Secret + "%@x"}, "k3s-agent": {}})
	m.units["k3s-agent"].pid = 0
	m.Write("etc/systemd/system/k3s.service.env", "HTTPS_PROXY="+siteURL+"\nCONTAINERD_HTTPS_PROXY="+factory)
	status := fake.Must(m.host().Show(t.Context()))
	for format, parts := range map[string][]string{
		"text": {"k3s: " + factory, "A restart would give " + site, "k3s/containerd: " + factory, "k3s-agent: not running", "disagree"},
		"json": {`"agree":false`, `"after_restart":{"proxy":"` + site},
		"prometheus": {
			`cloud_provider_host_proxy_info{proxy="` + factory + `",service="containerd"} 1`, `cloud_provider_host_proxy_info{proxy="invalid",service="crio"} 1`,
		},
	} {
		var out strings.Builder
		m.must(status.Write(&out, format))
		for _, part := range parts {
			if !strings.Contains(out.String(), part) || strings.Contains(out.String(), fake.Secret) {
				t.Errorf("want %s and no secret in:\n%s", part, &out)
			}
		}
	}
}
