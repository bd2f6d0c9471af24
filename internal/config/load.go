// Package config reads the files that people edit by hand, and reloads the
// settings in them when they change. These files hold secrets, so no error here
// quotes their content.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fetch"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/provider"
)

// DefaultDir has the default config.yml and proxy.env on Linux.
const DefaultDir = "/etc/cloud_provider_exporter"

// DefaultConfigFile returns the config file in dir, or "" if there is none.
func DefaultConfigFile(dir string) string {
	path := filepath.Join(dir, "config.yml")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

// KubectlsConfig returns the list of files that kubectl reads by default, or "".
func KubectlsConfig(getenv func(string) string) string {
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); getenv("KUBECONFIG") == "" && home != "" {
		return filepath.Join(home, ".kube", "config")
	}
	return getenv("KUBECONFIG")
}

// Loaded is everything that a reload can change, checked and ready to use.
type Loaded struct {
	// Provider is the forced provider or cloud, or empty.
	Provider  string
	Overrides fact.Values
	Proxy     fetch.Proxy
	// ProxyFrom names the place whose proxy settings are in force.
	ProxyFrom string
	// Roots holds extra root certificates, as PEM.
	Roots   string
	Targets []Target
	// CloudFiles is the result of Loader.ReadCloudFiles.
	CloudFiles CloudFiles
	// Warnings name what was skipped or ignored in the files.
	Warnings []string
}

// CloudFiles is the content of the files that only one cloud's package can read.
type CloudFiles interface {
	// Warnings name what was skipped in them.
	Warnings() []string
}

// Loader merges the settings, the variables and the files. A setting replaces its key in the config file.
type Loader struct {
	provider.Settings
	// Names are the providers and clouds that can be forced. With nil, any name is accepted.
	Names []string
	// ReadCloudFiles may be nil. It calls watch with each path before it reads it.
	ReadCloudFiles func(s provider.Settings, watch func(paths ...string)) (CloudFiles, error)

	// hadProxyFile is set once the proxy file has been there, good or bad.
	hadProxyFile bool
}

// Load reads every file once. A proxy file that is not there is an error.
func (l *Loader) Load() (Loaded, error) {
	l.hadProxyFile = true
	result := l.load()
	return result.loaded, result.err
}

// load reads every file anew. Its error names the file, the line and the key,
// and quotes no value that could be a secret.
func (l *Loader) load() load {
	result := load{files: Files{}}
	if result.loaded, result.err = l.read(result.files); result.err != nil {
		return result
	}
	s := &result.loaded
	if result.err = l.readProxy(s, result.files); result.err != nil {
		s.Proxy = fetch.Proxy{Unknown: l.hadProxyFile}
	}
	warnOfUnusedSettings(s.Proxy, warner(s.warn).about(s.ProxyFrom))
	return result
}

// read reads everything but the proxy file and the proxy variables.
func (l *Loader) read(read Files) (Loaded, error) {
	read.Add(l.ConfigFile, l.ProxyFile, l.CAFile)
	var f file
	var err error
	if l.ConfigFile != "" {
		if f, err = readFile(l.ConfigFile, l.Names); err != nil {
			return Loaded{}, err
		}
	}
	s := f.Loaded
	if err := l.override(&s); err != nil {
		return Loaded{}, err
	}
	if s.Roots, err = l.roots(f, read, s.warn); err != nil {
		return Loaded{}, err
	}
	if l.ReadCloudFiles != nil {
		if s.CloudFiles, err = l.ReadCloudFiles(l.Settings, read.Add); err != nil {
			return Loaded{}, err
		}
		s.Warnings = append(s.Warnings, s.CloudFiles.Warnings()...)
	}
	return s, nil
}

// given returns a flag's value, else its variable's, and which of them it was.
func (l *Loader) given(flag, value, variable string) (text, from string) {
	if value = strings.TrimSpace(value); value != "" || variable == "" {
		return value, "--" + flag
	}
	return strings.TrimSpace(l.Getenv(variable)), variable
}

func (l *Loader) override(s *Loaded) error {
	var err error
	if name, from := l.given("cloud-provider", l.CloudProvider, "CLOUD_PROVIDER"); name != "" {
		if s.Provider, err = matchName(name, l.Names); err != nil {
			return fmt.Errorf("%s %w", from, err)
		}
	}
	overrides := fact.Values{
		fact.Cluster:      l.ClusterName,
		fact.Region:       l.Region,
		fact.Zone:         l.Zone,
		fact.InstanceType: l.InstanceType,
		fact.AccountID:    l.AccountID,
	}
	variables := fact.Values{fact.Cluster: "CLUSTER_NAME"}
	for f := range fact.NumFields {
		value, from := l.given(f.Flag(), overrides[f], variables[f])
		if err := fact.CheckValue(value); err != nil {
			return fmt.Errorf("%s %w", from, err)
		}
		s.Overrides[f] = cmp.Or(value, s.Overrides[f])
	}
	return nil
}

func matchName(name string, names []string) (string, error) {
	if names == nil {
		return name, nil
	}
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i], nil
	}
	return "", fmt.Errorf("names no known provider or cloud%s; the valid names are %s",
		mention(name), strings.Join(names, ", "))
}

// mention quotes a name for an error, unless it is not a plain word: it may
// then be a URL with a password that has slipped into the wrong place.
func mention(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	lower := strings.ToLower(name)
	if len(name) > 40 || strings.IndexAny(lower, letters) != 0 || strings.Trim(lower, letters+"0123456789_ .-") != "" {
		return ""
	}
	return fmt.Sprintf(" (%q)", name)
}

const fromEnvironment = "the process's environment"

// readProxy replaces the config file's proxy in s with the one that applies.
func (l *Loader) readProxy(s *Loaded, read Files) (err error) {
	if l.ProxyFile != "" {
		proxy, err := readProxyFile(l.ProxyFile, read, s.warn)
		l.hadProxyFile = l.hadProxyFile || !errors.Is(err, fs.ErrNotExist)
		if l.hadProxyFile {
			s.Proxy, s.ProxyFrom = proxy, showPath(l.ProxyFile)
			return err
		}
		if !l.ProxyFileIsOptional {
			s.warn("the proxy file %s does not exist; it will be read when it appears", showPath(l.ProxyFile))
		}
	}
	if s.Proxy != (fetch.Proxy{}) {
		s.ProxyFrom = l.ConfigFile
		return nil
	}
	var variables []assignment
	for _, key := range proxyKeys() {
		for _, name := range []string{key, strings.ToLower(key)} {
			variables = append(variables, assignment{key: name, value: l.Getenv(name)})
		}
	}
	s.ProxyFrom = fromEnvironment
	s.Proxy, err = proxyOf(variables, s.warn)
	return err
}

func (l *Loader) roots(f file, read Files, warn warner) (roots string, err error) {
	switch {
	case l.CAFile != "":
		roots, err = readRoots(l.CAFile, warn)
	case f.caFile.text != "":
		read.Add(f.caFile.text)
		if roots, err = readRoots(f.caFile.text, warn); err != nil {
			err = fmt.Errorf("%s: line %d: ca_file: %w", l.ConfigFile, f.caFile.line, err)
		}
	}
	return roots, err
}
