package fake

import (
	"fmt"
	"net/http"
	"time"
)

// NodeExporter serves the series that joins use, for a host that keeps this many cores busy.
func NodeExporter(hostname string, cores float64) http.Handler {
	started := time.Now()
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		_, _ = fmt.Fprintf(w, "node_uname_info{nodename=%q} 1\nnode_cpu_seconds_total{cpu=\"0\",mode=\"user\"} %f\n", hostname, cores*time.Since(started).Seconds())
	})
}
