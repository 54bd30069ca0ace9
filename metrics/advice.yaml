# What to tell a person about the metrics of families.yaml. Reports, the page and the dashboards
# read it. docs/reports.md explains how a verdict is reached.

# The kind of fix for each top-down category, and the metrics that bear on it. A category that
# lacks a `fix` takes that of its nearest ancestor. `color` is for level 1; descendants share it.
categories:
  frontend_bound:
    title: Frontend bound
    color: "#e69f00"
    fix: >-
      The core waits for instructions. Make the hot code smaller and more contiguous, with
      profile-guided optimisation (PGO), link-time optimisation and BOLT.
    evidence: [cache_misses/l1i, tlb_misses/itlb, branch_misses]
  frontend_bound/fetch_latency:
    title: Fetch latency
    fix: >-
      Instructions arrive late. Lay the hot code out together with PGO and BOLT, and map it with
      huge pages.
  frontend_bound/fetch_bandwidth:
    title: Fetch bandwidth
    fix: >-
      Instructions arrive, but too few per cycle. Have fewer taken branches (PGO), and unroll
      less, so that hot loops fit the cache of decoded operations.
  bad_speculation:
    title: Bad speculation
    color: "#cc79a7"
    fix: >-
      Work is started and thrown away, mostly after mispredicted branches. Sort or partition the
      data, or replace unpredictable branches with arithmetic.
    evidence: [branch_misses]
  bad_speculation/branch_mispredicts:
    title: Branch mispredicts
    fix: >-
      Branches depend on data in no pattern. Sort or partition the data, use conditional moves or
      lookup tables, and avoid indirect calls in hot loops.
  bad_speculation/machine_clears:
    title: Machine clears
    fix: >-
      The pipeline restarts. Look for data that several cores write, for code that is rewritten
      while it runs, and for denormal numbers.
    evidence: [coherence_events/memory_ordering_clear, coherence_events/hitm]
  backend_bound:
    title: Backend bound
    color: "#0072b2"
    fix: >-
      The core waits for data or for execution units. With many cache or TLB misses, improve
      locality; with few, shorten chains of dependent operations.
    evidence: [cache_misses/l1d, cache_misses/l2, cache_misses/llc, tlb_misses/dtlb, dram_utilisation]
  backend_bound/memory_bound:
    title: Memory bound
    fix: >-
      The core waits for loads or stores. Make the data smaller, visit it in order, and work on it
      in blocks that fit the caches.
  backend_bound/core_bound:
    title: Core bound
    fix: >-
      The core waits for its execution units, not for memory. Shorten chains of dependent
      operations, avoid divisions, and vectorise.
  retiring:
    title: Retiring
    color: "#009e73"
    better: higher
    fix: >-
      The pipeline is well used, so the gain lies in doing less: a better algorithm, or vector
      instructions. A thread that spins while it waits looks like this too.
  retiring/light_operations:
    title: Light operations
    better: higher
  retiring/heavy_operations:
    title: Heavy operations
    better: neither
    fix: >-
      Instructions of many operations, or microcode, take the slots. Look for string
      instructions, gathers and scatters, and denormal numbers.
  smt_contention:
    title: SMT contention
    color: "#999999"
    better: neither
    fix: >-
      The core's other thread took these slots. They say nothing about this code, and verdicts and
      comparisons leave them out.

# On a CPU without a tree, a stall share stands in for this category.
stalls:
  stall_cycles/frontend: frontend_bound
  stall_cycles/backend: backend_bound

# Causes that the tree cannot tell apart. The first whose conditions hold names the verdict.
# One of `under`, and none of `not_under`, must be on the dominant path; `stands_alone` also takes
# readings without such a path. `when` lists formulas on gauges, one of which must hold,
# with "." for the "/" in a metric's id. The limits are rules of thumb.
causes:
  false_sharing:
    title: Cores fight over cache lines (false or true sharing)
    under: [backend_bound, bad_speculation]
    stands_alone: true
    when:
      - (coherence_events.invalidation > 1) * (invalidations_per_snoop > 0.5)
      - coherence_events.hitm > 1
      - (coherence_events.hitm > 0.2) * (coherence_events.memory_ordering_clear > 0.2)
      - coherence_events.cross_ccx_fill > 1
    evidence:
      - coherence_events/invalidation
      - coherence_events/snoop
      - invalidations_per_snoop
      - coherence_events/hitm
      - coherence_events/memory_ordering_clear
      - coherence_events/cross_ccx_fill
    fix: >-
      Lines move from core to core, which more cache or bandwidth would not help. Find them with
      perf c2c. Pad data that different threads write to lines of its own; if they write the same
      data, give each thread a copy.
  memory_bandwidth:
    title: Bound by memory bandwidth
    under: [backend_bound]
    not_under: [backend_bound/core_bound]
    when: [dram_utilisation > 0.8]
    fix: >-
      DRAM is at its limit, so more cores or prefetching will not help. Move fewer bytes: smaller
      data types, compression, more work per pass over the data. Or spread the work over more
      sockets or memory channels.
  cache_capacity:
    title: The data does not fit the caches
    under: [backend_bound]
    not_under: [backend_bound/core_bound]
    when:
      - (dram_utilisation < 0.8) * (cache_misses.llc > 2)
      - (dram_utilisation < 0.8) * (cache_misses.l2 > 10)
    fix: >-
      Loads miss the caches while DRAM has bandwidth to spare, so the cost is their latency. Shrink
      the working set, work on it in blocks, replace chains of pointers with arrays, or prefetch.
  cache_misses:
    title: Loads miss the caches
    under: [backend_bound]
    not_under: [backend_bound/core_bound]
    when: [cache_misses.llc > 2, cache_misses.l2 > 10]
    fix: >-
      Shrink the working set, or work on it in blocks. Whether the latency or the bandwidth of DRAM
      is the limit cannot be told without its traffic and its peak (--dram-peak in a report,
      dram.peak_bytes_per_second in the configuration).

# How to show the other metrics, by id or by family. `better` is lower unless given.
metrics:
  busy_seconds: {title: CPUs busy, total: CPU time, better: neither}
  page_faults: {title: Page faults, better: neither}
  context_switches: {title: Context switches, better: neither}
  migrations: {title: Migrations, better: neither}
  cycles: {title: Frequency, total: Cycles, better: neither}
  instructions: {title: IPC, total: Instructions, better: higher}
  stall_cycles/frontend: {title: Frontend stalls}
  stall_cycles/backend: {title: Backend stalls}
  cache_misses/l1i: {title: L1 instruction misses}
  cache_misses/l1d: {title: L1 data misses}
  cache_misses/l2: {title: L2 misses}
  cache_misses/llc: {title: Last-level misses}
  tlb_misses/itlb: {title: Instruction TLB walks}
  tlb_misses/dtlb: {title: Data TLB walks}
  tlb_misses/l1_itlb: {title: L1 instruction TLB misses}
  tlb_misses/l1_dtlb: {title: L1 data TLB misses}
  branch_misses: {title: Mispredicted branches}
  coherence_events/invalidation: {title: Invalidations}
  coherence_events/snoop: {title: Snoops}
  coherence_events/hitm: {title: Loads of modified lines}
  coherence_events/memory_ordering_clear: {title: Memory-ordering clears}
  coherence_events/cross_ccx_fill: {title: Fills from another CCX}
  invalidations_per_snoop: {title: Invalidations per snoop}
  dram_bytes/read: {title: DRAM reads, better: neither}
  dram_bytes/write: {title: DRAM writes, better: neither}
  dram_bytes/total: {title: DRAM traffic, better: neither}
