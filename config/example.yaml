# The configuration of pmu_exporter, for --config.file. Every key is optional, and the values here
# are the defaults; those behind a # are examples. After a change, run
# `pmu_exporter check-config FILE` and send SIGHUP.

interval: 1s   # between snapshots
window: 15s    # what the gauges cover
paused: false  # true leaves the PMU to other tools

cpu:
  # model: zen5          # in place of the detected one
  # table: my-cpu.yaml   # a CPU table of your own, relative to this file
  # include: 0-31        # the CPUs to count; all by default
  # exclude: 2-3,18-19   # CPUs never to touch, such as real-time ones
  reserved_counters: 0   # of each CPU, left free for other tools
  slice: 250ms           # how long one group of events has the counters

cgroups:
  # Globs on the path from the hierarchy's root. A * does not cross a /. Without `include`,
  # containers, systemd services and top-level cgroups get series.
  # include: ["/system.slice/*.service", "/batch/*"]
  # exclude: ["/system.slice/systemd-*"]
  limit: 8192         # the rest are charged to an ancestor
  method: auto        # bpf, perf or none; auto tries bpf, then perf
  budget: 0.005       # the share of each CPU that counting cgroups may take
  descriptors: 16384  # open files for the perf method

# Series cost money. `gauges` is none, main (level 1, IPC and MPKI) or all.
detail:
  node: {enabled: true, topdown_level: 4, gauges: all}
  cpu: {enabled: true, topdown_level: 1, gauges: main}
  cgroup: {enabled: true, topdown_level: 4, gauges: main}

dram:
  # peak_bytes_per_second: 307.2e9  # of one socket: channels x transfers per second x 8

kubernetes:
  # pod_labels: [team, app.kubernetes.io/name]  # added to pmu_cgroup_info

# Sets of metrics to switch on or off. Fewer sets give the others more time on the counters.
sets:
  # coherence: false
  # miss_ratios: true

# Your own events: perf's pmu/terms/ syntax, raw codes, or libpfm4's names.
events:
  # major_faults: software/config=6/
  # divider_busy: cpu/event=0xb0,umask=0x09,cmask=1/

# Your own metrics, on your events and the CPU table's. A count gives the counter
# pmu_<scope>_<name>_total, and a ratio gives the gauge pmu_<scope>_<name>.
metrics:
  # major_faults: major_faults
  # divider_ratio: {formula: divider_busy / cycles, help: Share of cycles with the divider busy.}
