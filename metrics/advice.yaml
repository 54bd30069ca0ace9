# What to tell a person about the metrics of families.yaml. Reports, the page and the dashboards
# read it. docs/reports.md explains how a verdict is reached.

# The kind of fix for each top-down category, and the metrics that bear on it. A category that
# lacks a `fix` takes that of its nearest ancestor. So too with `evidence`, `better` and `color`.
# `verdict` is the headline when the category is the dominant leaf, where `title` would not do.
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
    verdict: Frontend bound on fetch latency
    fix: >-
      Instructions arrive late. Lay the hot code out together with PGO and BOLT, and map it with
      huge pages.
  frontend_bound/fetch_latency/icache_misses:
    title: I-cache misses
    verdict: Frontend bound on instruction cache misses
    fix: &icache >-
      The hot code does not fit the instruction cache. Pack it together with PGO and BOLT, inline
      less, and handle requests of one kind in batches.
  frontend_bound/fetch_latency/itlb_misses:
    title: iTLB misses
    verdict: Frontend bound on instruction TLB misses
    fix: &itlb >-
      The hot code is spread over too many pages. Order functions by heat with BOLT, link
      statically, and map the code with huge pages.
  frontend_bound/fetch_latency/branch_resteers:
    title: Branch resteers
    verdict: Frontend bound on branches
    fix: &branches >-
      Fetch keeps being redirected. Have fewer taken and indirect branches: PGO, BOLT and
      devirtualisation.
  frontend_bound/fetch_latency/flush_recovery:
    title: Flush recovery
    verdict: Frontend bound after pipeline flushes
    fix: &flushes >-
      The frontend refills after flushes, mostly from mispredicted branches. Make branches
      predictable, or replace them with conditional moves.
  frontend_bound/fetch_latency/bob_full:
    title: Branch buffer full
    verdict: Frontend bound on branches in flight
    fix: >-
      Too many branches are in flight. Merge conditions, and unroll or vectorise short loops.
  frontend_bound/fetch_bandwidth:
    title: Fetch bandwidth
    verdict: Frontend bound on fetch bandwidth
    fix: >-
      Instructions arrive, but too few per cycle. Have fewer taken branches (PGO), and unroll
      less, so that hot loops fit the cache of decoded operations.
  frontend_bound/fetch_memory_bound:
    title: Fetch memory bound
    verdict: Frontend bound on caches and TLBs
  frontend_bound/fetch_memory_bound/icache_misses:
    title: I-cache misses
    verdict: Frontend bound on instruction cache misses
    fix: *icache
  frontend_bound/fetch_memory_bound/icache_misses/code_l2_hit:
    title: Code in L2
    verdict: Frontend bound on instruction cache misses
  frontend_bound/fetch_memory_bound/icache_misses/code_l2_miss:
    title: Code beyond L2
    verdict: Frontend bound on code that misses the L2 cache
  frontend_bound/fetch_memory_bound/itlb_misses:
    title: iTLB misses
    verdict: Frontend bound on instruction TLB misses
    fix: *itlb
  frontend_bound/fetch_core_bound:
    title: Fetch core bound
    verdict: Frontend bound on its own resources
    fix: *branches
  frontend_bound/fetch_core_bound/flush_recovery:
    title: Flush recovery
    verdict: Frontend bound after pipeline flushes
    fix: *flushes
  frontend_bound/fetch_core_bound/branch_predictor:
    title: Branch predictor
    verdict: Frontend bound on branches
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
    evidence:
      - cache_misses/l1d
      - cache_misses/l2
      - cache_misses/llc
      - cache_misses/dram_fill
      - tlb_misses/dtlb
      - dram_utilisation
  backend_bound/memory_bound:
    title: Memory bound
    fix: >-
      The core waits for loads or stores. Make the data smaller, visit it in order, and work on it
      in blocks that fit the caches.
  backend_bound/memory_bound/l1_bound:
    title: L1 bound
    verdict: Memory bound within the L1 cache
    fix: >-
      Loads wait although they hit the L1 cache. Look for data TLB misses, loads that straddle a
      recent store or a cache line, and atomic operations.
  backend_bound/memory_bound/l2_bound:
    title: L2 bound
    verdict: Memory bound on the L2 cache
    fix: >-
      Loads miss the L1 cache and hit the L2. Work in smaller blocks, and keep fields that are used
      together on one line.
  backend_bound/memory_bound/l3_bound:
    title: L3 bound
    verdict: Memory bound on the L3 cache
    fix: >-
      Loads go to the shared cache. Work in blocks that fit the L2 cache, and keep each piece of
      data with one thread.
  backend_bound/memory_bound/dram_bound:
    title: DRAM bound
    verdict: Memory bound on DRAM
    fix: >-
      Loads go to DRAM. Shrink the working set, visit it in order, and keep threads on the NUMA node
      of their memory.
  backend_bound/memory_bound/l2_miss_bound:
    title: L2 miss bound
    verdict: Memory bound beyond the L2 cache
  backend_bound/memory_bound/dtlb_bound:
    title: dTLB bound
    verdict: Memory bound on data TLB misses
    fix: >-
      The data is spread over too many pages. Use huge pages, and allocate what is used together
      from one arena.
  backend_bound/memory_bound/store_bound:
    title: Store bound
    verdict: Memory bound on stores
    fix: &stores >-
      Stores drain too slowly. Write less and in order, and use streaming stores for data that is
      not read back soon.
  backend_bound/core_bound:
    title: Core bound
    fix: >-
      The core waits for its execution units, not for memory. Shorten chains of dependent
      operations, avoid divisions, and vectorise.
  backend_bound/core_bound/divider:
    title: Divider
    verdict: Core bound on the divider
    fix: >-
      Divisions and square roots hold the core up. Multiply by a reciprocal, use powers of two, or
      divide in a narrower type.
  backend_bound/core_bound/ports_utilization:
    title: Port utilisation
    verdict: Core bound on dependencies or execution ports
    fix: >-
      Few operations can run at once. Break chains of dependent operations with several
      accumulators, and vectorise.
  backend_bound/core_bound/rename_bound:
    title: Rename bound
    verdict: Core bound on registers
    fix: &rename >-
      Slow operations tie up the registers. Shorten chains of long-latency operations.
  backend_bound/core_bound/resource_bound:
    title: Resource bound
    verdict: Core bound on full queues
  backend_bound/core_bound/resource_bound/rob_full:
    title: ROB full
    verdict: Core bound on the reorder buffer
    fix: &rob >-
      One slow operation holds up all that follow it. Find the long-latency load or division, and
      start it earlier or remove it.
  backend_bound/core_bound/resource_bound/ixu_full:
    title: IXU full
    verdict: Core bound on the integer units
    fix: >-
      The integer units are the limit. Vectorise, and shorten chains of dependent multiplications
      and divisions.
    evidence: [pipe_utilization/ixu, pipe_utilization/fsu, dram_utilisation]
  backend_bound/core_bound/resource_bound/fsu_full:
    title: FSU full
    verdict: Core bound on the floating-point units
    fix: >-
      The floating-point and SIMD units are the limit, so faster memory would not help. If their
      pipes are well used, this is the core's peak: use narrower types or more cores. If not, break
      dependent chains with more accumulators.
    evidence: [pipe_utilization/fsu, pipe_utilization/ixu, dram_utilisation]
  backend_bound/core_bound/resource_bound/lob_full:
    title: LOB full
    verdict: Core bound on the load buffer
    fix: >-
      Too many loads are in flight. Load wider, keep values in registers, and improve locality.
  backend_bound/core_bound/resource_bound/sob_full:
    title: SOB full
    verdict: Core bound on the store buffer
    fix: *stores
  backend_bound/allocation_restrictions:
    title: Allocation restrictions
    verdict: Backend bound on allocation
    fix: >-
      The mix of operations cannot be issued at full width. Compile for this core, and vectorise.
  backend_bound/resource_bound:
    title: Resource bound
    verdict: Backend bound on full queues
  backend_bound/resource_bound/memory_scheduler:
    title: Memory scheduler
    verdict: Backend bound on loads and stores
    fix: >-
      Loads and stores queue up. Make the data smaller, visit it in order, and work on it in blocks
      that fit the caches.
  backend_bound/resource_bound/non_memory_scheduler:
    title: Non-memory scheduler
    verdict: Backend bound on arithmetic
    fix: >-
      Arithmetic queues up. Shorten chains of dependent operations, and vectorise.
  backend_bound/resource_bound/rename_bound:
    title: Rename bound
    verdict: Backend bound on registers
    fix: *rename
  backend_bound/resource_bound/rob_full:
    title: ROB full
    verdict: Backend bound on the reorder buffer
    fix: *rob
  backend_bound/resource_bound/serialization:
    title: Serialisation
    verdict: Backend bound on serialising instructions
    fix: >-
      Instructions wait for all before them. Look for spin loops with PAUSE, fences and atomic
      operations.
  retiring:
    title: Retiring
    verdict: No stall dominates
    color: "#009e73"
    better: higher
    fix: >-
      The pipeline is well used, so the gain lies in doing less: a better algorithm, or vector
      instructions. A thread that spins while it waits looks like this too.
  retiring/light_operations:
    title: Light operations
    verdict: No stall dominates
  retiring/heavy_operations:
    title: Heavy operations
    verdict: Busy with complex instructions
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
# with "." for the "/" in a metric's id; `measured.ID` is 1 or 0. The limits are rules of thumb.
causes:
  false_sharing:
    title: False or true sharing of cache lines
    under: [backend_bound, bad_speculation]
    stands_alone: true
    when:
      - (coherence_events.invalidation > 1) * (invalidations_per_snoop > 0.5)
      - (coherence_events.invalidation > 1) * (1 - measured.invalidations_per_snoop)
      - coherence_events.hitm > 1
      - coherence_events.remote_hitm > 1
      - (coherence_events.hitm > 0.2) * (coherence_events.memory_ordering_clear > 0.2)
      - coherence_events.cross_ccx_fill > 1
    evidence:
      - coherence_events/invalidation
      - coherence_events/snoop
      - invalidations_per_snoop
      - coherence_events/hitm
      - coherence_events/remote_hitm
      - coherence_events/memory_ordering_clear
      - coherence_events/cross_ccx_fill
    fix: >-
      Lines move from core to core, which more cache or bandwidth would not help. Find them with
      perf c2c. Pad data that different threads write to lines of its own; if they write the same
      data, give each thread a copy.
  memory_bandwidth:
    title: Bound by memory bandwidth
    under: [backend_bound]
    not_under: &not_dram
      - backend_bound/core_bound
      - backend_bound/allocation_restrictions
      - backend_bound/resource_bound/non_memory_scheduler
      - backend_bound/resource_bound/serialization
      - backend_bound/memory_bound/l1_bound
      - backend_bound/memory_bound/l2_bound
      - backend_bound/memory_bound/dtlb_bound
    # The traffic is the whole socket's, so a cgroup or CPU must also have misses of its own.
    when:
      - (dram_utilisation > 0.8) * (cache_misses.l1d > 2)
      - (dram_utilisation > 0.8) * (1 - measured.cache_misses.l1d)
    fix: >-
      DRAM is at its limit, so more cores or prefetching will not help. Move fewer bytes: smaller
      data types, compression, more work per pass over the data. Or spread the work over more
      sockets or memory channels.
  cache_capacity:
    title: The data does not fit the caches
    under: [backend_bound]
    not_under: *not_dram
    when:
      - (dram_utilisation < 0.8) * (cache_misses.llc > 2)
      - (dram_utilisation < 0.8) * (cache_misses.dram_fill > 2)
      - (dram_utilisation < 0.8) * (cache_misses.l2 > 10) * (1 - measured.cache_misses.llc)
        * (1 - measured.cache_misses.dram_fill)
    fix: >-
      Loads miss the caches while DRAM has bandwidth to spare, so the cost is their latency. Shrink
      the working set, work on it in blocks, replace chains of pointers with arrays, or prefetch.
  cache_misses:
    title: Loads miss the caches
    under: [backend_bound]
    not_under: *not_dram
    when:
      - cache_misses.llc > 2
      - cache_misses.dram_fill > 2
      - (cache_misses.l2 > 10) * (1 - measured.cache_misses.llc)
        * (1 - measured.cache_misses.dram_fill)
    fix: >-
      Shrink the working set, or work on it in blocks. Whether the latency or the bandwidth of DRAM
      is the limit cannot be told without its traffic and its peak (--dram-peak in a report,
      dram.peak_bytes_per_second in the configuration).

