package hostproxy

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestDocker(t *testing.T) {
	const path = "/etc/docker/daemon.json"
	const withProxy = `{"log-driver": "local", "proxies": {"https-proxy": "` + factory + `", "no-proxy": "10.9.0.0/16"}}`
	onMachine(t, "daemon.json is edited, and comes back whole", func(m *fakeMachine) {
		m.add("docker", &fakeUnit{})
		m.Write(path, withProxy)
		m.stopContainers = true
		before := m.picture()
		m.want(m.set(siteURL, ""), AsAsked, "10.9.0.0/16")
		m.wantProxy(siteURL, "docker")
		if got := m.text(path); got != "{\n  \"log-driver\": \"local\"\n}\n" {
			m.t.Errorf("daemon.json is %q", got)
		}
		m.stopContainers = false
		m.want(m.set(siteURL, ""), AsAsked, "Nothing to change")
		m.want(m.undo(), AsItWas, "--stop-containers")
		m.stopContainers = true
		m.want(m.undo(), AsAsked)
		m.wantPicture(before)
	})
	onMachine(t, "undo keeps a later edit", func(m *fakeMachine) {
		m.add("docker", &fakeUnit{commandLine: "dockerd --live-restore"})
		m.Write(path, withProxy)
		m.want(m.set(siteURL, ""), AsAsked)
		m.Write(path, `{"debug": true}`)
		m.want(m.undo(), AsAsked)
		if got := m.text(path); !strings.Contains(got, "debug") || !strings.Contains(got, factory) {
			m.t.Errorf("daemon.json is %s", got)
		}
	})
	const notLive = `{"ServerVersion": "28", "Swarm": {"LocalNodeState": "inactive"}}`
	for name, c := range map[string]struct {
		config, flags, info string
		status              ExitStatus
		says                string
	}{
		"live-restore":              {config: `{"live-restore": true}`},
		"live-restore as a flag":    {flags: "--live-restore"},
		"live-restore not yet read": {config: `{"live-restore": true}`, info: notLive, status: AsItWas, says: `set "live-restore": true`},
		"a node of a swarm":         {info: strings.Replace(notLive, "inactive", "active", 1), status: AsItWas, says: "give --stop-containers. Nothing"},
		"a proxy in a flag":         {flags: "--https-proxy=" + siteURL, status: AsItWas, says: "the flag --https-proxy,"},
		"a broken daemon.json":      {config: "{", status: AsItWas, says: "not valid JSON"},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			m.add("docker", &fakeUnit{commandLine: "dockerd " + c.flags})
			m.Write(path, c.config)
			m.dockerInfo = c.info
			m.want(m.set(siteURL, ""), c.status, c.says)
		})
	}
}

func TestMicroK8s(t *testing.T) {
	onMachine(t, "its script's lines are turned off", func(m *fakeMachine) {
		const path, name = "/var/snap/microk8s/current/args/containerd-env", "snap.microk8s.daemon-containerd"
		m.add(name, &fakeUnit{})
		m.Write(path, "# HTTPS_PROXY=example\nNO_PROXY=a,\\\n10.7.0.0/16\nulimit -n 65536 || true\n")
		before := m.picture()
		m.want(m.set(siteURL, ""), AsAsked, "10.7.0.0/16")
		m.wantProxy(siteURL, name)
		if got := m.text(path); strings.Count(got, turnedOff) != 2 || !strings.HasSuffix(got, "\nulimit -n 65536 || true\n") {
			m.t.Errorf("the script is:\n%s", got)
		}
		m.want(m.undo(), AsAsked)
		m.wantPicture(before)
	})
}

