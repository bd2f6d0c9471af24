package hostproxy

import (
	"context"
	"path"
	"strconv"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/cmd/host-proxy/internal/host"
)

// An installed exporter reads this file by default. Its unit, user and group have one name.
const (
	exporterName      = "cloud_provider_exporter"
	exporterUnit      = exporterName + ".service"
	exporterProxyFile = "/etc/" + exporterName + "/proxy.env"
)

// emptyExporterFile returns a proxy file that only root and the exporter can read, if the exporter is installed.
func emptyExporterFile(ctx context.Context, h host.Host) []file {
	if !h.Exists(path.Dir(exporterProxyFile)) {
		return nil
	}
	f := host.NewFile(exporterProxyFile, 0o600, "")
	u, _ := h.Unit(ctx, exporterUnit)
	if user, err := h.LookupUser(u.User); err == nil && u.User != exporterName {
		f.UID, _ = strconv.Atoi(user.Uid) // that user's group may have other members
	} else if group, err := h.LookupGroup(exporterName); err == nil {
		f.Mode = 0o640
		f.GID, _ = strconv.Atoi(group.Gid)
	}
	return []file{{File: f}}
}

// moveExporter has an installed exporter follow the services. Whatever goes wrong is only a warning.
func (m *mover) moveExporter(ctx context.Context) {
	warn := func(what string) { m.warnings = append(m.warnings, "The exporter does not follow: "+what+".") }
	f, hasFile := m.want.file(exporterProxyFile)
	if hasFile {
		if err := m.host.Write(f.File); err != nil {
			warn(err.Error())
		}
	}
	u, err := m.host.Unit(ctx, exporterUnit)
	if err != nil || u.Down() && u.ActiveState != "failed" {
		return
	}

	// It reads a changed file by itself. But it reads the trust store only once, and takes a file that has gone
	// for a bad one, so that it keeps the last proxy.
	_, _, trustChanged := m.changed.caFile()
	_, fileChanged := m.changed.file(exporterProxyFile)
	hasGone := hasFile && fileChanged && !m.host.Exists(exporterProxyFile)
	if !trustChanged && !hasGone && (!u.Down() || !fileChanged) {
		return
	}
	if failure, err := m.restart(ctx, u, true); err != nil {
		warn(err.Error())
	} else if failure != "" {
		warn(failure)
	} else if !staysUp(ctx, m.host, exporterUnit) {
		warn("it does not stay up; see journalctl -u " + exporterName)
	}
}

// staysUp watches for a second, since the exporter ends at once on a wrong flag or file.
func staysUp(ctx context.Context, h host.Host, name string) bool {
	units, err := h.Units(ctx, name)
	ended, watchErr := unsteady(ctx, h, units, time.Second)
	return err == nil && watchErr == nil && ended == nil
}

// exportersOtherProxyFile says where a running exporter takes its proxy from, unless that is the file that set writes.
func exportersOtherProxyFile(ctx context.Context, h host.Host) string {
	u, _ := h.Unit(ctx, exporterUnit)
	name := flagValue(h.CommandLine(u.MainPID), "--proxy.file")
	switch {
	case u.Up() && !h.Exists(path.Dir(exporterProxyFile)):
		return "its own settings"
	case name == exporterProxyFile || !path.IsAbs(name): // a URL, with its password, may stand there by mistake
		return ""
	default:
		return name
	}
}
