# The metrics that CPU tables fill in. docs/cpu-tables.md explains the keys.

sets:
  software: {default: true, help: "Busy time, page faults, switches and migrations."}
  ipc: {default: true, help: "Cycles, instructions, IPC and frequency."}
  topdown: {default: true, help: "The top-down tree, or stall shares on CPUs without one."}
  cache: {default: true, help: Cache misses.}
  tlb: {default: true, help: TLB misses that cause a page walk.}
  branch: {default: true, help: Mispredicted branches.}
  coherence: {default: true, help: Signs of cache lines moving between cores.}
  dram: {default: true, help: DRAM traffic.}
  l1_tlb: {default: false, help: First-level TLB misses.}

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
      frontend_bound: The frontend delivered no operation.
      frontend_bound/fetch_latency: The frontend delivered nothing for a whole cycle.
      frontend_bound/fetch_bandwidth: The frontend delivered less than the full width.
      bad_speculation: Slots spent on work that was thrown away.
      bad_speculation/branch_mispredicts: Thrown away after a mispredicted branch.
      bad_speculation/machine_clears: Thrown away when the pipeline restarted for another cause.
      backend_bound: The backend could not accept an operation.
      backend_bound/memory_bound: The backend waited for loads or stores.
      backend_bound/core_bound: The backend waited for execution units or results.
      retiring: Slots spent on operations that retired.
      retiring/light_operations: Retired instructions of one operation.
      retiring/heavy_operations: Retired instructions of several operations, or microcode.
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
      hitm: Loads that found the line modified in another core's cache.
      memory_ordering_clear: {meaning: Pipeline clears to keep memory order., optional: true}
      cross_ccx_fill: {meaning: Demand fills from another core complex's cache., optional: true}
  invalidations_per_snoop:
    set: coherence
    gauge: invalidations_per_snoop
    gauge_help: Invalidations per snoop received. Near 1 when cores fight over lines.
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
      total: {meaning: "Both, where the CPU cannot tell them apart.", optional: true}
