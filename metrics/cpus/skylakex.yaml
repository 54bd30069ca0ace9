model: skylakex
title: Intel Skylake-SP
verified: Against Intel's files, and Linux's for SMT.
inherits: [intel-skylake-icelake, intel-xeon]
match:
  - {vendor: GenuineIntel, family: 6, models: "0x55", revisions: "0-4"}
events:
  CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE: event=0x3c,umask=0x02
  CPU_CLK_UNHALTED.REF_XCLK: {code: "event=0x3c,umask=0x01", busy: true}
  CPU_CLK_UNHALTED.THREAD_P_ANY: {code: "event=0x3c,any", aliases: [CPU_CLK_UNHALTED.THREAD_ANY]}
  INT_MISC.RECOVERY_CYCLES: event=0x0d,umask=0x01
  INT_MISC.RECOVERY_CYCLES_ANY: event=0x0d,umask=0x01,any
  IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE: event=0x9c,umask=0x01,cmask=4
  UOPS_RETIRED.MACRO_FUSED: event=0xc2,umask=0x04
  ICACHE_DATA.STALL_PERIODS:
    code: event=0x80,umask=0x04,cmask=1,edge
    aliases: ["ICACHE_16B.IFDATA_STALL,cmask=1,edge", "ICACHE_16B.IFDATA_STALL,cmask=0x1,edge=0x1"]
  L1D_PEND_MISS.FB_FULL_CYCLES:
    code: event=0x48,umask=0x02,cmask=1
    aliases: ["L1D_PEND_MISS.FB_FULL,cmask=1", "L1D_PEND_MISS.FB_FULL,cmask=0x1"]
  EXE_ACTIVITY.BOUND_ON_STORES: event=0xa6,umask=0x40
  EXE_ACTIVITY.EXE_BOUND_0_PORTS: event=0xa6,umask=0x01
  ARITH.DIVIDER_ACTIVE: event=0x14,umask=0x01,cmask=1
  UNC_M_CAS_COUNT.RD:
    {code: "uncore_imc_[0-9]*/event=0x04,umask=0x03/", aliases: [cas_count_read]}
  UNC_M_CAS_COUNT.WR:
    {code: "uncore_imc_[0-9]*/event=0x04,umask=0x0c/", aliases: [cas_count_write]}
terms:
  # A thread owns the core while it runs alone, and half of it otherwise. The any-thread events
  # count the sibling's work too, so they come last: they suit a whole machine's perf stat file.
  core_cycles:
    - >-
      if(smt, cycles / 2 * (1 + CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE / CPU_CLK_UNHALTED.REF_XCLK),
      cycles)
    - CPU_CLK_UNHALTED.THREAD_P_ANY / 2
  recovery_cycles: [INT_MISC.RECOVERY_CYCLES, INT_MISC.RECOVERY_CYCLES_ANY / (1 + smt)]
  all_slots: 4 * core_cycles
  issue_slots: UOPS_ISSUED.ANY + 4 * recovery_cycles
  heavy_share: (UOPS_RETIRED.SLOTS + UOPS_RETIRED.MACRO_FUSED - instructions) / all_slots
  unknown_branch_cycles: 9 * BACLEARS.ANY
  fill_buffers_full: L1D_PEND_MISS.FB_FULL_CYCLES
metrics:
  topdown/retiring: UOPS_RETIRED.SLOTS / all_slots
  topdown/bad_speculation: (issue_slots - UOPS_RETIRED.SLOTS) / all_slots
  topdown/frontend_bound: IDQ_UOPS_NOT_DELIVERED.CORE / all_slots
  topdown/frontend_bound/fetch_latency:
    4 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE / all_slots
  topdown/frontend_bound/fetch_latency/icache_misses:
    (ICACHE_DATA.STALLS + 2 * ICACHE_DATA.STALL_PERIODS) / cycles
  topdown/backend_bound: 1 - frontend_bound - issue_slots / all_slots
