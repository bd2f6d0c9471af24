package app

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/cloud-provider-exporter/cloud_provider_exporter/internal/fact"
)

// nodeSeries are the metrics of the cluster scope. They are made when a Node changes, and not by a collector:
// a registry would check and sort thousands of series anew for each scrape.
type nodeSeries struct {
	logger  *slog.Logger
	stop    context.CancelFunc
	running sync.WaitGroup
	last    atomic.Pointer[published]

	// Only publish uses these.
	metrics map[*fact.NodeLabels]*dto.Metric
	log     fact.FailureLog
}

type published struct {
	nodes    *fact.Nodes
	families []*dto.MetricFamily
}

func followNodes(follow func(context.Context, func(*fact.Nodes)), logger *slog.Logger) *nodeSeries {
	ctx, stop := context.WithCancel(context.Background())
	s := &nodeSeries{logger: logger, stop: stop}
	s.publish(&fact.Nodes{})
	s.running.Go(func() { follow(ctx, s.publish) })
	return s
}

func (s *nodeSeries) publish(nodes *fact.Nodes) {
	family := func(name, help string, metrics ...*dto.Metric) *dto.MetricFamily {
		return &dto.MetricFamily{Name: &name, Help: &help, Type: dto.MetricType_GAUGE.Enum(), Metric: metrics}
	}
	info := family("cloud_provider_node_info", "Where a Node of the cluster runs. A label that is not known is left out.")
	before, one, pairs := s.metrics, &dto.Gauge{Value: new(1.0)}, map[[2]string]*dto.LabelPair{}
	s.metrics = make(map[*fact.NodeLabels]*dto.Metric, len(nodes.All))
	for _, node := range nodes.All {
		if s.metrics[node] = before[node]; before[node] == nil {
			s.metrics[node] = &dto.Metric{Gauge: one, Label: labelPairs(node, pairs)}
		}
		info.Metric = append(info.Metric, s.metrics[node])
	}
	families := []*dto.MetricFamily{family("cloud_provider_nodes_sync_success",
		"Whether the series of the Nodes follow the API server.",
		&dto.Metric{Gauge: &dto.Gauge{Value: new(fact.BoolToFloat(nodes.Synced))}})}
	if info.Metric != nil {
		families = append(families, info)
	}
	s.last.Store(&published{nodes, families})
	if p := nodes.Problem; nodes.Synced || p.Failed() {
		s.log.Update(s.logger, "Following the Nodes", p)
	}
}

// labelPairs takes a pair that other Nodes have too from shared.
func labelPairs(node *fact.NodeLabels, shared map[[2]string]*dto.LabelPair) (pairs []*dto.LabelPair) {
	for name, value := range node.All {
		if value == "" {
			continue
		}
		key := [2]string{name, value}
		if shared[key] == nil {
			shared[key] = &dto.LabelPair{Name: new(name), Value: new(value)}
		}
		pairs = append(pairs, shared[key])
	}
	slices.SortFunc(pairs, func(a, b *dto.LabelPair) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return pairs
}

// current returns the zero value with the default scope, in which s is nil.
func (s *nodeSeries) current() published {
	if s == nil {
		return published{}
	}
	return *s.last.Load()
}

// compressInTurn lets one scrape at a time use a compressor, which holds a megabyte. TimeoutHandler
// keeps the compressed answer until the turn is over, so a client that does not read holds up no other.
func compressInTurn(next http.Handler) http.Handler {
	var turn sync.Mutex
	compressed := http.TimeoutHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		if r.Context().Err() == nil {
			next.ServeHTTP(w, r)
		}
	}), time.Minute, "")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			compressed.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}
