# Golden Cove and its successors, whose PERF_METRICS register has level 2 as well.
inherits: [intel-p-core, intel-slots]
events:
  PERF_METRICS.HEAVY_OPERATIONS:
    {code: topdown-heavy-ops, leader: TOPDOWN.SLOTS, aliases: [topdown-heavy-ops]}
  PERF_METRICS.BRANCH_MISPREDICTS:
    {code: topdown-br-mispredict, leader: TOPDOWN.SLOTS, aliases: [topdown-br-mispredict]}
  PERF_METRICS.FETCH_LATENCY:
    {code: topdown-fetch-lat, leader: TOPDOWN.SLOTS, aliases: [topdown-fetch-lat]}
  PERF_METRICS.MEMORY_BOUND:
    {code: topdown-mem-bound, leader: TOPDOWN.SLOTS, aliases: [topdown-mem-bound]}
  UOPS_RETIRED.HEAVY: event=0xc2,umask=0x01
  # It needs counter 0, which a kernel older than the CPU does not know, so a zero is no proof.
  TOPDOWN.BR_MISPREDICT_SLOTS: {code: "event=0xa4,umask=0x08", busy: true}
  TOPDOWN.MEMORY_BOUND_SLOTS: event=0xa4,umask=0x10
  IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE:
    code: event=0x9c,umask=0x01,cmask=6
    aliases: [IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE]
  INT_MISC.UOP_DROPPING: {code: "event=0xad,umask=0x10", correction: true}
  INT_MISC.CLEAR_RESTEER_CYCLES: event=0xad,umask=0x80
  INT_MISC.UNKNOWN_BRANCH_CYCLES: event=0xad,umask=0x40,frontend=0x7
  EXE_ACTIVITY.BOUND_ON_LOADS: event=0xa6,umask=0x21,cmask=5
  EXE_ACTIVITY.2_3_PORTS_UTIL: event=0xa6,umask=0x0c
  MEMORY_ACTIVITY.STALLS_L1D_MISS: event=0x47,umask=0x03,cmask=3
  MEMORY_ACTIVITY.STALLS_L2_MISS: event=0x47,umask=0x05,cmask=5
  MEMORY_ACTIVITY.STALLS_L3_MISS: event=0x47,umask=0x09,cmask=9
  ARITH.DIV_ACTIVE: event=0xb0,umask=0x09,cmask=1
  RS.EMPTY_RESOURCE: event=0xa5,umask=0x01
  RESOURCE_STALLS.SCOREBOARD: event=0xa2,umask=0x02
  L2_LINES_IN.ALL: event=0x25,umask=0x1f
  ITLB_MISSES.WALK_COMPLETED: event=0x11,umask=0x0e
  ITLB_MISSES.STLB_HIT: event=0x11,umask=0x20
  DTLB_LOAD_MISSES.WALK_COMPLETED: event=0x12,umask=0x0e
  DTLB_LOAD_MISSES.STLB_HIT: event=0x12,umask=0x20
  DTLB_STORE_MISSES.WALK_COMPLETED: event=0x13,umask=0x0e
  DTLB_STORE_MISSES.STLB_HIT: event=0x13,umask=0x20
terms:
  heavy_share: [PERF_METRICS.HEAVY_OPERATIONS / metric_slots, UOPS_RETIRED.HEAVY / all_slots]
  unknown_branch_cycles: INT_MISC.UNKNOWN_BRANCH_CYCLES
  load_stalls: EXE_ACTIVITY.BOUND_ON_LOADS
  l1d_miss_stalls: MEMORY_ACTIVITY.STALLS_L1D_MISS
  l2_miss_stalls: MEMORY_ACTIVITY.STALLS_L2_MISS
  l3_miss_stalls: MEMORY_ACTIVITY.STALLS_L3_MISS
  divider_cycles: ARITH.DIV_ACTIVE
  no_ports_cycles: >-
    (EXE_ACTIVITY.EXE_BOUND_0_PORTS + max(RS.EMPTY_RESOURCE - RESOURCE_STALLS.SCOREBOARD, 0))
    * other_stalls / cycles
  few_ports_cycles: EXE_ACTIVITY.1_PORTS_UTIL + retiring * EXE_ACTIVITY.2_3_PORTS_UTIL
metrics:
  topdown/bad_speculation/branch_mispredicts:
    - PERF_METRICS.BRANCH_MISPREDICTS / metric_slots
    - TOPDOWN.BR_MISPREDICT_SLOTS / all_slots
  topdown/frontend_bound/fetch_latency:
    - PERF_METRICS.FETCH_LATENCY / metric_slots - dropped_share
    - 6 * IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE / all_slots - dropped_share
  topdown/backend_bound/memory_bound:
    - PERF_METRICS.MEMORY_BOUND / metric_slots
    - TOPDOWN.MEMORY_BOUND_SLOTS / all_slots
  topdown/backend_bound/memory_bound/l2_bound: (l1d_miss_stalls - l2_miss_stalls) / cycles
  topdown/backend_bound/memory_bound/dram_bound: l3_miss_stalls / cycles
