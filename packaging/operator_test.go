//go:build e2e

package main

import (
	"os/exec"
	"strings"
	"testing"

	monitoring "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"sigs.k8s.io/yaml"
)

// decode renders one template of the chart, and refuses any field that the Prometheus Operator's type lacks.
func decode[T any](t *testing.T, template string) (object T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "helm", "template", "../examples/chart", "--values=-", "--show-only=templates/"+template)
	cmd.Stdin = strings.NewReader(`
podMonitor: {enabled: true, endpoint: {interval: 15s, scheme: https}}
serviceMonitor: {enabled: true, endpoint: {interval: 15s}}
prometheusRule: {enabled: true}`)
	text, err := cmd.Output()
	if err == nil {
		err = yaml.UnmarshalStrict(text, &object)
	}
	if err != nil {
		t.Fatalf("%s: %v", template, err)
	}
	return object
}

func TestOperatorObjects(t *testing.T) {
	if m := decode[monitoring.PodMonitor](t, "podmonitor.yaml"); len(m.Spec.PodMetricsEndpoints[0].RelabelConfigs) != 2 {
		t.Errorf("%+v", m.Spec)
	}
	if m := decode[monitoring.ServiceMonitor](t, "servicemonitor.yaml"); len(m.Spec.Endpoints[0].RelabelConfigs) != 2 {
		t.Errorf("%+v", m.Spec)
	}
	if r := decode[monitoring.PrometheusRule](t, "prometheusrule.yaml"); len(r.Spec.Groups) != 3 {
		t.Errorf("%+v", r.Spec)
	}
}
