# The metrics that CPU tables fill in. docs/cpu-tables.md explains the keys.

sets:
  software: {default: true, help: "Busy time, page faults, switches and migrations."}
  ipc: {default: true, help: "Cycles, instructions, IPC and frequency."}
  topdown: {default: true, help: "The top-down tree, or stall shares on CPUs without one."}
  cache: {default: true, help: Cache misses.}
  tlb: {default: true, help: TLB misses that cause a page walk.}
  branch: {default: true, help: Mispredicted branches.}
  coherence: {default: true, help: Signs of cache lines moving between cores.}
  dram: {default: true, help: "DRAM traffic of each socket, and an estimate of each scope's reads."}
  pipes: {default: true, help: Use of the execution pipes.}
  miss_ratios: {default: false, help: "Misses per access of caches, TLBs and the branch predictor."}
  load_misses: {default: false, help: Cache misses of retired loads alone.}
  l1_tlb: {default: false, help: First-level TLB misses.}
  tlb_detail: {default: false, help: "TLB misses of loads, of stores and of the second level."}
  kernel: {default: false, help: "Cycles, instructions and IPC in kernel mode."}
  operation_mix: {default: false, help: The kinds of instruction that run.}
  stalls: {default: false, help: Stall shares beside the tree on Zen 4 and 5.}
  atomics: {default: false, help: Locked and exclusive memory accesses.}
  code_sparsity: {default: false, help: APerf's measure of scattered code.}
  shared_cache: {default: false, help: "Each socket's L3 or mesh: misses and retries."}
  interconnect: {default: false, help: Traffic between sockets.}
  altra:
    default: false
    help: >-
      DRAM reads and writes, and traffic between sockets, from the mesh nodes of Ampere Altra.
      On any other Neoverse N1 chip these nodes count something else.
  unconfirmed: {default: false, help: Metrics whose byte size no primary source confirms.}

events:
  page_faults: {code: software/config=2/, aliases: [page-faults, faults]}
  context_switches: {code: software/config=3/, aliases: [context-switches, cs]}
  migrations: {code: software/config=4/, aliases: [cpu-migrations]}

families:
  busy_seconds:
    set: software
    counter: busy_seconds
    counter_help: CPU time spent on work.
    formula: seconds
  page_faults:
    set: software
    counter: page_faults
    counter_help: Page faults, minor and major.
    formula: page_faults
  context_switches:
    set: software
    counter: context_switches
    counter_help: Context switches, charged to the task that left the CPU.
    formula: context_switches
  migrations:
    set: software
    counter: migrations
    counter_help: Tasks that arrived from another CPU.
    formula: migrations
  cycles:
    set: ipc
    counter: cycles
    counter_help: Core cycles while not halted.
    gauge: frequency_hertz
    gauge_help: Core cycles per second of busy time.
    per: seconds
    formula: cycles
  instructions:
    set: ipc
    counter: instructions
    counter_help: Instructions retired.
    gauge: instructions_per_cycle
    gauge_help: Instructions retired per core cycle.
    per: cycles
    main: true
    formula: instructions
  topdown:
    set: topdown
    counter: topdown_slots
    counter_help: Pipeline slots by top-down category. Sum within one level only.
    gauge: topdown_ratio
    gauge_help: Share of all pipeline slots by top-down category.
    main: true
    label: category
    members:
      retiring: Slots spent on operations that retired.
      retiring/light_operations: Retired operations of simple instructions.
      retiring/heavy_operations:
        Retired operations of complex instructions, such as microcoded ones.
      bad_speculation: Slots spent on work that was thrown away.
      bad_speculation/branch_mispredicts: Thrown away after a mispredicted branch.
      bad_speculation/machine_clears: Thrown away when the pipeline restarted for another cause.
      frontend_bound: The frontend delivered no operation.
      frontend_bound/fetch_latency: The frontend delivered nothing for a whole cycle.
      frontend_bound/fetch_latency/icache_misses:
        {meaning: Fetch waited for an instruction cache miss., optional: true}
      frontend_bound/fetch_latency/itlb_misses:
        {meaning: Fetch waited for an instruction TLB miss., optional: true}
      frontend_bound/fetch_latency/branch_resteers:
        {meaning: Fetch was redirected to a branch's target., optional: true}
      frontend_bound/fetch_latency/flush_recovery:
        {meaning: The frontend recovered from a pipeline flush., optional: true}
      frontend_bound/fetch_latency/bob_full:
        {meaning: The buffer of branches in flight was full., optional: true}
      frontend_bound/fetch_bandwidth: The frontend delivered less than the full width.
      frontend_bound/fetch_memory_bound:
        {meaning: The frontend waited for caches or TLBs., optional: true}
      frontend_bound/fetch_memory_bound/icache_misses:
        {meaning: Fetch waited for an instruction cache miss., optional: true}
      frontend_bound/fetch_memory_bound/icache_misses/code_l2_hit:
        {meaning: The code came from the L2 cache., optional: true}
      frontend_bound/fetch_memory_bound/icache_misses/code_l2_miss:
        {meaning: The code came from beyond the L2 cache., optional: true}
      frontend_bound/fetch_memory_bound/itlb_misses:
        {meaning: Fetch waited for an instruction TLB miss., optional: true}
      frontend_bound/fetch_core_bound:
        {meaning: The frontend waited for its own resources., optional: true}
      frontend_bound/fetch_core_bound/flush_recovery:
        {meaning: The frontend recovered from a pipeline flush., optional: true}
      frontend_bound/fetch_core_bound/branch_predictor:
        {meaning: Fetch waited for the branch predictor., optional: true}
      backend_bound: The backend could not accept an operation.
      backend_bound/memory_bound: The backend waited for loads or stores.
      backend_bound/memory_bound/l1_bound:
        {meaning: Loads waited without missing the L1 cache., optional: true}
      backend_bound/memory_bound/l2_bound: {meaning: Loads waited for the L2 cache., optional: true}
      backend_bound/memory_bound/l3_bound:
        {meaning: Loads waited for the L3 cache or another core's cache., optional: true}
      backend_bound/memory_bound/dram_bound:
        meaning: Loads missed the L3 cache, and waited for DRAM or another socket.
        optional: true
      backend_bound/memory_bound/l2_miss_bound:
        meaning: Loads missed the L2 cache, and waited for the shared cache or DRAM.
        optional: true
      backend_bound/memory_bound/dtlb_bound:
        {meaning: Accesses waited for a data TLB miss., optional: true}
      backend_bound/memory_bound/store_bound:
        {meaning: The backend waited for stores to complete., optional: true}
      backend_bound/core_bound: The backend waited for execution units or results.
      backend_bound/core_bound/divider: {meaning: The divider was busy., optional: true}
      backend_bound/core_bound/ports_utilization:
        meaning: Few operations could run at once, for dependencies or busy ports.
        optional: true
      backend_bound/core_bound/rename_bound:
        {meaning: No register was free for renaming., optional: true}
      backend_bound/core_bound/resource_bound:
        {meaning: A queue or buffer of the backend was full., optional: true}
      backend_bound/core_bound/resource_bound/rob_full:
        {meaning: The reorder buffer was full., optional: true}
      backend_bound/core_bound/resource_bound/ixu_full:
        {meaning: The integer scheduler was full., optional: true}
      backend_bound/core_bound/resource_bound/fsu_full:
        {meaning: The floating-point and SIMD scheduler was full., optional: true}
      backend_bound/core_bound/resource_bound/lob_full:
        {meaning: The load buffer was full., optional: true}
      backend_bound/core_bound/resource_bound/sob_full:
        {meaning: The store buffer was full., optional: true}
      backend_bound/allocation_restrictions:
        {meaning: The operations at hand could not be allocated in one cycle., optional: true}
      backend_bound/resource_bound:
        {meaning: A queue or buffer of the backend was full., optional: true}
      backend_bound/resource_bound/memory_scheduler:
        {meaning: The scheduler or buffers for loads and stores were full., optional: true}
      backend_bound/resource_bound/non_memory_scheduler:
        {meaning: The integer or floating-point scheduler was full., optional: true}
      backend_bound/resource_bound/rename_bound:
        {meaning: No register was free for renaming., optional: true}
      backend_bound/resource_bound/rob_full: {meaning: The reorder buffer was full., optional: true}
      backend_bound/resource_bound/serialization:
        {meaning: An instruction had to wait for all earlier ones., optional: true}
      smt_contention: {meaning: The sibling thread had the slot., optional: true}
  stall_cycles:
    set: topdown
    counter: stall_cycles
    counter_help: Cycles in which a stage of the pipeline stalled.
    gauge: stall_ratio
    gauge_help: Share of cycles in which a stage of the pipeline stalled.
    per: cycles
    main: true
    first_class: true
    optional: true
    label: stage
    members:
      frontend: The frontend had nothing to deliver.
      backend: The backend could accept nothing.
  cache_misses:
    set: cache
    counter: cache_misses
    counter_help: Cache misses.
    gauge: cache_mpki
    gauge_help: Cache misses per 1,000 instructions.
    per: instructions
    scale: 1000
    main: true
    label: cache
    members:
      l1i: Misses of the first-level instruction cache.
      l1d: Misses of the first-level data cache.
      l2: Misses of the second-level cache.
      llc: Reads that missed the last-level cache.
      dram_fill:
        meaning: Fills of the first-level data cache from DRAM. AMD's nearest to `llc`.
        optional: true
      l1d_load:
        meaning: Retired loads that missed the first-level data cache.
        set: load_misses
        optional: true
      l2_load:
        meaning: Retired loads that missed the second-level cache.
        set: load_misses
        optional: true
      llc_load:
        {meaning: Retired loads that missed the last-level cache., set: load_misses, optional: true}
  tlb_misses:
    set: tlb
    counter: tlb_misses
    counter_help: TLB misses.
    gauge: tlb_mpki
    gauge_help: TLB misses per 1,000 instructions.
    per: instructions
    scale: 1000
    main: true
    label: tlb
    members:
      itlb: Instruction fetches that missed every TLB, and so walked the page tables.
      dtlb: Data accesses that missed every TLB, and so walked the page tables.
      l1_itlb: {meaning: Instruction fetches that missed the first-level TLB., set: l1_tlb}
      l1_dtlb: {meaning: Data accesses that missed the first-level TLB., set: l1_tlb}
      dtlb_load: {meaning: The loads among `dtlb`., set: tlb_detail, optional: true}
      dtlb_store: {meaning: The stores among `dtlb`., set: tlb_detail, optional: true}
      l1_dtlb_load: {meaning: The loads among `l1_dtlb`., set: tlb_detail, optional: true}
      l1_dtlb_store: {meaning: The stores among `l1_dtlb`., set: tlb_detail, optional: true}
      l2_tlb:
        meaning: Fetches and accesses that missed the second-level TLB.
        set: tlb_detail
        optional: true
  branch_misses:
    set: branch
    counter: branch_misses
    counter_help: Retired branches that were mispredicted.
    gauge: branch_mpki
    gauge_help: Mispredicted branches per 1,000 instructions.
    per: instructions
    scale: 1000
    main: true
  coherence_events:
    set: coherence
    counter: coherence_events
    counter_help: Events of the cache coherence protocol.
    gauge: coherence_pki
    gauge_help: Events of the cache coherence protocol per 1,000 instructions.
    per: instructions
    scale: 1000
    label: kind
    members:
      invalidation: Lines in this core's caches that were invalidated.
      snoop: Snoops that this core received.
      hitm: Loads that found the line modified in another core's cache on this socket.
      remote_hitm:
        {meaning: Loads that found the line modified in another socket's cache., optional: true}
      memory_ordering_clear: {meaning: Pipeline clears to keep memory order., optional: true}
      cross_ccx_fill: {meaning: Demand fills from another core complex's cache., optional: true}
      remote_access:
        {meaning: Accesses that another chip answered., set: interconnect, optional: true}
      locked_load: {meaning: Retired loads with a lock., set: atomics, optional: true}
      store_exclusive:
        {meaning: "Exclusive stores, speculative ones too.", set: atomics, optional: true}
      store_exclusive_failure:
        meaning: Exclusive stores that failed, and so must be tried again.
        set: atomics
        optional: true
  invalidations_per_snoop:
    set: coherence
    gauge: invalidations_per_snoop
    gauge_help: Invalidations per snoop received. Near 1 when cores fight over lines.
  dram_read_estimate:
    set: dram
    counter: estimated_dram_read_bytes
    counter_help: >-
      An estimate of the bytes read from DRAM, from the core's cache misses. It leaves out some
      prefetches.
  pipe_utilization:
    set: pipes
    gauge: pipe_utilization_ratio
    gauge_help: Share of the execution pipes' issue slots that were used.
    optional: true
    label: pipe
    members:
      all: All pipes.
      ixu: The integer pipes.
      fsu: The floating-point and SIMD pipes.
  cache_miss_ratio:
    set: miss_ratios
    gauge: cache_miss_ratio
    gauge_help: Cache misses per access.
    label: cache
    members:
      l1i: Of the first-level instruction cache.
      l1d: Of the first-level data cache.
      l2: Of the second-level cache.
      llc: Of the reads that reached the last-level cache.
  tlb_miss_ratio:
    set: miss_ratios
    gauge: tlb_miss_ratio
    gauge_help: TLB misses per access.
    label: tlb
    members:
      itlb: Page walks per instruction fetch.
      dtlb: Page walks per data access.
      l1_itlb: First-level misses per instruction fetch.
      l1_dtlb: First-level misses per data access.
      l2_tlb: {meaning: Misses per access of the second-level TLB., optional: true}
  branch_miss_ratio:
    set: miss_ratios
    gauge: branch_miss_ratio
    gauge_help: Share of retired branches that were mispredicted.
  kernel_cycles:
    set: kernel
    counter: kernel_cycles
    counter_help: Core cycles in kernel mode.
    gauge: kernel_cycles_ratio
    gauge_help: Share of core cycles spent in kernel mode.
    per: cycles
  kernel_instructions:
    set: kernel
    counter: kernel_instructions
    counter_help: Instructions retired in kernel mode.
    gauge: kernel_instructions_per_cycle
    gauge_help: Instructions retired per core cycle in kernel mode.
    per: kernel_cycles
  operation_mix:
    set: operation_mix
    gauge: operation_ratio
    gauge_help: Share of instructions by kind. Arm counts speculative ones too.
    optional: true
    label: kind
    members:
      branch: Branches.
      load: Loads.
      store: Stores.
      integer: Integer data processing.
      scalar_fp: Scalar floating point.
      simd: Advanced SIMD (Neon).
      sve: The Scalable Vector Extension.
      crypto: Cryptographic instructions.
  code_sparsity:
    set: code_sparsity
    counter: code_sparsity_events
    counter_help: Events that APerf reports as code sparsity. They grow as hot code is scattered.
    gauge: code_sparsity_pki
    gauge_help: Events that APerf reports as code sparsity, per 1,000 instructions.
    per: instructions
    scale: 1000
    optional: true
  dram_bytes:
    set: dram
    per_socket: true
    counter: dram_bytes
    counter_help: Bytes moved between a socket and its DRAM.
    gauge: dram_bandwidth_bytes_per_second
    gauge_help: Bytes per second moved between a socket and its DRAM.
    per: seconds
    main: true
    label: direction
    members:
      read: Bytes read.
      write: Bytes written.
      total:
        meaning: Both, where the CPU cannot tell them apart.
        optional: true
        unless: dram_bytes/read
  dram_retry_ratio:
    set: shared_cache
    per_socket: true
    gauge: dram_retry_ratio
    gauge_help: Share of the mesh's requests that a busy memory controller sent back.
    optional: true
  shared_cache_miss_ratio:
    set: shared_cache
    per_socket: true
    gauge: shared_cache_miss_ratio
    gauge_help: Misses per access of a socket's L3 or system-level cache.
    optional: true
  interconnect_bytes:
    set: interconnect
    per_socket: true
    counter: interconnect_bytes
    counter_help: Bytes of data on a socket's links to other sockets.
    gauge: interconnect_bandwidth_bytes_per_second
    gauge_help: Bytes of data per second on a socket's links to other sockets.
    per: seconds
    main: true
    label: direction
    members:
      receive: Bytes received.
      transmit: Bytes sent.
