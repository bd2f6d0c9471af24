package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v3"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

const webConfigPollInterval = time.Second

// CheckWebConfig validates --web.config.file. The toolkit's own errors can quote
// a password, and it would wait for ever on a pipe.
func CheckWebConfig(path string) error {
	return checkWebConfig(path, config.Files{})
}

func checkWebConfig(path string, read config.Files) error {
	if path == "" {
		return nil
	}
	read.Add(path)
	text, err := config.ReadText(path)
	if err != nil {
		return err
	}
	top, syntaxErr := config.ParseYAML(text)
	if errors.Is(syntaxErr, config.ErrTooManyItems) {
		return fmt.Errorf("%s: %w", path, syntaxErr)
	}
	if syntaxErr == nil {
		for _, file := range filesNamedIn(top, filepath.Dir(path)) {
			read.Add(file)
			if _, err := config.ReadBytes(file); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	if err := web.Validate(path); err != nil {
		return fmt.Errorf("%s: %w", path, cmp.Or(syntaxErr, withoutSecrets(err)))
	}
	return nil
}

func filesNamedIn(top *yaml.Node, dir string) (paths []string) {
	for section, settings := range config.Pairs(top) {
		if section.Value != "tls_server_config" || settings.Kind != yaml.MappingNode {
			continue
		}
		for key, value := range config.Pairs(settings) {
			if path := value.Value; strings.HasSuffix(key.Value, "_file") && path != "" && !config.IsNull(value) && len(paths) < 3 {
				if !filepath.IsAbs(path) {
					path = filepath.Join(dir, path)
				}
				paths = append(paths, path)
			}
		}
	}
	return paths
}

var (
	errorLine  = fact.NewPattern(`line \d+`)
	unknownKey = fact.NewPattern(`field ([a-z_]{1,40}) not found in type web\.`)
)

func withoutSecrets(err error) error {
	switch text := err.Error(); {
	case unknownKey.Matches(text):
		return fmt.Errorf("%s: unknown key %s", errorLine.Find(text), unknownKey.Find(text))
	case strings.HasPrefix(text, "yaml:"):
		return fmt.Errorf("%s: an unknown or repeated key, or a value of the wrong type", cmp.Or(errorLine.Find(text), "line 1"))
	case strings.Contains(text, "bcrypt"), strings.HasPrefix(text, "strconv"):
		return errors.New("basic_auth_users: a password is not a bcrypt hash")
	default:
		return err
	}
}

// WatchWebConfig logs when the web configuration or its certificates go bad, until
// ctx ends. The toolkit reads them for each connection, and fails it without logging.
func WatchWebConfig(ctx context.Context, path string, logger *slog.Logger) {
	if path == "" {
		return
	}
	var read config.Files
	var pending, logged error
	ticker := time.NewTicker(webConfigPollInterval)
	defer ticker.Stop()
	for {
		// A result is logged once it has lasted a poll, since a certificate and its key change in turn.
		switch {
		case read == nil, read.Changed():
			read = config.Files{}
			pending = checkWebConfig(path, read)
		case fmt.Sprint(pending) == fmt.Sprint(logged):
		case pending != nil:
			logged = pending
			logger.Error("The web configuration is bad, and requests fail until it is corrected", "err", pending)
		default:
			logged = nil
			logger.Info("The web configuration is good again", "file", path)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// toolkitLog drops the line that the toolkit logs for each request while the
// file is bad. It can quote a password, and WatchWebConfig reports the fault.
type toolkitLog struct{ slog.Handler }

func (l toolkitLog) Handle(ctx context.Context, record slog.Record) error {
	if record.Message == "Unable to parse configuration" {
		return nil
	}
	return l.Handler.Handle(ctx, record)
}