# How to name the other metrics and their families. A family's `better` is lower unless given.
# `total` names the count over a whole run.
metrics:
  busy_seconds: {title: CPUs busy, total: CPU time, better: neither}
  page_faults: {title: Page faults, better: neither}
  context_switches: {title: Context switches, better: neither}
  migrations: {title: Migrations, better: neither}
  cycles: {title: Frequency, total: Cycles, better: neither}
  instructions: {title: IPC, total: Instructions, better: higher}
  topdown: {title: Top-down}
  stall_cycles: {title: Stalls}
  stall_cycles/frontend: {title: Frontend stalls}
  stall_cycles/backend: {title: Backend stalls}
  cache_misses: {title: Cache misses}
  cache_misses/l1i: {title: L1 instruction misses}
  cache_misses/l1d: {title: L1 data misses}
  cache_misses/l2: {title: L2 misses}
  cache_misses/llc: {title: Last-level misses}
  cache_misses/dram_fill: {title: Fills from DRAM}
  tlb_misses: {title: TLB misses}
  tlb_misses/itlb: {title: Instruction TLB walks}
  tlb_misses/dtlb: {title: Data TLB walks}
  tlb_misses/l1_itlb: {title: L1 instruction TLB misses}
  tlb_misses/l1_dtlb: {title: L1 data TLB misses}
  branch_misses: {title: Mispredicted branches}
  coherence_events: {title: Coherence}
  coherence_events/invalidation: {title: Invalidations}
  coherence_events/snoop: {title: Snoops}
  coherence_events/hitm: {title: HITM loads}
  coherence_events/remote_hitm: {title: Remote HITM loads}
  coherence_events/memory_ordering_clear: {title: Memory-ordering clears}
  coherence_events/cross_ccx_fill: {title: Fills from another CCX}
  invalidations_per_snoop: {title: Invalidations per snoop}
  dram_bytes: {title: DRAM bandwidth, better: neither}
  dram_bytes/read: {title: DRAM reads}
  dram_bytes/write: {title: DRAM writes}
  dram_bytes/total: {title: DRAM traffic}
  dram_read_estimate: {title: Estimated DRAM reads, better: neither}
  dram_retry_ratio: {title: DRAM retries}
  pipe_utilization: {title: Pipe use, better: neither}
  pipe_utilization/all: {title: Use of all pipes}
  pipe_utilization/ixu: {title: Use of the integer pipes}
  pipe_utilization/fsu: {title: Use of the FP pipes}
  cache_miss_ratio: {title: Cache miss ratio}
  tlb_miss_ratio: {title: TLB miss ratio}
  branch_miss_ratio: {title: Branch miss ratio}
  shared_cache_miss_ratio: {title: Shared cache miss ratio}
  kernel_cycles: {title: Cycles in the kernel, better: neither}
  kernel_instructions: {title: Kernel IPC, better: higher}
  operation_mix: {title: Instruction mix, better: neither}
  code_sparsity: {title: Code sparsity}
  interconnect_bytes: {title: Traffic between sockets, better: neither}
  interconnect_bytes/receive: {title: From other sockets}
  interconnect_bytes/transmit: {title: To other sockets}
