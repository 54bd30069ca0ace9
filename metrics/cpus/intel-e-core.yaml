# Intel's efficient cores, which count slots at every level. They cannot tell memory bound from
# core bound: what Intel calls Core_Bound here is only the allocation restrictions.
inherits: [intel]
events:
  TOPDOWN_BAD_SPECULATION.MISPREDICT: event=0x73,umask=0x04
  TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS: event=0x73,umask=0x03
  TOPDOWN_FE_BOUND.ALL: {code: event=0x71, aliases: [TOPDOWN_FE_BOUND.ALL_P, topdown-fe-bound]}
  TOPDOWN_FE_BOUND.FRONTEND_LATENCY: event=0x71,umask=0x72
  TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH: event=0x71,umask=0x8d
  TOPDOWN_FE_BOUND.ICACHE: event=0x71,umask=0x20
  TOPDOWN_FE_BOUND.ITLB_MISS: {code: "event=0x71,umask=0x10", aliases: [TOPDOWN_FE_BOUND.ITLB]}
  TOPDOWN_FE_BOUND.BRANCH_DETECT: event=0x71,umask=0x02
  TOPDOWN_FE_BOUND.BRANCH_RESTEER: event=0x71,umask=0x40
  TOPDOWN_BE_BOUND.ALL: {code: event=0x74, aliases: [TOPDOWN_BE_BOUND.ALL_P, topdown-be-bound]}
  TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS: event=0x74,umask=0x01
  TOPDOWN_BE_BOUND.MEM_SCHEDULER: event=0x74,umask=0x02
  TOPDOWN_BE_BOUND.NON_MEM_SCHEDULER: event=0x74,umask=0x08
  TOPDOWN_BE_BOUND.SERIALIZATION: event=0x74,umask=0x10
  TOPDOWN_BE_BOUND.REGISTER: event=0x74,umask=0x20
  TOPDOWN_BE_BOUND.REORDER_BUFFER: event=0x74,umask=0x40
  ICACHE.MISSES: {code: "event=0x80,umask=0x02", aliases: [L1-icache-load-misses]}
  ICACHE.ACCESSES: {code: "event=0x80,umask=0x03", aliases: [L1-icache-loads]}
terms:
  all_slots: width * cycles
metrics:
  topdown: all_slots
  topdown/retiring: TOPDOWN_RETIRING.ALL / all_slots
  topdown/bad_speculation/branch_mispredicts: TOPDOWN_BAD_SPECULATION.MISPREDICT / all_slots
  topdown/bad_speculation/machine_clears: TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS / all_slots
  topdown/frontend_bound: TOPDOWN_FE_BOUND.ALL / all_slots
  topdown/frontend_bound/fetch_latency: TOPDOWN_FE_BOUND.FRONTEND_LATENCY / all_slots
  topdown/frontend_bound/fetch_latency/icache_misses: TOPDOWN_FE_BOUND.ICACHE / all_slots
  topdown/frontend_bound/fetch_latency/itlb_misses: TOPDOWN_FE_BOUND.ITLB_MISS / all_slots
  topdown/frontend_bound/fetch_latency/branch_resteers:
    (TOPDOWN_FE_BOUND.BRANCH_DETECT + TOPDOWN_FE_BOUND.BRANCH_RESTEER) / all_slots
  topdown/frontend_bound/fetch_bandwidth: TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH / all_slots
  topdown/backend_bound: TOPDOWN_BE_BOUND.ALL / all_slots
  topdown/backend_bound/allocation_restrictions: TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS / all_slots
  topdown/backend_bound/resource_bound: backend_bound - backend_bound.allocation_restrictions
  topdown/backend_bound/resource_bound/memory_scheduler: TOPDOWN_BE_BOUND.MEM_SCHEDULER / all_slots
  topdown/backend_bound/resource_bound/non_memory_scheduler:
    TOPDOWN_BE_BOUND.NON_MEM_SCHEDULER / all_slots
  topdown/backend_bound/resource_bound/rename_bound: TOPDOWN_BE_BOUND.REGISTER / all_slots
  topdown/backend_bound/resource_bound/rob_full: TOPDOWN_BE_BOUND.REORDER_BUFFER / all_slots
  topdown/backend_bound/resource_bound/serialization: TOPDOWN_BE_BOUND.SERIALIZATION / all_slots
  cache_misses/l1i: ICACHE.MISSES
  # No event counts all of the L1D's misses, so the loads' are on by default.
  cache_misses/l1d_load: {formula: MEM_LOAD_UOPS_RETIRED.L1_MISS, set: cache}
  cache_misses/l2: LONGEST_LAT_CACHE.REFERENCE
  cache_misses/l2_load: MEM_LOAD_UOPS_RETIRED.L2_MISS
  cache_miss_ratio/l1i: ICACHE.MISSES / ICACHE.ACCESSES
