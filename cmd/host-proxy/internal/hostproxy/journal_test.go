package hostproxy

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

// The files in testdata are journals that the real program wrote, each after a set on the same appliance.
func TestReleasedJournals(t *testing.T) {
	for name, interrupted := range map[string]bool{"journal-v1.json": false, "journal-v1-unfinished.json": true, "journal-v2.json": false} {
		text := string(fake.Must(os.ReadFile("testdata/" + name)))
		afterSet := func(m *fakeMachine) (atFactory picture) {
			for _, u := range m.units {
				u.files = append(u.files, m.Write("real-factory.env", "")[len(m.Dir):])
			}
			m.Write("real-factory.env", "https_proxy=http://proxy.factory.test:3128\nHTTPS_PROXY=http://proxy.factory.test:3128\nCONTAINERD_HTTPS_PROXY=\n")
			m.must(os.RemoveAll(m.Path("etc/cloud_provider_exporter")))
			m.systemctl("restart", "containerd")
			m.systemctl("restart", "k3s")
			atFactory = m.picture()
			m.want(m.set(siteURL, fake.NewCA().PEM()), AsAsked)
			m.Write(journalFile, text)
			if interrupted {
				m.stop("k3s")
			}
			return atFactory
		}
		onMachine(t, name+" undoes", func(m *fakeMachine) { m.undoAll(afterSet(m), 1) })
		onMachine(t, name+" outlasts another set", func(m *fakeMachine) {
			atFactory := afterSet(m)
			m.want(m.set(other, ""), AsAsked)
			m.wantProxy(other, "containerd", "k3s")
			m.undoAll(atFactory, 2)
		})
	}
}

func TestJournalOfVersion1(t *testing.T) {
	onMachine(t, "the factory's NO_PROXY is found in the services' own files", func(m *fakeMachine) {
		m.want(m.set(siteURL, ""), AsAsked)
		m.Write(journalFile, string(fake.Must(os.ReadFile("testdata/journal-v1.json"))))
		m.want(m.set(other, ""), AsAsked, ".factory.example")
	})
	onMachine(t, "what was written through a link goes back through it", func(m *fakeMachine) {
		m.must(os.Symlink(m.Path(k3sEnv), m.Path(exporterProxyFile)))
		before := m.picture()
		saved := fake.Must(m.host().Read(k3sEnv))
		saved.Path = exporterProxyFile
		m.Write(journalFile, fmt.Sprintf(`{"version": 1, "undo": [%s]}`, fake.Must(json.Marshal(saved))))
		m.Write(k3sEnv, strings.ReplaceAll(m.text(k3sEnv), "K3S_TOKEN", "LOST"))
		m.undoAll(before, 1)
	})
	onMachine(t, "a later version is left alone", func(m *fakeMachine) {
		m.Write(journalFile, `{"version":3}`)
		m.want(m.set(siteURL, ""), AsItWas, "from a later release")
	})
}