func TestNoProxy(t *testing.T) {
	onMachine(t, "the whole list", func(m *fakeMachine) {
		m.Write(k3sEnv, m.text(k3sEnv)+"K3S_URL=https://Control.example:6443\nNO_PROXY=node-2\n")
		const own = ".cluster.local,.svc,10.42.0.0/16,10.43.0.0/16,127.0.0.1,169.254.169.254,198.51.100.0/24,::1,control.example,edge-7,localhost"
		want := func(r Report, items string) {
			m.t.Helper()
			m.want(r, AsAsked)
			if !slices.Equal(slices.Sorted(strings.SplitSeq(r.NoProxy, ",")), slices.Sorted(strings.SplitSeq(items, ","))) {
				m.t.Errorf("NO_PROXY is\n%s, want\n%s", r.NoProxy, items)
			}
		}
		const kept = ",.factory.example,172.20.0.0/16,node-2"
		want(m.set(siteURL, ""), own+kept+",.site.example")
		want(m.setSite(Site{Proxy: fetch.Proxy{HTTPS: other}}), own)
		m.want(m.set("", ""), AsAsked)
		want(m.setSite(Site{Proxy: fetch.Proxy{HTTPS: other, NoProxy: ".other.example"}, KeepNoProxy: true}), own+kept+",.other.example")
	})
	for name, c := range map[string]struct{ unit, flags, file, content, want string }{
		"k3s's flags": {
			unit: "k3s-agent", flags: "k3s --cluster-cidr 10.50.0.0/16,fd00:50::/56 --cluster-domain=plant.local --server https://[fd00::1]:6443",
			want: "10.50.0.0/16 fd00:50::/56 10.43.0.0/16 .plant.local fd00::1",
		},
		"RKE2's list": {
			unit: "rke2-server", file: "/etc/rancher/rke2/config.yaml.d/a.yaml", want: "10.51.0.0/16 10.52.0.0/16 10.53.0.0/16 first.example",
			content: "\ufeffserver: \"https://first.example:9345\"\r\n# cluster-cidr: 10.99.0.0/16\r\ncluster-cidr:\r\n  - \"10.51.0.0/16\"\r\n  - 10.52.0.0/16\r\nservice-cidr: '10.53.0.0/16'\r\n",
		},
		"k0s":     {unit: "k0scontroller", file: "/etc/k0s/k0s.yaml", content: "    podCIDR: 10.54.0.0/16\n", want: "10.54.0.0/16 10.96.0.0/12"},
		"kubeadm": {unit: "kubelet", file: kubeadmManifests + "/kube-controller-manager.yaml", content: "- --cluster-cidr=10.55.0.0/16\n- --a=b", want: "10.55.0.0/16 10.96.0.0/12"},
		"a kubeconfig in a variable": {
			unit: "kubelet", flags: "kubelet $ARGS", file: "/srv/kubeconfig", content: "- cluster:\n    server: https://api.example\n", want: "10.96.0.0/12 api.example",
		},
		"MicroK8s": {unit: "snap.microk8s.daemon-kubelite", want: "10.1.0.0/16 10.152.183.0/24"},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			m.add(c.unit, &fakeUnit{commandLine: c.flags, environment: []string{"ARGS=--kubeconfig=/srv/kubeconfig"}})
			if c.file != "" {
				m.Write(c.file, c.content)
			}
			s, _ := fake.Must(look(m.t.Context(), m.host())).service(c.unit + ".service")
			found := clusterOf(m.host(), s)
			if got := strings.Join(slices.Concat(found.ranges, found.domains[2:], found.apiServers), " "); got != c.want {
				m.t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestCheckWithEachServicesSettings(t *testing.T) {
	w := fake.StartFor(t, fake.Machine{Hosts: map[string]http.Handler{"registry.example": fake.Reply(http.StatusOK, "")}})
	w.AddProxy(siteURL, &fake.Proxy{UserPassword: "tech:" + fake.Secret})
	now := time.Now()
	check := &Check{Targets: fake.Must(config.AddTarget(nil, "https://registry.example/v2/")), Timeout: time.Minute}
	site := Site{Proxy: fetch.Proxy{HTTPS: siteURL}, Roots: w.CA.PEM(), Check: check}
	ownStore := []string{"SSL_CERT_FILE=/etc/own/ca.pem", "SSL_CERT_DIR=/etc/own"}
	for name, c := range map[string]struct {
		prepare   func(*fakeMachine, *Site)
		status    ExitStatus
		says      string
		restarted int
	}{
		"it passes":        {func(*fakeMachine, *Site) {}, AsAsked, "1 of 1 checks passed", 2},
		"the CA is absent": {func(_ *fakeMachine, s *Site) { s.Roots = "" }, AsItWas, "is not trusted", 0},
		"NO_PROXY matches": {func(_ *fakeMachine, s *Site) { s.Proxy.NoProxy = ".example" }, AsItWas, "no URL went through the proxy", 0},
		"only the last set's CA passes": {func(m *fakeMachine, s *Site) {
			m.want(m.setSite(*s), AsAsked)
			s.Roots = ""
		}, AsItWas, "the CA of the last set", 2},
		"a bundle of its own":      {func(m *fakeMachine, _ *Site) { m.units["k3s"].environment = ownStore[:1] }, AsAsked, "", 2},
		"a trust store of its own": {func(m *fakeMachine, _ *Site) { m.units["k3s"].environment = ownStore }, AsItWas, "add the CA to its SSL_CERT_FILE", 0},
		"one that a script sets":   {func(m *fakeMachine, _ *Site) { m.units["k3s"].script = ownStore }, AsItWas, "with the settings of k3s", 4},
	} {
		onMachine(t, name, func(m *fakeMachine) {
			time.Sleep(time.Until(now)) // for the dates of the certificates
			m.network = w.Host()
			site := site
			c.prepare(m, &site)
			m.want(m.setSite(site), c.status, c.says)
			if len(m.restarted) != c.restarted {
				m.t.Errorf("restarted %v", m.restarted)
			}
		})
	}
}

func TestByHand(t *testing.T) {
	onMachine(t, "the files that name the old proxy", func(m *fakeMachine) {
		named := map[string]string{
			"/etc/apt/apt.conf.d/95proxy": `Acquire::https::Proxy "` + factory + `/";`,
			"/etc/dnf/dnf.conf":           "proxy=http://older.example:1\nproxy_password=" + fake.Secret,
			"/etc/profile.d/proxy.sh":     "export https_proxy=factory.example:3128",
			"/etc/vendor/agent.yml":       "proxyHost: factory.example\nproxyPort: 3128",
			"/root/.docker/config.json":   `{"proxies": {"default": {"httpsProxy": "` + factory + `"}}}`,
		}
		for name, content := range named {
			m.Write(name, content)
		}
		m.Write("/etc/hosts", "192.0.2.1 factory.example")
		m.Write("/etc/environment", "# HTTPS_PROXY="+factory+"\nHTTPS_PROXY=http://site.example:8080\nNO_PROXY=factory.example")
		m.Write(kubeadmManifests+"/kube-apiserver.yaml", "value: "+factory)
		r := m.set(siteURL, "")
		m.want(r, AsAsked, "kubectl set env --local")
		commands := ""
		for _, task := range r.ByHand {
			commands += strings.Join(task.Commands, "\n") + "\n"
		}
		for name := range named {
			if !strings.Contains(commands, "sudoedit '"+name+"'") {
				m.t.Errorf("%s is not named", name)
			}
		}
		if strings.Count(commands, "sudoedit") != len(named) || strings.Contains(commands, "kubeadm") {
			m.t.Errorf("the commands are:\n%s", commands)
		}
	})
}

func TestShow(t *testing.T) {
	onMachine(t, "each format", func(m *fakeMachine) {
		m.add("crio", &fakeUnit{environment: []string{"HTTPS_PROXY=http://u:" + fake.Secret + "%@x", "NO_PROXY=a,http://u:" + fake.Secret + ",x@y"}})
		m.add("kubelet", &fakeUnit{environment: []string{"HTTPS_PROXY=" + factory}, script: []string{"HTTPS_PROXY=" + other}})
		m.add("snap.docker.dockerd", &fakeUnit{})
		m.add("k3s-agent", &fakeUnit{})
		m.stop("k3s-agent")
		m.Write(k3sEnv, "HTTPS_PROXY="+siteURL+"\nCONTAINERD_HTTPS_PROXY="+factory)
		status := fake.Must(Show(m.t.Context(), m.host()))
		for format, parts := range map[string][]string{
			"text": {
				"k3s: " + factory, "A restart would give http://site.example:8080", "k3s/containerd: " + factory,
				"kubelet/child: " + other, "k3s-agent: not running", "snap.docker.dockerd: host-proxy does not know", "disagree",
			},
			"json": {`"agree":false`, `"after_restart":{"proxy":"http://site.example:8080"`, `"unfinished":false`},
			"prometheus": {
				`cloud_provider_host_proxy_info{proxy="` + factory + `",service="containerd"} 1`,
				`cloud_provider_host_proxy_info{proxy="invalid",service="crio"} 1`,
			},
		} {
			var out strings.Builder
			m.must(status.Write(&out, format))
			for _, part := range parts {
				if !strings.Contains(out.String(), part) || strings.Contains(out.String(), fake.Secret) {
					m.t.Errorf("want %s and no secret in:\n%s", part, &out)
				}
			}
		}
	})
}
