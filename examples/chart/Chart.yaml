apiVersion: v2
name: cloud-provider-exporter
description: Tells Prometheus where each node runs, and how it knows.
type: application
version: 0.1.0
appVersion: 0.1.0
