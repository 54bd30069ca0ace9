# The events of Arm's architecture that every server core has. Formulas follow Arm's Telemetry
# Solution.
inherits: [arm-cmn]
pmu: ["armv[89]_*"]
events:
  cycles: {code: event=0x11, busy: true, aliases: [cpu-cycles, CPU_CYCLES]}
  instructions: {code: event=0x08, busy: true, aliases: [INST_RETIRED]}
  kernel_cycles: {code: "event=0x11:k", aliases: ["cycles:k", "CPU_CYCLES:k"]}
  kernel_instructions: {code: "event=0x08:k", aliases: ["instructions:k", "INST_RETIRED:k"]}
  STALL_FRONTEND: {code: event=0x23, aliases: [stalled-cycles-frontend]}
  STALL_BACKEND: {code: event=0x24, aliases: [stalled-cycles-backend]}
  L1I_CACHE: {code: event=0x14, aliases: [L1-icache-loads]}
  L1I_CACHE_REFILL: {code: event=0x01, aliases: [L1-icache-load-misses]}
  L1D_CACHE: {code: event=0x04, aliases: [L1-dcache-loads, cache-references]}
  L1D_CACHE_REFILL: {code: event=0x03, aliases: [L1-dcache-load-misses, cache-misses]}
  L2D_CACHE: event=0x16
  L2D_CACHE_REFILL: event=0x17
  L2D_CACHE_INVAL: event=0x58
  L1I_TLB: {code: event=0x26, aliases: [iTLB-loads]}
  L1I_TLB_REFILL: {code: event=0x02, aliases: [iTLB-load-misses]}
  L1D_TLB: {code: event=0x25, aliases: [dTLB-loads]}
  L1D_TLB_REFILL: {code: event=0x05, aliases: [dTLB-load-misses]}
  L2D_TLB: event=0x2f
  L2D_TLB_REFILL: event=0x2d
  ITLB_WALK: event=0x35
  DTLB_WALK: event=0x34
  BR_RETIRED: {code: event=0x21, aliases: [branches, branch-instructions]}
  BR_MIS_PRED_RETIRED: {code: event=0x22, aliases: [branch-misses]}
  STREX_SPEC: event=0x6f
  STREX_FAIL_SPEC: event=0x6e
  INST_SPEC: {code: event=0x1b, busy: true}
  LD_SPEC: event=0x70
  ST_SPEC: event=0x71
  DP_SPEC: event=0x73
  ASE_SPEC: event=0x74
  VFP_SPEC: event=0x75
  CRYPTO_SPEC: event=0x77
  BR_IMMED_SPEC: event=0x78
  BR_INDIRECT_SPEC: event=0x7a
metrics:
  cache_misses/l1i: L1I_CACHE_REFILL
  cache_misses/l1d: L1D_CACHE_REFILL
  cache_misses/l2: L2D_CACHE_REFILL
  tlb_misses/itlb: ITLB_WALK
  tlb_misses/dtlb: DTLB_WALK
  tlb_misses/l1_itlb: L1I_TLB_REFILL
  tlb_misses/l1_dtlb: L1D_TLB_REFILL
  tlb_misses/l2_tlb: L2D_TLB_REFILL
  branch_misses: BR_MIS_PRED_RETIRED
  coherence_events/invalidation: L2D_CACHE_INVAL
  coherence_events/store_exclusive: STREX_SPEC
  coherence_events/store_exclusive_failure: STREX_FAIL_SPEC
  cache_miss_ratio/l1i: L1I_CACHE_REFILL / L1I_CACHE
  cache_miss_ratio/l1d: L1D_CACHE_REFILL / L1D_CACHE
  cache_miss_ratio/l2: L2D_CACHE_REFILL / L2D_CACHE
  tlb_miss_ratio/itlb: ITLB_WALK / L1I_TLB
  tlb_miss_ratio/dtlb: DTLB_WALK / L1D_TLB
  tlb_miss_ratio/l1_itlb: L1I_TLB_REFILL / L1I_TLB
  tlb_miss_ratio/l1_dtlb: L1D_TLB_REFILL / L1D_TLB
  tlb_miss_ratio/l2_tlb: L2D_TLB_REFILL / L2D_TLB
  branch_miss_ratio: BR_MIS_PRED_RETIRED / BR_RETIRED
  kernel_cycles: kernel_cycles
  kernel_instructions: kernel_instructions
  operation_mix/branch: (BR_IMMED_SPEC + BR_INDIRECT_SPEC) / INST_SPEC
  operation_mix/load: LD_SPEC / INST_SPEC
  operation_mix/store: ST_SPEC / INST_SPEC
  operation_mix/integer: DP_SPEC / INST_SPEC
  operation_mix/scalar_fp: VFP_SPEC / INST_SPEC
  operation_mix/simd: ASE_SPEC / INST_SPEC
  operation_mix/crypto: CRYPTO_SPEC / INST_SPEC
