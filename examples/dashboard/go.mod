module github.com/cloud-provider-exporter/cloud_provider_exporter/examples/dashboard

go 1.26.0

require github.com/grafana/grafana-foundation-sdk/go v0.0.22
