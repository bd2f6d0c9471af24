package logqueue_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/logqueue"
	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/test/fake"
)

func TestBlockedLogCostsOneWaitAndKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log fake.Log
		logger := logqueue.Wrap(slog.New(slog.NewTextHandler(&log, nil))).With("component", "test")
		if logger.Info("before"); !strings.Contains(log.String(), "msg=before component=test") {
			t.Errorf("a record was not written before its call returned: %q", &log)
		}

		unblock, began := log.Block(), time.Now()
		for i := range 1000 {
			logger.Info("during", "i", i)
		}
		if waited := time.Since(began); waited != 100*time.Millisecond {
			t.Errorf("1,000 records waited for %s", waited)
		}
		unblock()
		logqueue.Flush(t.Context(), logger)
		lines := strings.Split(strings.TrimSpace(log.String()), "\n")
		if len(lines) != 259 || !strings.HasSuffix(lines[257], "i=256") || !strings.HasSuffix(lines[258], "count=743") {
			t.Errorf("got %d lines, ending in %q", len(lines), lines[len(lines)-2:])
		}
	})
}
