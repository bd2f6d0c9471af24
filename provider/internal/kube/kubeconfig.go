package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
)

const maxKubeconfigBytes = 8 << 20

// CurrentContext returns the name of the context that kubectl would use, or "".
// explicit is the value of --kubeconfig.
func CurrentContext(explicit string, getenv func(string) string) string {
	merged, _ := loadKubeconfigs(cmp.Or(explicit, config.KubectlsConfig(getenv)))
	return merged.CurrentContext
}

// loadKubeconfigs merges a list of files as kubectl does: the first to have a name wins, and one that is
// missing is skipped. It returns what it could read, also with an error.
func loadKubeconfigs(list string) (merged *clientcmdapi.Config, err error) {
	paths := filepath.SplitList(list)
	if _, err := os.Stat(list); err == nil {
		paths = []string{list}
	}
	merged, found := clientcmdapi.NewConfig(), false
	for i, path := range slices.Backward(paths) {
		cfg, loadErr := loadKubeconfig(path)
		if loadErr == nil {
			maps.Copy(merged.Clusters, cfg.Clusters)
			maps.Copy(merged.AuthInfos, cfg.AuthInfos)
			maps.Copy(merged.Contexts, cfg.Contexts)
			merged.CurrentContext, found = cmp.Or(cfg.CurrentContext, merged.CurrentContext), true
		} else if !errors.Is(loadErr, fs.ErrNotExist) || i == 0 && !found {
			err = loadErr
		}
	}
	return merged, err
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
	kubeconfig, err := loadKubeconfigs(path)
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
