# Every Intel core. Codes and formulas follow github.com/intel/perfmon.
pmu: [cpu]
events:
  # The kernel puts these two on fixed counters where it can, and else on general ones.
  cycles:
    code: event=0x3c
    busy: true
    aliases: [cpu-cycles, CPU_CLK_UNHALTED.THREAD, CPU_CLK_UNHALTED.THREAD_P,
              CPU_CLK_UNHALTED.CORE, CPU_CLK_UNHALTED.CORE_P]
  instructions: {code: event=0xc0, busy: true, aliases: [INST_RETIRED.ANY, INST_RETIRED.ANY_P]}
  kernel_cycles: {code: "event=0x3c:k", aliases: ["cycles:k", "CPU_CLK_UNHALTED.THREAD_P:k"]}
  kernel_instructions: {code: "event=0xc0:k", aliases: ["instructions:k", "INST_RETIRED.ANY_P:k"]}
  BR_INST_RETIRED.ALL_BRANCHES: {code: event=0xc4, aliases: [branches, branch-instructions]}
  BR_MISP_RETIRED.ALL_BRANCHES: {code: event=0xc5, aliases: [branch-misses]}
  LONGEST_LAT_CACHE.MISS: {code: "event=0x2e,umask=0x41", aliases: [cache-misses]}
  LONGEST_LAT_CACHE.REFERENCE: {code: "event=0x2e,umask=0x4f", aliases: [cache-references]}
  MACHINE_CLEARS.MEMORY_ORDERING: event=0xc3,umask=0x02
  ITLB_MISSES.WALK_COMPLETED: event=0x85,umask=0x0e
  ITLB_MISSES.STLB_HIT: event=0x85,umask=0x20
  DTLB_LOAD_MISSES.WALK_COMPLETED: event=0x08,umask=0x0e
  DTLB_LOAD_MISSES.STLB_HIT: event=0x08,umask=0x20
  DTLB_STORE_MISSES.WALK_COMPLETED: event=0x49,umask=0x0e
  DTLB_STORE_MISSES.STLB_HIT: event=0x49,umask=0x20
  MEM_INST_RETIRED.ALL_LOADS: {code: "event=0xd0,umask=0x81", aliases: [MEM_UOPS_RETIRED.ALL_LOADS]}
  MEM_INST_RETIRED.ALL_STORES:
    {code: "event=0xd0,umask=0x82", aliases: [MEM_UOPS_RETIRED.ALL_STORES]}
  MEM_INST_RETIRED.LOCK_LOADS:
    {code: "event=0xd0,umask=0x21", aliases: [MEM_UOPS_RETIRED.LOCK_LOADS]}
terms:
  data_accesses: MEM_INST_RETIRED.ALL_LOADS + MEM_INST_RETIRED.ALL_STORES
  data_walks: DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED
  l1_dtlb_misses: data_walks + DTLB_LOAD_MISSES.STLB_HIT + DTLB_STORE_MISSES.STLB_HIT
metrics:
  cache_misses/llc: LONGEST_LAT_CACHE.MISS
  tlb_misses/itlb: ITLB_MISSES.WALK_COMPLETED
  tlb_misses/dtlb: data_walks
  tlb_misses/l1_itlb: ITLB_MISSES.WALK_COMPLETED + ITLB_MISSES.STLB_HIT
  tlb_misses/l1_dtlb: l1_dtlb_misses
  tlb_misses/dtlb_load: DTLB_LOAD_MISSES.WALK_COMPLETED
  tlb_misses/dtlb_store: DTLB_STORE_MISSES.WALK_COMPLETED
  tlb_misses/l1_dtlb_load: DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_LOAD_MISSES.STLB_HIT
  tlb_misses/l1_dtlb_store: DTLB_STORE_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.STLB_HIT
  branch_misses: BR_MISP_RETIRED.ALL_BRANCHES
  coherence_events/memory_ordering_clear: MACHINE_CLEARS.MEMORY_ORDERING
  coherence_events/locked_load: MEM_INST_RETIRED.LOCK_LOADS
  dram_read_estimate: 64 * LONGEST_LAT_CACHE.MISS
  cache_miss_ratio/llc: LONGEST_LAT_CACHE.MISS / LONGEST_LAT_CACHE.REFERENCE
  tlb_miss_ratio/dtlb: data_walks / data_accesses
  tlb_miss_ratio/l1_dtlb: l1_dtlb_misses / data_accesses
  branch_miss_ratio: BR_MISP_RETIRED.ALL_BRANCHES / BR_INST_RETIRED.ALL_BRANCHES
  kernel_cycles: kernel_cycles
  kernel_instructions: kernel_instructions
  operation_mix/branch: BR_INST_RETIRED.ALL_BRANCHES / instructions
  operation_mix/load: MEM_INST_RETIRED.ALL_LOADS / instructions
  operation_mix/store: MEM_INST_RETIRED.ALL_STORES / instructions
