package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/prometheus/exporter-toolkit/web"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/config"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// CheckWebConfig validates --web.config.file.
func CheckWebConfig(path string) error {
	if path == "" {
		return nil
	}
	if _, err := config.ReadBytes(path); err != nil {
		return err
	}
	if err := web.Validate(path); err != nil {
		return fmt.Errorf("%s: %s", path, withoutPasswords(err.Error()))
	}
	return nil
}

var (
	// A file's name may end in .yaml, or hold any other of these words.
	yamlError  = fact.NewPattern(`(?s)(?:^|\s)(yaml: .*)`)
	hashError  = fact.NewPattern(`(?:^|\s)(?:crypto/bcrypt: |strconv\.\w+: )`)
	unknownKey = fact.NewPattern(`field ([a-z_]+) not found in type web\.`)
	errorLine  = fact.NewPattern(`line \d+: `)
)

// withoutPasswords rewrites those of the toolkit's errors that can quote the file.
func withoutPasswords(text string) string {
	before, isYAML := strings.TrimSuffix(text, yamlError.Find(text)), yamlError.Matches(text)
	switch {
	case isYAML && unknownKey.Matches(text):
		return before + errorLine.Find(text) + "unknown key " + unknownKey.Find(text)
	case isYAML:
		return before + cmp.Or(errorLine.Find(text), "not valid YAML: ") +
			"a wrong key or value, or a value that needs quotes"
	case hashError.Matches(text):
		return "basic_auth_users: a password is not a bcrypt hash"
	default:
		return text
	}
}

// redactingHandler is the log of the toolkit and the HTTP server. They read the
// web configuration for each request, and log its errors if it has gone bad.
type redactingHandler struct{ slog.Handler }

func (h redactingHandler) Handle(ctx context.Context, record slog.Record) error {
	redacted := slog.NewRecord(record.Time, record.Level, withoutPasswords(record.Message), record.PC)
	for attr := range record.Attrs {
		if attr.Key == "err" {
			attr.Value = slog.StringValue(withoutPasswords(attr.Value.String()))
		}
		redacted.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, redacted)
}
