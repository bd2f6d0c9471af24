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
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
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
	// mayBeInSwarm is false only if the daemon says that it is in none.
	mayBeInSwarm bool
}

type daemonJSON struct {
	LiveRestore bool `json:"live-restore"`
	Proxies     struct {
		HTTP    string `json:"http-proxy"`
		HTTPS   string `json:"https-proxy"`
		NoProxy string `json:"no-proxy"`
	}
}

func parseDaemonJSON(text string) (config daemonJSON) {
	_ = json.Unmarshal([]byte(text), &config) // a plan refuses a broken file
	return config
}

var (
	dockerProxyFlag = regexp.MustCompile(`--(?:https?|no)-proxy`)
	liveRestoreFlag = regexp.MustCompile(` --live-restore(=true)?( |$)`)
)

func lookAtDocker(ctx context.Context, h host.Host, u host.Unit, commandLine string) *dockerd {
	d := dockerd{
		configFile:   h.Resolve(cmp.Or(flagValue(commandLine, "--config-file"), "/etc/docker/daemon.json")),
		proxyFlag:    dockerProxyFlag.FindString(commandLine),
		mayBeInSwarm: true,
	}
	config := parseDaemonJSON(h.Text(d.configFile))
	d.liveRestore = config.LiveRestore || liveRestoreFlag.MatchString(commandLine)
	d.configured = fetch.Proxy{
		HTTP:    cmp.Or(flagValue(commandLine, "--http-proxy"), config.Proxies.HTTP),
		HTTPS:   cmp.Or(flagValue(commandLine, "--https-proxy"), config.Proxies.HTTPS),
		NoProxy: cmp.Or(flagValue(commandLine, "--no-proxy"), config.Proxies.NoProxy),
	}

	// The file may have changed since the daemon read it. A daemon that is not up would be started by the question.
	if !u.Up() || !h.Has("docker") {
		return &d
	}
	var info struct {
		HTTPProxy, HTTPSProxy, NoProxy string
		LiveRestoreEnabled             bool
		ServerVersion                  string
		Swarm                          struct{ LocalNodeState string }
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, _ := h.Run(ctx, "docker", "--context=default", "info", "--format", "{{json .}}")
	if json.Unmarshal([]byte(out), &info) == nil && info.ServerVersion != "" {
		d.inForce = &fetch.Proxy{HTTP: info.HTTPProxy, HTTPS: info.HTTPSProxy, NoProxy: info.NoProxy}
		d.liveRestore, d.mayBeInSwarm = info.LiveRestoreEnabled, info.Swarm.LocalNodeState != "inactive"
	}
	return &d
}

// startingWith returns the variables that stand for what Docker uses when it starts with this environment.
func (d *dockerd) startingWith(e environment) environment {
	return e.overriddenBy(d.configured)
}

// runningWith is the same for the running daemon. That masks the password, so its own answer is used
// only where the files have changed since its start.
func (d *dockerd) runningWith(e environment) environment {
	for _, possible := range []environment{d.startingWith(e), e} {
		if d.inForce == nil || settingOf(*d.inForce) == settingOf(possible.proxy()) {
			return possible
		}
	}
	return e.overriddenBy(*d.inForce)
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
