# Alerts for pmu_exporter. docs/runbooks.md explains each one and its thresholds.
#
# A workload is a Kubernetes workload with all of its pods. Any other cgroup, such as a systemd
# service, is one workload on all hosts, named by its path. A workload is compared with itself only,
# and within one CPU model and core type.
#
# Both terms of a ratio are summed over the same cgroups, so that a node which lacks an event does
# not dilute it.
groups:
  - name: pmu-exporter-workloads
    interval: 1m
    rules:
      # The key that the other rules join on. It outlives a cgroup for as long as rates do, and topk
      # keeps it unique while a label changes. cgroup="/" is the remainder, and no workload.
      - record: cgroup:pmu_workload:info
        expr: |
          topk by (job, instance, cgroup) (1,
            group by (job, instance, cgroup, workload) (
              label_replace(
                label_join(last_over_time(pmu_cgroup_busy_seconds_total{cgroup!="/"}[5m]),
                  "workload", ";", "workload", "cgroup"),
                "workload", "$1$2", "workload", "([^;]+);.*|;(.*)")))
          * on (job, instance) group_left (cpu_model)
          topk by (job, instance) (1,
            group by (job, instance, cpu_model) (last_over_time(pmu_exporter_info[5m]))
            or on (job, instance)
            group by (job, instance) (last_over_time(pmu_cgroup_busy_seconds_total[5m])))

      - record: revision:pmu_busy_seconds:rate5m
        expr: |
          sum by (namespace, workload, revision, cpu_model) (
            rate(pmu_cgroup_busy_seconds_total[5m])
            * on (job, instance, cgroup) group_left (workload, cpu_model) cgroup:pmu_workload:info)

      # Under a tenth of a core, shares are noise and nothing is to be gained.
      - record: workload:pmu_busy_seconds:active_rate5m
        expr: sum without (revision) (revision:pmu_busy_seconds:rate5m) > 0.1

      # Frontend-bound slots, or stalled cycles on CPUs without slot events.
      - record: workload:pmu_frontend_lost:rate5m
        expr: |
          sum by (namespace, workload, cpu_model, core_type, unit) (
            (
              label_replace(rate(pmu_cgroup_topdown_slots_total{category="frontend_bound"}[5m]),
                "unit", "slots", "", "")
              or on (job, instance, cgroup, core_type)
              label_replace(rate(pmu_cgroup_stall_cycles_total{stage="frontend"}[5m]),
                "unit", "cycles", "", "")
            )
            * on (job, instance, cgroup) group_left (workload, cpu_model) cgroup:pmu_workload:info)

      # Its divisor. Slots that the sibling thread took are left out: a neighbour decides those.
      - record: workload:pmu_frontend_offered:rate5m
        expr: |
          sum by (namespace, workload, cpu_model, core_type, unit) (
            (
              label_replace(
                rate(pmu_cgroup_topdown_slots_total{level="1", category!="smt_contention"}[5m]),
                "unit", "slots", "", "")
              or on (job, instance, cgroup, core_type)
              label_replace(
                rate(pmu_cgroup_cycles_total[5m])
                and ignoring (stage) rate(pmu_cgroup_stall_cycles_total{stage="frontend"}[5m]),
                "unit", "cycles", "", "")
            )
            * on (job, instance, cgroup) group_left (workload, cpu_model) cgroup:pmu_workload:info)

      - record: workload:pmu_frontend_share:ratio_rate5m
        expr: |
          workload:pmu_frontend_lost:rate5m / (workload:pmu_frontend_offered:rate5m > 0)
          and on (namespace, workload, cpu_model) workload:pmu_busy_seconds:active_rate5m

      # The hour before, less the 15 minutes in which a spike is judged. At least 10 minutes of it
      # must have been busy.
      - record: workload:pmu_frontend_share:baseline
        expr: |
          sum_over_time(workload:pmu_frontend_lost:rate5m[45m] offset 15m)
          / sum_over_time(workload:pmu_frontend_offered:rate5m[45m] offset 15m)
          and count_over_time(workload:pmu_frontend_share:ratio_rate5m[45m] offset 15m) >= 10

      # `for` is longer than the rates' window, so that a burst of two minutes cannot fire it.
      - alert: PMUFrontendBoundSpike
        expr: |
          max by (namespace, workload) (
            workload:pmu_frontend_share:ratio_rate5m - workload:pmu_frontend_share:baseline > 0.08
            and
            workload:pmu_frontend_share:ratio_rate5m / workload:pmu_frontend_share:baseline > 1.2)
        for: 7m
        labels:
          severity: warning
        annotations:
          summary: A workload has become more frontend bound.
          description: >-
            The frontend-bound share of {{ with $labels.namespace }}{{ . }}/{{ end }}{{ $labels.workload }}
            is above its level of the last hour by {{ $value | humanizePercentage }} of the pipeline.
          runbook: docs/runbooks.md#pmufrontendboundspike

      - record: revision:pmu_instructions:rate5m
        expr: |
          sum by (namespace, workload, revision, cpu_model, core_type) (
            (
              rate(pmu_cgroup_instructions_total{revision!=""}[5m])
              and rate(pmu_cgroup_cycles_total{revision!=""}[5m])
            )
            * on (job, instance, cgroup) group_left (cpu_model) cgroup:pmu_workload:info)

      # Cycles less the sibling thread's share of them, where the CPU reports that.
      - record: revision:pmu_own_cycles:rate5m
        expr: |
          sum by (namespace, workload, revision, cpu_model, core_type) (
            (
              (
                rate(pmu_cgroup_cycles_total{revision!=""}[5m]) * (
                  1 - sum without (level, category) (
                    rate(pmu_cgroup_topdown_slots_total{revision!="", category="smt_contention"}[5m]))
                  / (sum without (level, category) (
                    rate(pmu_cgroup_topdown_slots_total{revision!="", level="1"}[5m])) > 0))
                or rate(pmu_cgroup_cycles_total{revision!=""}[5m])
              )
              and rate(pmu_cgroup_instructions_total{revision!=""}[5m])
            )
            * on (job, instance, cgroup) group_left (cpu_model) cgroup:pmu_workload:info)

      # A revision is new for half an hour, so the baseline holds none of its work. `for` lets
      # caches and JIT compilers warm up.
      - alert: PMUIPCRegression
        expr: |
          max by (namespace, workload, revision) (
            (
              1 - revision:pmu_instructions:rate5m / (revision:pmu_own_cycles:rate5m > 0)
              / ignoring (revision) group_left () (
                sum without (revision) (sum_over_time(revision:pmu_instructions:rate5m[30m] offset 30m))
                / sum without (revision) (sum_over_time(revision:pmu_own_cycles:rate5m[30m] offset 30m)))
            ) > 0.15
            and on (namespace, workload, revision, cpu_model) revision:pmu_busy_seconds:rate5m > 0.1
            and on (namespace, workload, cpu_model)
            count_over_time(workload:pmu_busy_seconds:active_rate5m[30m] offset 30m) >= 10
            unless on (namespace, workload, revision)
            last_over_time(revision:pmu_busy_seconds:rate5m[15m] offset 30m))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A new revision retires fewer instructions per cycle.
          description: >-
            The IPC of revision {{ $labels.revision }} of {{ $labels.namespace }}/{{ $labels.workload }}
            is {{ $value | humanizePercentage }} below that of the revisions before it.
          runbook: docs/runbooks.md#pmuipcregression

      # `0 * events + instructions` gives each kind of event the instructions of its own cgroups.
      - record: workload:pmu_coherence_pki:ratio_rate5m
        expr: |
          1000 * sum by (namespace, workload, cpu_model, kind) (
            rate(pmu_cgroup_coherence_events_total[5m])
            * on (job, instance, cgroup) group_left (workload, cpu_model) cgroup:pmu_workload:info)
          / (sum by (namespace, workload, cpu_model, kind) (
            (
              0 * rate(pmu_cgroup_coherence_events_total[5m])
              + ignoring (kind) group_left rate(pmu_cgroup_instructions_total[5m])
            )
            * on (job, instance, cgroup) group_left (workload, cpu_model) cgroup:pmu_workload:info) > 0)
          and on (namespace, workload, cpu_model) workload:pmu_busy_seconds:active_rate5m

      # Many invalidations, unless most snoops were mere reads; or many loads of lines that another
      # core had modified, along with the pipeline clears that racing stores cause.
      - alert: PMUFalseSharingSuspected
        expr: |
          max by (namespace, workload) (
            (
              workload:pmu_coherence_pki:ratio_rate5m{kind="invalidation"} > 1
              unless ignoring (kind)
              workload:pmu_coherence_pki:ratio_rate5m{kind="invalidation"}
              / ignoring (kind) workload:pmu_coherence_pki:ratio_rate5m{kind="snoop"} < 0.5
            ) or (
              workload:pmu_coherence_pki:ratio_rate5m{kind="hitm"} > 0.2
              and ignoring (kind)
              workload:pmu_coherence_pki:ratio_rate5m{kind="memory_ordering_clear"} > 0.2
            ))
        for: 10m
        labels:
          severity: info
        annotations:
          summary: A workload's cores fight over cache lines.
          description: >-
            {{ with $labels.namespace }}{{ . }}/{{ end }}{{ $labels.workload }} moves a contended cache line
            {{ $value | printf "%.1f" }} times per 1,000 instructions.
          runbook: docs/runbooks.md#pmufalsesharingsuspected

  - name: pmu-exporter-nodes
    interval: 1m
    rules:
      # Needs dram.peak_bytes_per_second in the exporter's configuration.
      - alert: PMUDRAMSaturation
        expr: |
          sum by (job, instance, node, socket) (rate(pmu_dram_bytes_total[5m]))
          / max by (job, instance, node, socket) (pmu_dram_peak_bytes_per_second > 0) > 0.8
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A socket's DRAM bandwidth is used up.
          description: >-
            Socket {{ $labels.socket }} of {{ or $labels.node $labels.instance }} runs at
            {{ $value | humanizePercentage }} of its peak DRAM bandwidth.
          runbook: docs/runbooks.md#pmudramsaturation

      - alert: PMUExporterDown
        expr: up{job="pmu-exporter"} == 0 or absent(up{job="pmu-exporter"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: pmu_exporter cannot be scraped.
          description: >-
            {{ with or $labels.node $labels.instance }}The exporter on {{ . }} does not answer.{{ else
            }}The scrape job pmu-exporter has no targets.{{ end }}
          runbook: docs/runbooks.md#pmuexporterdown

      - alert: PMUExporterStalled
        expr: changes(pmu_exporter_snapshot_timestamp_seconds[5m]) == 0 and on (job, instance) up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: pmu_exporter serves old readings.
          description: The exporter on {{ or $labels.node $labels.instance }} answers, but has stopped collecting.
          runbook: docs/runbooks.md#pmuexporterstalled

      # The first reasons are faults wherever they appear. The others are normal on some machines,
      # such as cloud guests, so they count only for a metric that was served an hour ago. Looking
      # back five minutes bridges the exporter's retries.
      - alert: PMUMetricsWithdrawn
        expr: |
          count by (job, instance, node, reason) (
            last_over_time(pmu_exporter_metric_status{
              reason=~"not_running|stuck|error|no_descriptors|no_permission"}[5m])
            or
            last_over_time(pmu_exporter_metric_status{
              reason=~"reads_zero|no_pmu|no_uncore_pmu|not_supported|too_few_counters|cgroup_method"}[5m])
            and on (job, instance) pmu_exporter_info offset 1h
            unless on (job, instance, metric, scope) pmu_exporter_metric_status offset 1h)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: pmu_exporter has withdrawn metrics.
          description: >-
            {{ or $labels.node $labels.instance }} does not serve {{ $value }} of its metrics, for the
            reason {{ $labels.reason }}.
          runbook: docs/runbooks.md#pmumetricswithdrawn
