package hostproxy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// byHand names what host-proxy cannot change, each with a command that changes its proxy and nothing else.
func (p *plan) byHand(ctx context.Context, m machine, proxy fetch.Proxy) []Task {
	h := p.host
	shown := fetch.Proxy{
		HTTP: withPlaceholder(proxy.HTTP), HTTPS: withPlaceholder(proxy.HTTPS), NoProxy: settingOf(proxy).NoProxy,
	}
	var tasks []Task
	add := func(what string, commands ...string) { tasks = append(tasks, Task{what, commands}) }

	if s, _ := m.representative(); s.kubernetes {
		add("If the cluster is connected to Azure Arc, its agents. CA_FILE has the CA of a proxy that inspects TLS. "+
			"With no such proxy, give any public CA: if the flag is left out, they go on trusting the old one.",
			arcCommand(shown, clusterOf(h, s).ranges))
	}
	if h.Has("azcmagent") && proxy.HTTPS == "" {
		add("This machine's Azure Arc agent. An HTTPS_PROXY of its services then applies again.",
			"azcmagent config clear proxy.url")
	} else if h.Has("azcmagent") {
		add("This machine's Azure Arc agent, which cannot send a proxy password.",
			"azcmagent config set proxy.url "+quote(label(proxy.HTTPS)))
	}
	manifests := h.Glob(kubeadmManifests+"/kube-apiserver.yaml", kubeadmManifests+"/kube-controller-manager.yaml",
		kubeadmManifests+"/kube-scheduler.yaml")
	if manifests != nil {
		add("kubeadm's static pods and kube-proxy, which have the proxy that kubeadm ran with. "+
			"Each pod restarts, and whoever may read it sees a password.", kubeadmCommands(shown, manifests)...)
	}
	for _, name := range m.unknown {
		add(name+", which host-proxy does not know, and has not changed.", unknownCommand(name))
	}
	for _, name := range p.filesNamingOldProxy(m, proxy, manifests) {
		add(name+", which names an earlier proxy. Put no password in a file that all can read.", "sudoedit "+quote(name))
	}
	if other := exportersOtherProxyFile(ctx, h); other != "" {
		add("The exporter, which takes its proxy from "+other+" instead of "+exporterProxyFile+".",
			"sudoedit /etc/default/"+exporterName)
	}
	return tasks
}

// arcCommand gives every flag, since one that is left out keeps its old value.
func arcCommand(proxy fetch.Proxy, clusterRanges []string) string {
	flags := "--disable-proxy"
	if proxy.HTTPS != "" {
		skipped := listItems(proxy.NoProxy)
		for _, item := range append(clusterRanges, "kubernetes.default.svc", ".svc.cluster.local", ".svc") {
			if !slices.Contains(skipped, item) {
				skipped = append(skipped, item)
			}
		}
		flags = fmt.Sprintf("--proxy-https %s --proxy-http %s --proxy-skip-range %s",
			quote(proxy.HTTPS), quote(cmp.Or(proxy.HTTP, proxy.HTTPS)), quote(strings.Join(skipped, ",")))
	}
	return "az connectedk8s update --resource-group GROUP --name CLUSTER " + flags + " --proxy-cert CA_FILE"
}

// kubeadmCommands change only the variables. kubeadm itself would write the manifests anew, without their edits.
func kubeadmCommands(proxy fetch.Proxy, manifests []string) []string {
	var changes []string
	want := environmentFor(proxy)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY"} {
		if want[name] != "" {
			changes = append(changes, name+"="+quote(want[name]))
		} else {
			changes = append(changes, name+"-")
		}
		changes = append(changes, strings.ToLower(name)+"-")
	}
	variables := strings.Join(changes, " ")
	// The new file is made outside the directory, which the kubelet watches. kubectl prints nothing if nothing changes.
	const temporary = "/etc/kubernetes/manifest.new"
	return []string{
		fmt.Sprintf(`(umask 077; for f in %s; do kubectl set env --local -o yaml -f "$f" %s >%s && `+
			`test -s %[3]s && mv %[3]s "$f"; done; rm -f %[3]s)`, strings.Join(manifests, " "), variables, temporary),
		"kubectl -n kube-system set env daemonset/kube-proxy " + variables,
	}
}

// unknownCommand opens the place where the variables of an unknown installation go.
func unknownCommand(installation string) string {
	unit := installation[strings.LastIndexByte(installation, ' ')+1:]
	if !strings.HasPrefix(unit, "snap.") && !strings.HasSuffix(unit, ".service") {
		return "# Set HTTPS_PROXY and NO_PROXY wherever it is started, and start it again."
	}
	return fmt.Sprintf("systemctl edit %s  # under [Service], add EnvironmentFile=-%s; it applies at the next start",
		quote(unit), environmentFile)
}

// quote is for a shell, and for PowerShell.
func quote(value string) string {
	return "'" + strings.ReplaceAll(value, "'", "") + "'"
}
