package kube

import (
	"cmp"
	"fmt"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/textfile"
)

// CurrentContext returns the name of the context that kubectl would use, or "".
// explicit is the value of --kubeconfig.
func CurrentContext(explicit string, getenv func(string) string) string {
	paths := filepath.SplitList(getenv("KUBECONFIG"))
	if explicit != "" {
		paths = []string{explicit}
	}
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); len(paths) == 0 && home != "" {
		paths = []string{filepath.Join(home, ".kube", "config")}
	}
	for _, path := range paths {
		if config, err := loadKubeconfig(path); err == nil && config.CurrentContext != "" {
			return config.CurrentContext
		}
	}
	return ""
}

// loadKubeconfig does not pass on client-go's errors, which can quote the file.
func loadKubeconfig(path string) (*clientcmdapi.Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(text)
	if err != nil {
		if _, err := textfile.ParseYAML(text); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return nil, fmt.Errorf("%s: is not a kubeconfig", path)
	}
	// Paths in the file are relative to it.
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = path
	}
	return config, clientcmd.ResolveLocalPaths(config)
}

func loadRESTConfig(path string) (*rest.Config, error) {
	kubeconfig, err := loadKubeconfig(path)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("%s: current-context is not set, or its cluster, its user or a file they name is missing or invalid", path)
	}
	return config, nil
}
