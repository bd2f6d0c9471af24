package fact_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

func TestEverySourceAndFieldHasItsOwnName(t *testing.T) {
	seen := map[string]bool{"": true}
	for s := fact.NoSource + 1; s < fact.NumSources; s++ {
		if seen[s.String()] {
			t.Errorf("source %d is named %q", s, s)
		}
		seen[s.String()] = true
	}
	for f := range fact.NumFields {
		if got, _ := fact.FieldNamed(f.String()); got != f || f.String() == "" {
			t.Errorf("field %d is named %q", f, f)
		}
	}
	if fact.Override != fact.NumSources-1 {
		t.Error("a source beats overrides")
	}
}

// A Pattern is compiled on first use, which for some platforms no other test may reach.
func TestEveryPatternIsValid(t *testing.T) {
	call, literal := regexp.MustCompile("NewPattern\\(((?:\\s*`[^`]*`\\s*\\+?)+)\\)"), regexp.MustCompile("`([^`]*)`")
	found := 0
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range call.FindAllStringSubmatch(string(source), -1) {
			var expr string
			for _, part := range literal.FindAllStringSubmatch(match[1], -1) {
				expr += part[1]
			}
			for _, name := range regexp.MustCompile(expr).SubexpNames() {
				if _, isField := fact.FieldNamed(name); !isField && name != "" {
					t.Errorf("%s: the group %s is not a field", path, name)
				}
			}
			found++
		}
		return err
	})
	if err != nil || found < 80 {
		t.Errorf("found %d patterns, and the error %v", found, err)
	}
}
