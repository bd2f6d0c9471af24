package fact_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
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

// A Pattern is compiled on first use, which may be on a user's machine.
func TestEveryPatternInTheSourceIsValid(t *testing.T) {
	files, count := token.NewFileSet(), 0
	check := func(node ast.Node) {
		call, ok := node.(*ast.CallExpr)
		if !ok || types.ExprString(call.Fun) != "fact.NewPattern" {
			return
		}
		count++
		info := types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		if err := types.CheckExpr(files, nil, token.NoPos, call.Args[0], &info); err != nil {
			t.Errorf("the pattern is not a literal: %v", err)
			return
		}
		compiled, err := regexp.Compile(constant.StringVal(info.Types[call.Args[0]].Value))
		if err != nil {
			t.Errorf("%s: %v", files.Position(call.Pos()), err)
			return
		}
		for _, name := range compiled.SubexpNames() {
			if _, ok := fact.FieldNamed(name); !ok && name != "" {
				t.Errorf("%s: the group %q is not a field", files.Position(call.Pos()), name)
			}
		}
	}
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err == nil {
			for node := range ast.Preorder(file) {
				check(node)
			}
		}
		return err
	})
	if err != nil || count < 30 {
		t.Errorf("found %d patterns: %v", count, err)
	}
}
