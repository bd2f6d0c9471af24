package resolver

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func FuzzStateFile(f *testing.F) {
	for _, fixture := range fake.Must(filepath.Glob("testdata/state-v*.json")) {
		f.Add(fake.Must(os.ReadFile(fixture)))
	}
	f.Add([]byte(`{"version":1,"machine":{},"provider":{"name":"\u0000","source":"node"},"values":[{"field":"zone","value":"a","source":"node","rank":"parsed"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parseState(text)
		if err != nil {
			return
		}
		for _, field := range s.Sources.Fields() {
			if fact.CheckValue(field.Value) != nil || field.Source >= fact.Custom {
				t.Errorf("%+v cannot be restored", field)
			}
		}
		s.Version = stateVersion
		if written := s.encode(); len(written) > 1 { // a time can be out of JSON's range
			if again, err := parseState(written); err != nil || !bytes.Equal(again.encode(), written) {
				t.Errorf("%s reads back as %+v, %v", written, again, err)
			}
		}
	})
}

func TestVersion1LosesNothingInTheMigration(t *testing.T) {
	text := fake.Must(os.ReadFile("testdata/state-v1.json"))
	text = bytes.Replace(text, []byte(`"values"`), []byte(`"tags": {"source": "cloud_api", "values": {"Team": "pay"}}, "values"`), 1)
	s := fake.Must(parseState(text))
	claims := 0
	for _, entry := range s.Sources {
		claims += len(entry.Claims)
	}
	if want := bytes.Count(text, []byte(`"field"`)); claims != want {
		t.Errorf("%d values are left of %d", claims, want)
	}
	api, firmware := s.Sources[fact.CloudAPI], s.Sources[fact.Firmware]
	if s.Sources[fact.Token].Provider != "eks" || firmware.Cloud != "aws" || api.Cloud != "aws" {
		t.Errorf("the provider or the cloud is lost: %+v", s.Sources)
	}
	if api.Tags.ByKey()["Team"] != "pay" || firmware.Claims[0].Rank != fact.BeatsNode || firmware.Claims[0].Seen.Year() != 2026 {
		t.Errorf("a tag, a rank or a time is lost: %+v and %+v", api, firmware)
	}
}

func TestStalledDiskHoldsUpNoResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recovered := make(chan struct{})
		file := &stateFile{path: t.TempDir() + "/state.json", write: func(path string, data []byte) error {
			<-recovered
			return os.WriteFile(path, data, 0o600)
		}}
		began := time.Now()
		err := file.store(state{Version: stateVersion, Machine: machine{Node: "a"}}, true, diskTimeout)
		if took := time.Since(began); took > 2*diskTimeout || err == nil || !strings.Contains(err.Error(), "does not answer") {
			t.Errorf("store returned %v after %s, want a warning within %s", err, took, 2*diskTimeout)
		}
		close(recovered)
		synctest.Wait()
		if saved, err := file.load(); err != nil || saved.Machine.Node != "a" {
			t.Errorf("once the disk has recovered, the file has %+v, %v", saved, err)
		}
	})
}
