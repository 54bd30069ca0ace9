# The tree is the Ampere PMU Profiler's. Below level 1 it is in shares of cycles.
model: ampereone
title: AmpereOne (AC03)
verified: Against the Ampere PMU Profiler's files, and Ampere's in Linux.
inherits: [arm, arm-slots, snoops]
match:
  - {vendor: arm, family: 0xc0, models: "0xac3"}
events:
  STALL_FRONTEND_CACHE: event=0xd20b
  STALL_FRONTEND_TLB: event=0xd20c
  STALL_BACKEND_CACHE: event=0xd20d
  STALL_BACKEND_TLB: event=0xd20e
  STALL_BACKEND_RESOURCE: event=0xd20f
  STALL_BACKEND_MEM: event=0x4005
  IDR_STALL_BOB_ID: event=0xd200
  IDR_STALL_LOB_ID: event=0xd201
  IDR_STALL_SOB_ID: event=0xd202
  IDR_STALL_IXU_SCHED: event=0xd203
  IDR_STALL_FSU_SCHED: event=0xd204
  IDR_STALL_ROB_ID: event=0xd205
  IDR_STALL_FLUSH: event=0xd206
  IXU_NUM_UOPS_ISSUED: event=0xd300
  FSU_ISSUED: event=0xd400
  GPC_FLUSH: event=0x120
  L2C_SNOOP: event=0x156
  rd_rda_sent: ampere_mcu_pmu_*/rd_rda_sent/
  wr_wra_sent: ampere_mcu_pmu_*/wr_wra_sent/
terms:
  width: 4
  memory_stalls: STALL_BACKEND_TLB + STALL_BACKEND_CACHE
  invalidations: L2D_CACHE_INVAL
  snoops: L2C_SNOOP
metrics:
  topdown/retiring: OP_RETIRED / all_slots
  topdown/bad_speculation: (OP_SPEC - OP_RETIRED) / all_slots
  topdown/bad_speculation/branch_mispredicts:
    bad_speculation * BR_MIS_PRED_RETIRED / max(GPC_FLUSH, 1)
  topdown/bad_speculation/machine_clears: bad_speculation - bad_speculation.branch_mispredicts
  # Erratum AC03_CPU_29 affects both frontend stall events. So level 1 is a remainder, and
  # the slot event's excess over it corrects the cycle event.
  topdown/frontend_bound: 1 - (OP_SPEC + STALL_SLOT_BACKEND) / all_slots
  topdown/frontend_bound/fetch_latency:
    STALL_FRONTEND / cycles - (STALL_SLOT_FRONTEND / all_slots - frontend_bound)
  topdown/frontend_bound/fetch_latency/icache_misses: STALL_FRONTEND_CACHE / cycles
  topdown/frontend_bound/fetch_latency/itlb_misses: STALL_FRONTEND_TLB / cycles
  topdown/frontend_bound/fetch_latency/flush_recovery: IDR_STALL_FLUSH / cycles
  topdown/frontend_bound/fetch_latency/bob_full: IDR_STALL_BOB_ID / cycles
  topdown/frontend_bound/fetch_bandwidth: frontend_bound - frontend_bound.fetch_latency
  topdown/backend_bound: STALL_SLOT_BACKEND / all_slots
  topdown/backend_bound/memory_bound: memory_stalls / cycles
  topdown/backend_bound/memory_bound/l2_bound: (STALL_BACKEND_CACHE - STALL_BACKEND_MEM) / cycles
  topdown/backend_bound/memory_bound/l2_miss_bound: STALL_BACKEND_MEM / cycles
  topdown/backend_bound/memory_bound/dtlb_bound: STALL_BACKEND_TLB / cycles
  topdown/backend_bound/core_bound: (STALL_BACKEND - memory_stalls) / cycles
  topdown/backend_bound/core_bound/resource_bound: STALL_BACKEND_RESOURCE / cycles
  topdown/backend_bound/core_bound/resource_bound/rob_full: IDR_STALL_ROB_ID / cycles
  topdown/backend_bound/core_bound/resource_bound/ixu_full: IDR_STALL_IXU_SCHED / cycles
  topdown/backend_bound/core_bound/resource_bound/fsu_full: IDR_STALL_FSU_SCHED / cycles
  topdown/backend_bound/core_bound/resource_bound/lob_full: IDR_STALL_LOB_ID / cycles
  topdown/backend_bound/core_bound/resource_bound/sob_full: IDR_STALL_SOB_ID / cycles
  # Four integer pipes, and two for floating point and SIMD.
  pipe_utilization/all: (IXU_NUM_UOPS_ISSUED + FSU_ISSUED) / (6 * cycles)
  pipe_utilization/ixu: IXU_NUM_UOPS_ISSUED / (4 * cycles)
  pipe_utilization/fsu: FSU_ISSUED / (2 * cycles)
  dram_bytes/read: {formula: 64 * rd_rda_sent, set: unconfirmed}
  dram_bytes/write: {formula: 64 * wr_wra_sent, set: unconfirmed}
