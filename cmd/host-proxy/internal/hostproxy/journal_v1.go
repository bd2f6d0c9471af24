package hostproxy

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// journal1 is version 1 of the format. It has one step, and of a machine only the files.
type journal1 struct {
	Undo       []host.File `json:"undo"`
	Unfinished *struct {
		IsUndo  bool        `json:"is_undo"`
		Before  []host.File `json:"before"`
		Restart []string    `json:"restart"`
	} `json:"unfinished"`
}

func migrateJournal1(h host.Host, text []byte) (journal, error) {
	var old journal1
	if err := json.Unmarshal(text, &old); err != nil {
		return journal{}, err
	}
	j := journal{Version: journalVersion}
	if old.Undo != nil {
		j.Steps = []step{migrateFiles1(h, old.Undo)}
	}
	if u := old.Unfinished; u != nil {
		j.Unfinished = &unfinished{IsUndo: u.IsUndo, Before: migrateFiles1(h, u.Before)}
		for _, name := range slices.DeleteFunc(u.Restart, func(name string) bool { return name == exporterName }) {
			j.Unfinished.Before.Services = append(j.Unfinished.Before.Services,
				serviceState{Name: name + ".service", Status: up})
		}
	}
	return j, nil
}

func migrateFiles1(h host.Host, files []host.File) (s step) {
	for _, old := range files {
		f := file{File: old}
		_, isCA := trustStoreOf(f.Path)
		switch {
		case slices.ContainsFunc(products(), func(p product) bool { return p.script == f.Path }):
			f.Format = scriptFormat
			s.Skipped = append(s.Skipped, scriptEnvironment(string(f.Content)).skipped()...)
		case !isCA && f.Path != environmentFile && f.Path != exporterProxyFile && path.Base(f.Path) != dropInName:
			f.Format = daemonJSONFormat
			s.Skipped = append(s.Skipped, listItems(parseDaemonJSON(string(f.Content)).Proxies.NoProxy)...)
		}
		// Version 1 wrote through a link, so what it has saved is the link's target.
		if now, _ := h.Read(f.Path); f.Exists && now.Link != "" {
			f.Path = h.Resolve(f.Path)
		}
		s.Files = append(s.Files, f)
	}
	return s
}
