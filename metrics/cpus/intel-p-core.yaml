# Intel's performance cores since Skylake. Level 3 is in shares of cycles, as Intel defines it.
inherits: [intel]
events:
  IDQ_UOPS_NOT_DELIVERED.CORE: {code: "event=0x9c,umask=0x01", aliases: [IDQ_BUBBLES.CORE]}
  ICACHE_DATA.STALLS: {code: "event=0x80,umask=0x04", aliases: [ICACHE_16B.IFDATA_STALL]}
  ICACHE_TAG.STALLS: {code: "event=0x83,umask=0x04", aliases: [ICACHE_64B.IFTAG_STALL]}
  UOPS_RETIRED.SLOTS:
    {code: "event=0xc2,umask=0x02", busy: true, aliases: [UOPS_RETIRED.RETIRE_SLOTS]}
  CYCLE_ACTIVITY.STALLS_TOTAL: event=0xa3,umask=0x04,cmask=4
  EXE_ACTIVITY.1_PORTS_UTIL: event=0xa6,umask=0x02
  EXE_ACTIVITY.BOUND_ON_STORES: event=0xa6,umask=0x40,cmask=2
  EXE_ACTIVITY.EXE_BOUND_0_PORTS: event=0xa6,umask=0x80
  L1D.REPLACEMENT: {code: "event=0x51,umask=0x01", aliases: [L1-dcache-load-misses]}
  L2_RQSTS.ALL_CODE_RD: event=0x24,umask=0xe4
  L2_RQSTS.MISS: event=0x24,umask=0x3f
  L2_RQSTS.REFERENCES: event=0x24,umask=0xff
  MEM_LOAD_RETIRED.L1_MISS: event=0xd1,umask=0x08
  MEM_LOAD_RETIRED.L2_MISS: event=0xd1,umask=0x10
  MEM_LOAD_RETIRED.L3_MISS: event=0xd1,umask=0x20
  MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD:
    {code: "event=0xd2,umask=0x04", aliases: [MEM_LOAD_L3_HIT_RETIRED.XSNP_HITM]}
  MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM: event=0xd3,umask=0x04
terms:
  other_stalls: CYCLE_ACTIVITY.STALLS_TOTAL - load_stalls
metrics:
  topdown: all_slots
  topdown/retiring/light_operations: max(retiring - heavy_share, 0)
  topdown/retiring/heavy_operations: heavy_share
  topdown/bad_speculation/machine_clears:
    max(bad_speculation - bad_speculation.branch_mispredicts, 0)
  topdown/frontend_bound/fetch_latency/icache_misses: ICACHE_DATA.STALLS / cycles
  topdown/frontend_bound/fetch_latency/itlb_misses: ICACHE_TAG.STALLS / cycles
  topdown/frontend_bound/fetch_latency/branch_resteers:
    (INT_MISC.CLEAR_RESTEER_CYCLES + unknown_branch_cycles) / cycles
  topdown/frontend_bound/fetch_bandwidth: max(frontend_bound - frontend_bound.fetch_latency, 0)
  topdown/backend_bound/memory_bound/l1_bound: max(load_stalls - l1d_miss_stalls, 0) / cycles
  topdown/backend_bound/memory_bound/l3_bound: (l2_miss_stalls - l3_miss_stalls) / cycles
  topdown/backend_bound/memory_bound/store_bound: EXE_ACTIVITY.BOUND_ON_STORES / cycles
  topdown/backend_bound/core_bound: max(backend_bound - backend_bound.memory_bound, 0)
  topdown/backend_bound/core_bound/divider: divider_cycles / cycles
  topdown/backend_bound/core_bound/ports_utilization:
    (few_ports_cycles + if(divider_cycles < other_stalls, no_ports_cycles, 0)) / cycles
  cache_misses/l1i: L2_RQSTS.ALL_CODE_RD
  cache_misses/l1d: L1D.REPLACEMENT
  cache_misses/l2: [L2_LINES_IN.ALL, L2_RQSTS.MISS]
  cache_misses/l1d_load: MEM_LOAD_RETIRED.L1_MISS
  cache_misses/l2_load: MEM_LOAD_RETIRED.L2_MISS
  cache_misses/llc_load: MEM_LOAD_RETIRED.L3_MISS
  coherence_events/hitm: MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD
  coherence_events/remote_hitm: MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM
  cache_miss_ratio/l1d: L1D.REPLACEMENT / data_accesses
  cache_miss_ratio/l2: L2_RQSTS.MISS / L2_RQSTS.REFERENCES
