package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const licensesName = "THIRD_PARTY_LICENSES.txt"

// licenses returns where collectLicenses puts its file.
func (r *release) licenses() string {
	return filepath.Join(r.scratch, licensesName)
}

// collectLicenses writes the licence and notice files of all code that is linked on any of the platforms.
// It takes those between a package and the top of its module, since a part can be under other terms than the whole.
func (r *release) collectLicenses() error {
	texts := map[string][]byte{}
	for _, p := range append(slices.Clone(r.platforms), aksEdgeVM()) {
		packages, err := linkedPackages(p)
		if err != nil {
			return err
		}
		for _, linked := range packages {
			if err := linked.addLicenses(texts); err != nil {
				return err
			}
		}
	}

	var all bytes.Buffer
	fmt.Fprintf(&all, "%s includes the code below, each part under the terms that follow its name.\n", program)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		rule := strings.Repeat("=", 80)
		fmt.Fprintf(&all, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, name, bytes.TrimSpace(texts[name]))
	}
	return os.WriteFile(r.licenses(), all.Bytes(), 0o600)
}

type linkedPackage struct {
	dir string
	// module is a path and a version, and root its directory.
	module, root string
}

// linkedPackages leaves out our own.
func linkedPackages(p platform) ([]linkedPackage, error) {
	const format = `{{if .Standard}}{{context.GOROOT}}|Go's standard library|{{context.GOROOT}}` +
		`{{else if not .Module.Main}}{{.Dir}}|{{.Module.Path}} {{.Module.Version}}|{{.Module.Dir}}{{end}}`
	cmd := exec.Command("go", append([]string{"list", "-deps", "-f", format}, p.commands()...)...)
	cmd.Env, cmd.Stderr = p.environ(), os.Stderr
	out, err := cmd.Output()
	var packages []linkedPackage
	for line := range strings.Lines(string(out)) {
		if parts := strings.Split(strings.TrimSpace(line), "|"); len(parts) == 3 {
			packages = append(packages, linkedPackage{parts[0], parts[1], parts[2]})
		}
	}
	return packages, err
}

var licenseFile = regexp.MustCompile(`(?i)^(?:licen[cs]e|copying|notice|patents)(?:[._-][\w.-]+)?$`)

// addLicenses adds the package's files to texts, by module and path.
func (l linkedPackage) addLicenses(texts map[string][]byte) error {
	found := false
	for dir := l.dir; strings.HasPrefix(dir, l.root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && licenseFile.MatchString(name) && filepath.Ext(name) != ".go" {
				path := filepath.Join(dir, name)
				text, readErr := os.ReadFile(path)
				texts[l.module+": "+filepath.ToSlash(path[len(l.root)+1:])] = text
				found, err = true, errors.Join(err, readErr)
			}
		}
		if err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file in %s", l.module, l.root)
	}
	return nil
}
