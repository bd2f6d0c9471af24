apiVersion: v2
name: cloud-provider-exporter
description: Tells Prometheus where each node runs, and how it knows.
type: application
version: 0.4.0
appVersion: 0.4.0
home: https://github.com/cloud-provider-exporter/cloud_provider_exporter
keywords: [prometheus, exporter, cloud]
