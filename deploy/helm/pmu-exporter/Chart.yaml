apiVersion: v2
name: pmu-exporter
description: CPU performance counters of every core and container, for Prometheus
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.22.0-0"
keywords: [prometheus, pmu, perf, top-down]
