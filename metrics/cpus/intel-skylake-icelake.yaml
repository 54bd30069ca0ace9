# What Skylake and Ice Lake share: they estimate levels 2 and 3 from stall cycles.
inherits: [intel-p-core, intel-snoops]
events:
  UOPS_ISSUED.ANY: {code: "event=0x0e,umask=0x01", busy: true}
  INT_MISC.CLEAR_RESTEER_CYCLES: event=0x0d,umask=0x80
  BACLEARS.ANY: event=0xe6,umask=0x01
  MACHINE_CLEARS.COUNT: event=0xc3,umask=0x01,cmask=1,edge
  CYCLE_ACTIVITY.STALLS_MEM_ANY: event=0xa3,umask=0x14,cmask=20
  CYCLE_ACTIVITY.STALLS_L1D_MISS: event=0xa3,umask=0x0c,cmask=12
  CYCLE_ACTIVITY.STALLS_L2_MISS: event=0xa3,umask=0x05,cmask=5
  CYCLE_ACTIVITY.STALLS_L3_MISS: event=0xa3,umask=0x06,cmask=6
  EXE_ACTIVITY.2_PORTS_UTIL: event=0xa6,umask=0x04
  MEM_LOAD_RETIRED.L2_HIT: event=0xd1,umask=0x02
  MEM_LOAD_RETIRED.FB_HIT: event=0xd1,umask=0x40
  L2_LINES_IN.ALL: event=0xf1,umask=0x1f
  CORE_SNOOP_RESPONSE.MISS:
    {code: "event=0xef,umask=0x01", aliases: [CORE_SNOOP_RESPONSE.RSP_IHITI]}
  CORE_SNOOP_RESPONSE.I_HIT_FSE:
    {code: "event=0xef,umask=0x02", aliases: [CORE_SNOOP_RESPONSE.RSP_IHITFSE]}
  CORE_SNOOP_RESPONSE.S_HIT_FSE:
    {code: "event=0xef,umask=0x04", aliases: [CORE_SNOOP_RESPONSE.RSP_SHITFSE]}
  CORE_SNOOP_RESPONSE.S_FWD_M:
    {code: "event=0xef,umask=0x08", aliases: [CORE_SNOOP_RESPONSE.RSP_SFWDM]}
  CORE_SNOOP_RESPONSE.I_FWD_M:
    {code: "event=0xef,umask=0x10", aliases: [CORE_SNOOP_RESPONSE.RSP_IFWDM]}
  CORE_SNOOP_RESPONSE.I_FWD_FE:
    {code: "event=0xef,umask=0x20", aliases: [CORE_SNOOP_RESPONSE.RSP_IFWDFE]}
  CORE_SNOOP_RESPONSE.S_FWD_FE:
    {code: "event=0xef,umask=0x40", aliases: [CORE_SNOOP_RESPONSE.RSP_SFWDFE]}
terms:
  load_stalls: CYCLE_ACTIVITY.STALLS_MEM_ANY
  l1d_miss_stalls: CYCLE_ACTIVITY.STALLS_L1D_MISS
  l2_miss_stalls: CYCLE_ACTIVITY.STALLS_L2_MISS
  l3_miss_stalls: CYCLE_ACTIVITY.STALLS_L3_MISS
  divider_cycles: ARITH.DIVIDER_ACTIVE
  no_ports_cycles: EXE_ACTIVITY.EXE_BOUND_0_PORTS
  few_ports_cycles: EXE_ACTIVITY.1_PORTS_UTIL + retiring * EXE_ACTIVITY.2_PORTS_UTIL
  l2_hits:
    MEM_LOAD_RETIRED.L2_HIT * (1 + MEM_LOAD_RETIRED.FB_HIT / max(MEM_LOAD_RETIRED.L1_MISS, 1))
metrics:
  topdown/bad_speculation/branch_mispredicts: >-
    bad_speculation * BR_MISP_RETIRED.ALL_BRANCHES
    / max(BR_MISP_RETIRED.ALL_BRANCHES + MACHINE_CLEARS.COUNT, 1)
  topdown/backend_bound/memory_bound: >-
    backend_bound * (load_stalls + EXE_ACTIVITY.BOUND_ON_STORES)
    / max(CYCLE_ACTIVITY.STALLS_TOTAL + few_ports_cycles + EXE_ACTIVITY.BOUND_ON_STORES, 1)
  # Stalls between L1 and L2 count as DRAM's as far as full fill buffers caused them.
  topdown/backend_bound/memory_bound/l2_bound:
    l2_hits / max(l2_hits + fill_buffers_full, 1) * (l1d_miss_stalls - l2_miss_stalls) / cycles
  topdown/backend_bound/memory_bound/dram_bound: >-
    (l3_miss_stalls + l1d_miss_stalls - l2_miss_stalls) / cycles
    - backend_bound.memory_bound.l2_bound
