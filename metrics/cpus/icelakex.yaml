model: icelakex
title: Intel Ice Lake-SP and -D
verified: Against Intel's files, and PerfSpect's for guests.
inherits: [intel-skylake-icelake, intel-slots, intel-xeon]
match:
  - {vendor: GenuineIntel, family: 6, models: "0x6a,0x6c"}
events:
  INT_MISC.UOP_DROPPING: {code: "event=0x0d,umask=0x10", correction: true}
  INT_MISC.CLEARS_COUNT:
    code: event=0x0d,umask=0x01,cmask=1,edge
    correction: true
    aliases: ["INT_MISC.RECOVERY_CYCLES,cmask=1,edge"]
  IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE: event=0x9c,umask=0x01,cmask=5
  IDQ.MITE_UOPS: event=0x79,umask=0x04
  IDQ.MS_UOPS: event=0x79,umask=0x30
  UOPS_DECODED.DEC0: event=0x56,umask=0x01
  UOPS_DECODED.DEC0_CYCLES:
    code: event=0x56,umask=0x01,cmask=1
    aliases: ["UOPS_DECODED.DEC0,cmask=1", "UOPS_DECODED.DEC0,cmask=0x1"]
  EXE_ACTIVITY.EXE_BOUND_0_PORTS:
    {code: "event=0xa6,umask=0x80", aliases: ["EXE_ACTIVITY.3_PORTS_UTIL,umask=0x80"]}
  L1D_PEND_MISS.FB_FULL_PERIODS: event=0x48,umask=0x02,cmask=1,edge
  ARITH.DIVIDER_ACTIVE: event=0x14,umask=0x09,cmask=1
  # Intel lists neither for Ice Lake.
  L2_RQSTS.MISS: ~
  L2_RQSTS.REFERENCES: ~
  UNC_M_CAS_COUNT.RD:
    {code: "uncore_imc_[0-9]*/event=0x04,umask=0x0f/", aliases: [cas_count_read]}
  UNC_M_CAS_COUNT.WR:
    {code: "uncore_imc_[0-9]*/event=0x04,umask=0x30/", aliases: [cas_count_write]}
terms:
  clears_share: [5 * INT_MISC.CLEARS_COUNT / all_slots, 0]
  backend_share: unaccepted_share + clears_share
  heavy_share: >-
    UOPS_RETIRED.SLOTS / UOPS_ISSUED.ANY * IDQ.MS_UOPS / all_slots
    + retiring * (UOPS_DECODED.DEC0 - UOPS_DECODED.DEC0_CYCLES) / max(IDQ.MITE_UOPS, 1)
  unknown_branch_cycles: 10 * BACLEARS.ANY
  fill_buffers_full: L1D_PEND_MISS.FB_FULL_PERIODS
metrics:
  topdown/frontend_bound/fetch_latency:
    5 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE / all_slots - dropped_share
  cache_misses/l2: L2_LINES_IN.ALL
  cache_miss_ratio/l2: ~
