# Gracemont. Its tree follows Linux's tools/perf/pmu-events.
inherits: [intel-e-core]
pmu: [cpu_atom]
events:
  TOPDOWN_RETIRING.ALL: {code: event=0xc2, busy: true, aliases: [topdown-retiring]}
  MEM_LOAD_UOPS_RETIRED.L1_MISS: event=0xd1,umask=0x08
  MEM_LOAD_UOPS_RETIRED.L2_MISS: event=0xd1,umask=0x10
  MEM_LOAD_UOPS_RETIRED.HITM: event=0xd1,umask=0x20
  # Intel lists none of these for Gracemont.
  ITLB_MISSES.STLB_HIT: ~
  DTLB_LOAD_MISSES.STLB_HIT: ~
  DTLB_STORE_MISSES.STLB_HIT: ~
terms:
  width: 5
  l1_dtlb_misses: ~
metrics:
  topdown/bad_speculation: 1 - retiring - (TOPDOWN_FE_BOUND.ALL + TOPDOWN_BE_BOUND.ALL) / all_slots
  coherence_events/hitm: MEM_LOAD_UOPS_RETIRED.HITM
  tlb_misses/l1_itlb: ~
  tlb_misses/l1_dtlb: ~
  tlb_misses/l1_dtlb_load: ~
  tlb_misses/l1_dtlb_store: ~
  tlb_miss_ratio/l1_dtlb: ~
