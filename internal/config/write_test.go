package config

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

const writerVariable = "TEST_WRITE_FOR_EVER"

func TestKillLeavesTheOldFileOrTheNew(t *testing.T) {
	contents := [][]byte{bytes.Repeat([]byte("a"), 200_000), bytes.Repeat([]byte("b"), 100_000)}
	for i, path := 0, os.Getenv(writerVariable); path != ""; i++ {
		if err := WriteOutput(path, contents[i%2], nil); err != nil {
			t.Fatal(err)
		}
	}
	path, random := filepath.Join(t.TempDir(), "state.json"), rand.New(rand.NewPCG(1, 2))
	for range 50 {
		before, _ := os.Stat(path)
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillLeaves")
		writer.Env = append(os.Environ(), writerVariable+"="+path)
		fake.Must(0, writer.Start())
		fake.Eventually(t, "a write", func() bool {
			now, err := os.Stat(path)
			return err == nil && (before == nil || !now.ModTime().Equal(before.ModTime()))
		})
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		_ = writer.Process.Kill()
		_ = writer.Wait()
		if got := fake.Must(os.ReadFile(path)); !bytes.Equal(got, contents[0]) && !bytes.Equal(got, contents[1]) {
			t.Fatalf("the file has %d bytes of neither content", len(got))
		}
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	if err := WriteOutput(t.TempDir(), nil, nil); !errors.Is(err, errNotRegular) {
		t.Errorf("got %v", err)
	}
}
