package kube

import (
	"cmp"
	"fmt"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

const maxKubeconfigBytes = 8 << 20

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
		if cfg, err := loadKubeconfig(path); err == nil && cfg.CurrentContext != "" {
			return cfg.CurrentContext
		}
	}
	return ""
}

// loadKubeconfig does not pass on client-go's errors, which can quote the file.
func loadKubeconfig(path string) (*clientcmdapi.Config, error) {
	text, err := config.ReadLargeText(path, maxKubeconfigBytes)
	if err != nil {
		return nil, err
	}
	cfg, err := clientcmd.Load(text)
	if err != nil {
		return nil, fmt.Errorf("%s: is not a kubeconfig", path)
	}
	// Paths in the file are relative to it.
	for _, cluster := range cfg.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range cfg.AuthInfos {
		user.LocationOfOrigin = path
	}
	return cfg, clientcmd.ResolveLocalPaths(cfg)
}

func loadRESTConfig(path string) (*rest.Config, error) {
	kubeconfig, err := loadKubeconfig(path)
	if err != nil {
		return nil, err
	}
	cfg, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, "", &clientcmd.ConfigOverrides{}, nil).
		ClientConfig()
	if err != nil {
		return nil, fmt.Errorf(
			"%s: current-context is not set, or its cluster, its user or a file they name is missing or invalid", path)
	}
	return cfg, nil
}
