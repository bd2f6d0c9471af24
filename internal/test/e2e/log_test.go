//go:build e2e

package e2e

import (
	"errors"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestScrapesGoOnWhateverHappensToTheLog(t *testing.T) {
	for name, breakLog := range map[string]func(reader, writer *os.File){
		"a full pipe": func(_, writer *os.File) {
			go func() { _, _ = writer.Write(make([]byte, 1<<20)) }() // it ends when the reader is closed
			time.Sleep(100 * time.Millisecond)
		},
		"no reader": func(reader, _ *os.File) { reader.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			defer writer.Close()

			w := fake.StartFor(t, fake.Platforms()["gcp"])
			cmd := exporter(w, "--cache.ttl=1s")
			if cmd.Stderr = writer; cmd.Start() != nil {
				t.Fatal("it does not start")
			}
			defer func() { _ = cmd.Process.Kill() }()
			await(t, exporterURL+"/metrics", "cloud_provider_detection_success 1")
			breakLog(reader, writer)
			w.Break(fake.MetadataService, fake.Reply(http.StatusInternalServerError, ""))
			await(t, exporterURL+"/metrics", "cloud_provider_detection_success 0")
			await(t, exporterURL+"/explain", "server_error")
			if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
				t.Errorf("after SIGTERM: %v", err)
			}
		})
	}
}
