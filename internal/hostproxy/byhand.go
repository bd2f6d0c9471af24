package hostproxy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// ByHand names what host-proxy cannot change, each with the command that does. After
// an undo it goes by what the services then have, so before one it has nothing to say.
func (h Host) ByHand(ctx context.Context, p *Plan, applied bool) string {
	proxy, services := p.Proxy, p.services
	if p.isUndo {
		if services, _ = h.find(ctx); !applied || services == nil {
			return ""
		}
		i := slices.IndexFunc(services, func(s service) bool { return s.kubernetes })
		proxy = services[max(i, 0)].next.proxy()
	}
	shown := fetch.Proxy{
		HTTP: withPlaceholder(proxy.HTTP), HTTPS: withPlaceholder(proxy.HTTPS), NoProxy: settingOf(proxy).NoProxy,
	}

	var text strings.Builder
	item := func(what string, commands ...string) {
		fmt.Fprintf(&text, "- %s\n    %s\n", what, strings.Join(commands, "\n    "))
	}
	if slices.ContainsFunc(services, func(s service) bool { return s.kubernetes }) {
		item("If the cluster is connected to Azure Arc, its agents:", arcCommand(shown, h.caAfter(p)))
	}
	if h.Has("azcmagent") && proxy.HTTPS == "" {
		item("This machine's Azure Arc agent:", "azcmagent config clear proxy.url")
	} else if h.Has("azcmagent") {
		item("This machine's Azure Arc agent, which cannot send a proxy password:",
			"azcmagent config set proxy.url "+label(proxy.HTTPS))
	}
	if h.exists(kubeadmManifests + "/kube-apiserver.yaml") {
		item("kubeadm's static pods and kube-proxy, which have the proxy that kubeadm ran with:",
			kubeadmCommands(shown)...)
	}
	login := newEnvironment(assignmentsIn(h.text("/etc/environment"), true)).get("HTTPS_PROXY")
	if login != "" && label(login) != label(proxy.HTTPS) {
		item("Login shells, which have the proxy "+label(login)+". Any user can read their file, "+
			"so put no password there:", "sudoedit /etc/environment")
	}
	if other := h.exportersOtherProxyFile(ctx); other != "" {
		item("The exporter, which reads "+other+" instead of "+exporterProxyFile+". Remove that --proxy.file:",
			"sudoedit /etc/default/"+exporterName)
	}
	if text.Len() == 0 {
		return ""
	}
	return "\nTo change by hand:\n" + text.String()
}

// caAfter reports whether our CA file is in the trust store once the plan has been applied.
func (h Host) caAfter(p *Plan) bool {
	for _, c := range p.changes {
		if strings.HasSuffix(c.after.Path, caName) {
			return c.after.Exists
		}
	}
	return slices.ContainsFunc(trustStores(), func(store trustStore) bool { return h.exists(store.dir + "/" + caName) })
}

// arcCommand gives every flag, since one that is left out keeps its old value.
func arcCommand(proxy fetch.Proxy, hasCA bool) string {
	command := "az connectedk8s update --resource-group GROUP --name CLUSTER"
	if proxy.HTTPS == "" {
		command += " --disable-proxy"
	} else {
		if proxy.HTTP == "" {
			proxy.HTTP = proxy.HTTPS
		}
		command += fmt.Sprintf(" --proxy-https %s --proxy-http %s --proxy-skip-range %s",
			quote(proxy.HTTPS), quote(proxy.HTTP),
			quote(strings.TrimPrefix(proxy.NoProxy+",kubernetes.default.svc,.svc.cluster.local", ",")))
	}
	if hasCA {
		command += " --proxy-cert CA_FILE"
	}
	return command
}

// kubeadmCommands rely on kubeadm copying the proxy variables of its own environment.
func kubeadmCommands(proxy fetch.Proxy) []string {
	var unset, set, forPods []string
	want := environmentFor(proxy)
	for _, name := range slices.Sorted(maps.Keys(environmentFor(fetch.Proxy{HTTP: "-", HTTPS: "-", NoProxy: "-"}))) {
		if value := want[name]; value != "" && name == strings.ToUpper(name) {
			set = append(set, name+"="+quote(value))
		} else {
			unset, forPods = append(unset, "-u", name), append(forPods, name+"-")
		}
	}
	return []string{
		strings.Join(slices.Concat([]string{"env"}, unset, set,
			[]string{"kubeadm upgrade node phase control-plane"}), " "),
		strings.Join(slices.Concat([]string{"kubectl -n kube-system set env daemonset/kube-proxy"}, set, forPods), " "),
	}
}

// quote is for a shell, and for PowerShell.
func quote(value string) string {
	return "'" + strings.ReplaceAll(value, "'", "") + "'"
}

// exportersOtherProxyFile returns the --proxy.file of a running exporter, unless that is the default one.
func (h Host) exportersOtherProxyFile(ctx context.Context) string {
	u, _ := h.unit(ctx, exporterName)
	args := strings.ReplaceAll(h.text(fmt.Sprintf("/proc/%d/cmdline", u.pid)), "--proxy.file\x00", "--proxy.file=")
	last := exporterProxyFile
	for arg := range strings.SplitSeq(args, "\x00") {
		if path, found := strings.CutPrefix(arg, "--proxy.file="); found {
			last = path
		}
	}
	if last == exporterProxyFile || strings.Contains(last, "://") {
		return ""
	}
	return last
}
