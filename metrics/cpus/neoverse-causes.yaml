# N3 and V3 count stall cycles by cause. Arm gives each cause as a share of its parent's cycles, so
# a node is that share of its parent. Arm's sum of the two data cache causes is left out.
inherits: [neoverse-slots]
events:
  BR_MIS_PRED: ~
  STALL_FRONTEND_MEMBOUND: event=0x8158
  STALL_FRONTEND_L1I: event=0x8159
  STALL_FRONTEND_MEM: event=0x815b
  STALL_FRONTEND_TLB: event=0x815c
  STALL_FRONTEND_CPUBOUND: event=0x8160
  STALL_FRONTEND_FLOW: event=0x8161
  STALL_FRONTEND_FLUSH: event=0x8162
  STALL_BACKEND_MEMBOUND: event=0x8164
  STALL_BACKEND_L1D: event=0x8165
  STALL_BACKEND_MEM: event=0x4005
  STALL_BACKEND_TLB: event=0x8167
  STALL_BACKEND_ST: event=0x8168
  STALL_BACKEND_CPUBOUND: event=0x816a
  STALL_BACKEND_RENAME: event=0x816d
terms:
  mispredicts: ~
  frontend_recovery: [STALL_FRONTEND_FLUSH, 0]
  backend_recovery: 0
  # The share of all slots that one stall cycle of each kind stands for.
  per_frontend_stall: frontend_bound / max(STALL_FRONTEND, 1)
  per_backend_stall: backend_bound / max(STALL_BACKEND, 1)
metrics:
  topdown/frontend_bound/fetch_memory_bound: per_frontend_stall * STALL_FRONTEND_MEMBOUND
  topdown/frontend_bound/fetch_memory_bound/icache_misses:
    per_frontend_stall * (STALL_FRONTEND_L1I + STALL_FRONTEND_MEM)
  topdown/frontend_bound/fetch_memory_bound/icache_misses/code_l2_hit:
    per_frontend_stall * STALL_FRONTEND_L1I
  topdown/frontend_bound/fetch_memory_bound/icache_misses/code_l2_miss:
    per_frontend_stall * STALL_FRONTEND_MEM
  topdown/frontend_bound/fetch_memory_bound/itlb_misses: per_frontend_stall * STALL_FRONTEND_TLB
  topdown/frontend_bound/fetch_core_bound: per_frontend_stall * STALL_FRONTEND_CPUBOUND
  topdown/frontend_bound/fetch_core_bound/flush_recovery: per_frontend_stall * STALL_FRONTEND_FLUSH
  topdown/frontend_bound/fetch_core_bound/branch_predictor: per_frontend_stall * STALL_FRONTEND_FLOW
  topdown/backend_bound/memory_bound: per_backend_stall * STALL_BACKEND_MEMBOUND
  topdown/backend_bound/memory_bound/l2_bound: per_backend_stall * STALL_BACKEND_L1D
  topdown/backend_bound/memory_bound/l2_miss_bound: per_backend_stall * STALL_BACKEND_MEM
  topdown/backend_bound/memory_bound/dtlb_bound: per_backend_stall * STALL_BACKEND_TLB
  topdown/backend_bound/memory_bound/store_bound: per_backend_stall * STALL_BACKEND_ST
  topdown/backend_bound/core_bound: per_backend_stall * STALL_BACKEND_CPUBOUND
  topdown/backend_bound/core_bound/rename_bound: per_backend_stall * STALL_BACKEND_RENAME
