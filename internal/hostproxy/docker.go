package hostproxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
)

// dockerd is what Docker has beside its environment.
type dockerd struct {
	configFile string
	// configured is the proxy of daemon.json and the flags, which beats the environment key by key.
	configured fetch.Proxy
	// proxyFlag is the name of a flag that sets a proxy, if there is one.
	proxyFlag string
	// inForce is what the daemon says, if it could be asked. Its password is masked.
	inForce     *fetch.Proxy
	liveRestore bool
}

func (h Host) inspectDocker(ctx context.Context, s service) *dockerd {
	flag := func(name string) string {
		if match := regexp.MustCompile(` --` + name + `[= ](\S+)`).FindStringSubmatch(s.commandLine); match != nil {
			return match[1]
		}
		return ""
	}
	var config struct {
		LiveRestore bool `json:"live-restore"`
		Proxies     struct {
			HTTP  string `json:"http-proxy"`
			HTTPS string `json:"https-proxy"`
			No    string `json:"no-proxy"`
		}
	}
	d := dockerd{configFile: cmp.Or(flag("config-file"), "/etc/docker/daemon.json")}
	_ = json.Unmarshal([]byte(h.text(d.configFile)), &config) // a plan refuses a broken file
	d.configured = fetch.Proxy{
		HTTP:    cmp.Or(flag("http-proxy"), config.Proxies.HTTP),
		HTTPS:   cmp.Or(flag("https-proxy"), config.Proxies.HTTPS),
		NoProxy: cmp.Or(flag("no-proxy"), config.Proxies.No),
	}
	d.proxyFlag = regexp.MustCompile(`--(?:https?|no)-proxy`).FindString(s.commandLine)
	d.liveRestore = config.LiveRestore || regexp.MustCompile(` --live-restore(=true)?( |$)`).MatchString(s.commandLine)

	// The file may have changed since the daemon read it. A daemon that is not active would be started by the question.
	if s.active && h.Has("docker") {
		var info struct {
			HTTPProxy, HTTPSProxy, NoProxy string
			LiveRestoreEnabled             *bool
		}
		out, _ := h.command(ctx, "docker", "info", "--format", "{{json .}}")
		if json.Unmarshal([]byte(out), &info) == nil && info.LiveRestoreEnabled != nil {
			d.inForce = &fetch.Proxy{HTTP: info.HTTPProxy, HTTPS: info.HTTPSProxy, NoProxy: info.NoProxy}
			d.liveRestore = *info.LiveRestoreEnabled
		}
	}
	return &d
}

// over returns the proxy that Docker uses when it starts with this environment.
func (d *dockerd) over(e environment) fetch.Proxy {
	p := e.proxy()
	return fetch.Proxy{
		HTTP:    cmp.Or(d.configured.HTTP, p.HTTP),
		HTTPS:   cmp.Or(d.configured.HTTPS, p.HTTPS),
		NoProxy: cmp.Or(d.configured.NoProxy, p.NoProxy),
	}
}

// withProxiesOf returns a daemon.json with the key proxies as other has it, or
// without the key. The other keys stay, and if nothing changes so do the bytes.
func withProxiesOf(config, other []byte) ([]byte, error) {
	var keys, otherKeys map[string]json.RawMessage
	if len(bytes.TrimSpace(config)) > 0 && json.Unmarshal(config, &keys) != nil {
		return nil, errors.New("is not valid JSON, so Docker would not start again")
	}
	_ = json.Unmarshal(other, &otherKeys) // without any, the key is removed
	changed := map[string]json.RawMessage{}
	maps.Copy(changed, keys)
	isProxies := func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, "proxies") }
	maps.DeleteFunc(changed, isProxies)
	for key, value := range otherKeys {
		if isProxies(key, value) {
			changed[key] = value
		}
	}

	encode := func(keys map[string]json.RawMessage) []byte {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(keys) // each value has been decoded
		return text.Bytes()
	}
	switch text := encode(changed); {
	case len(changed) == 0 && len(keys) == 0, bytes.Equal(text, encode(keys)):
		return config, nil
	case other != nil && bytes.Equal(text, encode(otherKeys)):
		return other, nil
	default:
		return text, nil
	}
}
