package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// watched is a Reloader whose environment sets the proxy environment:1.
type watched struct {
	*Reloader
	t       *testing.T
	dir     string
	hangups chan os.Signal
	applied atomic.Int32
}

func watch(t *testing.T, files map[string]string, test func(*watched)) {
	synctest.Test(t, func(t *testing.T) {
		w := &watched{t: t, dir: t.TempDir(), hangups: make(chan os.Signal)}
		write(t, w.dir, "config.yml", "")
		for name, content := range files {
			write(t, w.dir, name, content)
		}
		var err error
		w.Reloader, err = NewReloader(Loader{
			Settings: provider.Settings{ConfigFile: w.path("config.yml"), ProxyFile: w.path("proxy.env"),
				Host: provider.Host{Getenv: func(name string) string { return map[string]string{"https_proxy": "environment:1"}[name] }}},
		})
		if err != nil {
			t.Fatal(err)
		}
		w.applied.Store(1)
		w.OnReload(func(before, after State) {
			if after.Loaded != before.Loaded {
				w.applied.Add(1)
			}
		})
		go w.Watch(t.Context(), w.hangups)
		test(w)
	})
}

func (w *watched) path(name string) string {
	return filepath.Join(w.dir, name)
}

func (w *watched) must(errs ...error) {
	w.t.Helper()
	if err := errors.Join(errs...); err != nil {
		w.t.Fatal(err)
	}
}

// want lets two seconds pass, and checks the proxy and whether the last reload succeeded.
func (w *watched) want(proxy string, successful int) {
	w.t.Helper()
	time.Sleep(2 * time.Second)
	synctest.Wait()
	state := w.Current()
	if got := strings.TrimPrefix(state.Proxy.Label(), "http://"); got != proxy || (state.Err == nil) != (successful == 1) {
		w.t.Errorf("got %q and %v, want %q and %d", got, state.Err, proxy, successful)
	}
}

func TestFirstPlaceWithProxySettingsIsUsed(t *testing.T) {
	watch(t, nil, func(w *watched) {
		w.want("environment:1", 1)
		if warnings := w.Current().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "proxy.env does not exist") {
			t.Errorf("the warnings are %q", warnings)
		}
		write(t, w.dir, "config.yml", "proxy: {https_proxy: 'config:1'}")
		w.want("config:1", 1)
		write(t, w.dir, "proxy.env", "HTTPS_PROXY=file:1")
		w.want("file:1", 1)
		write(t, w.dir, "proxy.env", "# none here")
		w.want("", 1)
	})
}

func TestBadFileChangesNothing(t *testing.T) {
	watch(t, map[string]string{"proxy.env": "HTTPS_PROXY=good:1"}, func(w *watched) {
		write(t, w.dir, "proxy.env", `HTTPS_PROXY="http://u:`+password)
		write(t, w.dir, "config.yml", "zone: new")
		w.want("good:1", 0)
		w.want("good:1", 0)
		w.must(os.Remove(w.path("proxy.env")))
		w.want("good:1", 0)
		if w.applied.Load() != 1 {
			t.Errorf("applied %d times", w.applied.Load())
		}
		write(t, w.dir, "proxy.env", "HTTPS_PROXY=mended:1")
		w.want("mended:1", 1)
	})
}

func TestFileThatIsBeingWrittenIsNotDirect(t *testing.T) {
	watch(t, map[string]string{"proxy.env": "HTTPS_PROXY=old:1"}, func(w *watched) {
		time.Sleep(pollInterval * 3 / 4)
		write(t, w.dir, "proxy.env", "")
		time.Sleep(pollInterval * 3 / 4)
		write(t, w.dir, "proxy.env", "HTTPS_PROXY=new:1")
		if w.want("new:1", 1); w.applied.Load() != 2 {
			t.Errorf("applied %d times", w.applied.Load())
		}
	})
}

func TestSymlinkSwapOfAConfigMap(t *testing.T) {
	watch(t, nil, func(w *watched) {
		w.must(os.Symlink("..data/proxy.env", w.path("proxy.env")))
		for _, name := range []string{"one", "two"} {
			w.must(os.Mkdir(w.path(name), 0o700))
			write(t, w.path(name), "proxy.env", "HTTPS_PROXY="+name+":1")
			w.must(os.Symlink(name, w.path("..new")), os.Rename(w.path("..new"), w.path("..data")))
			w.want(name+":1", 1)
		}
	})
}

func TestFileThatKeepsBeingRewrittenIsApplied(t *testing.T) {
	watch(t, map[string]string{"proxy.env": "HTTPS_PROXY=old:1"}, func(w *watched) {
		for i := range 5 {
			write(t, w.dir, "proxy.env", fmt.Sprintf("# written %d times\nHTTPS_PROXY=new:1", i))
			time.Sleep(401 * time.Millisecond)
		}
		if got := w.Current().Proxy.Label(); got != "http://new:1" {
			t.Errorf("the proxy is %s", got)
		}
	})
}

func TestFileThatAksEdgeConfigFileNamesIsWatched(t *testing.T) {
	dir := t.TempDir()
	named := write(t, dir, "aksedge-config.json", `{"Network":{"Proxy":{"Https":"old:1"}}}`)
	r := fake.Must(NewReloader(Loader{Settings: provider.Settings{ProxyFile: write(t, dir, "aide.json", `{"AksEdgeConfigFile":".\\aksedge-config.json"}`), Host: noVariables()}}))
	write(t, dir, "aksedge-config.json", `{"Network":{"Proxy":{"Https":"new:1"}}}`)
	_ = r.ReloadIfChanged(t.Context())
	_ = os.Remove(named)
	if _ = r.ReloadIfChanged(t.Context()); r.Current().Proxy.Label() != "http://new:1" || r.Current().Err == nil {
		t.Errorf("the state is %+v", r.Current())
	}
}

func TestCAFileThatAppearsLater(t *testing.T) {
	watch(t, nil, func(w *watched) {
		write(t, w.dir, "config.yml", "ca_file: ca.pem")
		w.want("environment:1", 0)
		write(t, w.dir, "ca.pem", fake.NewCA().PEM())
		w.want("environment:1", 1)
	})
}

func TestHangupAppliesOnlyAChange(t *testing.T) {
	watch(t, nil, func(w *watched) {
		w.hangups <- syscall.SIGHUP
		synctest.Wait()
		write(t, w.dir, "config.yml", "zone: a")
		w.hangups <- syscall.SIGHUP
		if synctest.Wait(); w.applied.Load() != 2 {
			t.Errorf("applied %d times, want once at the start and once for the change", w.applied.Load())
		}
	})
}
