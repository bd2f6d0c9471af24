package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goreleaser/nfpm/v2"
	"github.com/goreleaser/nfpm/v2/deb"
	"github.com/goreleaser/nfpm/v2/files"
	"github.com/goreleaser/nfpm/v2/rpm"
)

const (
	maintainer = "The cloud_provider_exporter authors <cloud-provider-exporter@users.noreply.github.com>"
	linuxFiles = "packaging/linux/"
)

// packages makes a .deb and an .rpm for each Linux platform.
func (r *release) packages() error {
	if err := r.prepareFiles(); err != nil {
		return err
	}
	for _, p := range r.linuxPlatforms() {
		forDebian := r.describe(p)
		forDebian.Depends = []string{"passwd", "init-system-helpers (>= 1.54~)"}
		forDebian.Recommends = []string{"ca-certificates"}
		forDebian.Scripts = nfpm.Scripts{
			PostInstall: linuxFiles + "deb/postinst",
			PreRemove:   linuxFiles + "deb/prerm",
			PostRemove:  linuxFiles + "deb/postrm",
		}
		forDebian.Contents = append(forDebian.Contents,
			r.file("/usr/share/doc/"+packageName+"/copyright", 0o644, linuxFiles+"deb/copyright", ""),
			r.file("/usr/share/doc/"+packageName+"/NOTICE", 0o644, "NOTICE", ""),
			r.file("/usr/share/doc/"+packageName+"/"+licensesName, 0o644, r.licenses(), ""),
			r.file("/usr/share/doc/"+packageName+"/changelog.gz", 0o644, filepath.Join(r.scratch, "changelog.gz"), ""),
			r.file("/usr/share/lintian/overrides/"+packageName, 0o644, linuxFiles+"deb/lintian-overrides", ""))

		forRPM := r.describe(p)
		forRPM.Release, forRPM.RPM.BuildHost, forRPM.Depends = "1", "localhost", []string{"/usr/sbin/useradd"}
		forRPM.Scripts = nfpm.Scripts{
			PostInstall: linuxFiles + "rpm/post",
			PreRemove:   linuxFiles + "rpm/preun",
			PostRemove:  linuxFiles + "rpm/postun",
		}
		for _, source := range []string{"LICENSE", "NOTICE", r.licenses()} {
			destination := "/usr/share/licenses/" + packageName + "/" + filepath.Base(source)
			forRPM.Contents = append(forRPM.Contents, r.file(destination, 0o644, source, files.TypeRPMLicence))
		}

		err := errors.Join(r.writePackage(deb.Default, forDebian), r.writePackage(rpm.DefaultRPM, forRPM))
		if err != nil {
			return err
		}
	}
	return nil
}

// prepareFiles writes the files that differ in a package from their source.
func (r *release) prepareFiles() error {
	unit, unitErr := os.ReadFile("examples/systemd/" + program + ".service")
	changelog, changelogErr := compress(
		fmt.Appendf(nil, "%s (%s) stable; urgency=medium\n\n  * See %s/blob/main/CHANGELOG.md\n\n -- %s  %s\n",
			packageName, r.version, homepage, maintainer, r.date.Format(time.RFC1123Z)), gzip.BestCompression)
	return errors.Join(unitErr, changelogErr, r.prepareManual(program), r.prepareManual(hostProxy),
		os.WriteFile(filepath.Join(r.scratch, "unit"),
			bytes.ReplaceAll(unit, []byte("/usr/local/bin/"), []byte("/usr/bin/")), 0o600),
		os.WriteFile(filepath.Join(r.scratch, "changelog.gz"), changelog, 0o600))
}

func (r *release) prepareManual(name string) error {
	manual, readErr := os.ReadFile(linuxFiles + name + ".1")
	manual, compressErr := compress(manual, gzip.BestCompression)
	return errors.Join(readErr, compressErr, os.WriteFile(filepath.Join(r.scratch, name+".1.gz"), manual, 0o600))
}

func (r *release) describe(p platform) *nfpm.Info {
	const shared, units = "/usr/share/" + program + "/", "/usr/lib/systemd/system/"
	info := nfpm.WithDefaults(&nfpm.Info{
		Name:       packageName,
		Version:    r.version,
		Arch:       strings.Replace(strings.TrimPrefix(p.String(), "linux-"), "armv7", "arm7", 1),
		Platform:   "linux",
		MTime:      r.date,
		Maintainer: maintainer, Homepage: homepage, License: license, Section: "net", Priority: "optional",
		Description: summary + "\nIt reports the provider, cloud, cluster, region, zone, " +
			"instance type and\naccount of a machine, and where each value came from.",
		Overridables: nfpm.Overridables{Contents: files.Contents{
			r.file("/usr/bin/"+program, 0o755, r.binary(p), ""),
			r.file(units+program+".service", 0o644, filepath.Join(r.scratch, "unit"), ""),
			r.file("/etc/default/"+program, 0o644, linuxFiles+"default", files.TypeConfigNoReplace),
			r.file("/etc/"+program, 0o755, "", files.TypeDir),
			r.file("/etc/"+program+"/config.yml", 0o644, "examples/config.yml", files.TypeConfigNoReplace),
			r.file("/usr/share/man/man1/"+program+".1.gz", 0o644, filepath.Join(r.scratch, program+".1.gz"), ""),
			r.file("/usr/bin/"+hostProxy, 0o755, r.hostProxy(p), ""),
			r.file("/usr/share/man/man1/"+hostProxy+".1.gz", 0o644, filepath.Join(r.scratch, hostProxy+".1.gz"), ""),
			r.file(shared, 0o755, "", files.TypeDir),
			r.file(shared+"rules.yml", 0o644, "examples/chart/files/rules.yml", ""),
			r.file(shared+"dashboard.json", 0o644, "examples/chart/files/dashboard.json", ""),
			r.file(shared+"arc-connectivity.yml", 0o644, "examples/arc/connectivity.yml", ""),
			r.file(shared+"proxy.env", 0o644, "examples/proxy/proxy.env", ""),
		}},
	})
	for _, timer := range []string{"-textfile", "-host-proxy"} {
		for _, suffix := range []string{".timer", ".service", "-cleanup.service"} {
			name := program + timer + suffix
			info.Contents = append(info.Contents, r.file(units+name, 0o644, linuxFiles+name, ""))
		}
	}
	return info
}

func (r *release) file(destination string, mode fs.FileMode, source, kind string) *files.Content {
	return &files.Content{
		Destination: destination,
		Source:      source,
		Type:        kind,
		FileInfo:    &files.ContentFileInfo{Mode: mode, MTime: r.date},
	}
}

func (r *release) writePackage(format nfpm.Packager, info *nfpm.Info) error {
	var out bytes.Buffer
	name := format.ConventionalFileName(info)
	if err := format.Package(info, &out); err != nil {
		return err
	}
	return r.write(name, out.Bytes())
}
