package fake

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
)

// Announcing returns the machine with a metadata service that also has these
// paths. They are answered only where the service itself would say 404,
// so its demand for a token or a header still holds.
func (m Machine) Announcing(paths Files) Machine {
	service := m.Metadata
	m.Metadata = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		usual := httptest.NewRecorder()
		service.ServeHTTP(usual, r)
		maps.Copy(w.Header(), usual.Header())
		if body, ok := paths[r.URL.Path]; ok && r.Method == http.MethodGet && usual.Code == http.StatusNotFound {
			fmt.Fprint(w, body)
			return
		}
		w.WriteHeader(usual.Code)
		_, _ = usual.Body.WriteTo(w)
	})
	return m
}

// NoticePaths returns, for each cloud that has notices, its paths with nothing
// pending, and with a preemption at the start of 2100 where the cloud gives a time.
func NoticePaths() map[string]struct{ Quiet, Preempted Files } {
	const gce, events = "/computeMetadata/v1/instance/", "/metadata/scheduledevents"
	return map[string]struct{ Quiet, Preempted Files }{
		"aws": {
			Files{"/latest/meta-data/events/maintenance/scheduled": "[]"},
			Files{"/latest/meta-data/spot/instance-action": `{"action":"terminate","time":"2100-01-01T00:00:00Z"}`},
		},
		"azure": {
			Files{events: `{"DocumentIncarnation":1,"Events":[]}`},
			Files{events: `{"Events":[{"EventId":"A","EventType":"Preempt","Resources":["pool_1"],"NotBefore":"Fri, 01 Jan 2100 00:00:00 GMT"}]}`},
		},
		"gcp":     {Files{"preempted": "FALSE", "maintenance-event": "NONE"}.Under(gce), Files{"preempted": "TRUE", "maintenance-event": "NONE"}.Under(gce)},
		"alibaba": {nil, Files{"/latest/meta-data/instance/spot/termination-time": "2100-01-01T00:00:00Z"}},
		"tencent": {nil, Files{"/latest/meta-data/spot/termination-time": "2100-01-01 08:00:00"}},
	}
}
