# What each table is held against. The tests check all of it, and docs/cpus.md reports it.

# Each core's sources: a reader of vendors.py, and its arguments.
sources:
  skylakex:
    {intel: intel SKX, linux: linux_intel skylakex SKX, aperf: aperf intel intel_skylake}
  cascadelakex:
    {intel: intel CLX, linux: linux_intel cascadelakex CLX, aperf: aperf intel intel_cascade_lake}
  icelakex:
    intel: intel ICX
    linux: linux_intel icelakex ICX
    perfspect: perfspect ICX
    aperf: aperf intel intel_icelake
  sapphirerapids:
    intel: intel SPR
    linux: linux_intel sapphirerapids SPR
    perfspect: perfspect SPR
    aperf: aperf intel intel_sapphire_rapids
  emeraldrapids:
    intel: intel EMR
    linux: linux_intel emeraldrapids EMR
    perfspect: perfspect EMR
    aperf: aperf intel intel_emerald_rapids
  graniterapids:
    intel: intel GNR
    linux: linux_intel graniterapids GNR
    perfspect: perfspect GNR
    aperf: aperf intel intel_granite_rapids
  sierraforest: {intel: intel SRF}
  alderlake/performance: {intel: intel ADL goldencove, linux: linux_intel alderlake ADL goldencove}
  alderlake/efficient: {intel: intel ADL gracemont, linux: linux_intel alderlake ADL gracemont}
  zen2: {amd: linux_amd amdzen2, aperf: aperf amd amd_rome}
  zen3: {amd: linux_amd amdzen3, aperf: aperf amd amd_milan}
  zen4: {amd: linux_amd amdzen4, aperf: aperf amd amd_genoa}
  zen5: {amd: linux_amd amdzen5, aperf: aperf amd amd_turin}
  neoverse-n1: {arm: arm n1, cmn: linux_cmn, ampere: ampere altra, aperf: aperf grv}
  neoverse-v1: {arm: arm v1, cmn: linux_cmn, sbsa: linux_sbsa v1 8, aperf: aperf grv}
  neoverse-n2:
    {arm: arm n2_r0p2, r0p3: arm n2_r0p3, cmn: linux_cmn, sbsa: linux_sbsa n2_r0p3 5}
  neoverse-v2: {arm: arm v2, cmn: linux_cmn, sbsa: linux_sbsa v2 8, aperf: aperf grv}
  neoverse-n3: {arm: arm n3, cmn: linux_cmn, sbsa: linux_sbsa n3 5}
  neoverse-v3: {arm: arm v3, cmn: linux_cmn, sbsa: linux_sbsa v3 10, aperf: aperf grv}
  ampereone:
    tda: ampere tda_ac03
    ampere: ampere ampereone_ac04
    linux: linux_ampere ampereone
    cmn: linux_cmn
  ampereonex:
    tda: ampere tda_ac04
    ampere: ampere ampereone_ac04
    linux: linux_ampere ampereonex
    cmn: linux_cmn

# Events that none of those files has, as globs on their codes.
uncovered:
  - codes: [slots, topdown-*]
    reason: The kernel supplies the codes under these names. Linux's own formulas use the same.
  - codes: ["uncore_imc_free_running_*/data_*"]
    reason: The kernel supplies the codes under these names (arch/x86/events/intel/uncore_snb.c).
  - codes: ["arm_cmn_*/hns_*"]
    reason: The kernel supplies the codes under these names. The formulas are those of HN-F nodes.
  - codes: ["ampere_mcu_pmu_*"]
    reason: >-
      The kernel supplies the codes under these names. That a count is 64 bytes is unconfirmed, so
      their set is off by default.

differences:
  clamp: A negative remainder is 0, as in Intel's formulas for later CPUs.
  thread_recovery: >-
    With SMT, Intel and Linux give each thread half of the core's recovery cycles. The table gives
    it its own, so that a cgroup is not charged with its sibling's mispredicts. Slots are Linux's
    estimate for one thread. Intel's core-wide formulas apply to a file with only any-thread events.
  icelake_clears: >-
    PerfSpect leaves the correction for pipeline clears out of backend bound, but not out of its
    children or of bad speculation. The table has it everywhere, as Intel's own formulas do.
  uncorrected: >-
    Where the event of a correction is missing, the node is the plain share that perf printed
    before it had Intel's formulas.
  e_core_resteers: >-
    Intel has two nodes on efficient cores, for the branch target buffer's and the decoder's
    redirects. The table has their sum, under the name that performance cores use.
  token_cap: One cycle can be in both of APerf's token events, so their sum is capped at all cycles.
  amd_remainder: Where one event of level 1 is missing, its node is the remainder.
  arm_parent: >-
    Arm gives the lower nodes as shares of their parent's stall cycles. The table multiplies them
    out to shares of all slots, and leaves out the node that sums the data cache causes.
  ampere_clears: >-
    The profiler's other_clears subtracts a fraction from a percentage. The table subtracts like
    from like, as Linux does.

# A check holds `cores` against one of their sources, on a `machine` (by default with SMT, the usual
# revision and every event). Each entry is a metric and an expression on the source's names.
#   same       the vendor's formula, but for its unit
#   different  the same, with one of the `differences`
#   ours       the vendor has the events but no formula
checks:
  # Intel's trees
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids, alderlake/performance]
    source: intel
    same:
      <<: &intel_level_3
        topdown/frontend_bound/fetch_latency/icache_misses: ICache_Misses / 100
        topdown/frontend_bound/fetch_latency/itlb_misses: ITLB_Misses / 100
        topdown/frontend_bound/fetch_latency/branch_resteers: Branch_Resteers / 100
        topdown/backend_bound/memory_bound/l1_bound: L1_Bound / 100
        topdown/backend_bound/memory_bound/l2_bound: L2_Bound / 100
        topdown/backend_bound/memory_bound/l3_bound: L3_Bound / 100
        topdown/backend_bound/memory_bound/store_bound: Store_Bound / 100
        topdown/backend_bound/core_bound/divider: Divider / 100
        topdown/backend_bound/core_bound/ports_utilization: Ports_Utilization / 100
      topdown: Info_Thread_SLOTS
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids, alderlake/performance]
    source: intel
    same: &intel_level_2
      <<:
        - &intel_shares
          topdown/retiring: Retiring / 100
          topdown/retiring/heavy_operations: Heavy_Operations / 100
          topdown/bad_speculation: Bad_Speculation / 100
          topdown/bad_speculation/branch_mispredicts: Branch_Mispredicts / 100
          topdown/frontend_bound: Frontend_Bound / 100
          topdown/frontend_bound/fetch_latency: Fetch_Latency / 100
          topdown/backend_bound/memory_bound: Memory_Bound / 100
        - &intel_remainders
          topdown/retiring/light_operations: Light_Operations / 100
          topdown/bad_speculation/machine_clears: Machine_Clears / 100
          topdown/frontend_bound/fetch_bandwidth: Fetch_Bandwidth / 100
          topdown/backend_bound/core_bound: Core_Bound / 100
      topdown/backend_bound: Backend_Bound / 100
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids]
    source: intel
    same: {topdown/backend_bound/memory_bound/dram_bound: L3_Miss_Bound / 100}
  - cores: [skylakex, cascadelakex, alderlake/performance]
    source: intel
    same: {topdown/backend_bound/memory_bound/dram_bound: DRAM_Bound / 100}
  - &skylake
    cores: [skylakex, cascadelakex]
    source: intel
    machine: {smt: false}
    same:
      <<: [*intel_shares, *intel_level_3]
      topdown: Info_Thread_SLOTS
      topdown/backend_bound: Backend_Bound / 100
    different:
      clamp:
        topdown/retiring/light_operations: max(Light_Operations, 0) / 100
        topdown/bad_speculation/machine_clears: max(Machine_Clears, 0) / 100
        topdown/frontend_bound/fetch_bandwidth: max(Fetch_Bandwidth, 0) / 100
        topdown/backend_bound/core_bound: max(Core_Bound, 0) / 100
  - <<: *skylake
    machine: {without: [CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE, INT_MISC.RECOVERY_CYCLES]}
  - cores: [skylakex, cascadelakex]
    source: linux
    machine: {without: [INT_MISC.RECOVERY_CYCLES]}
    same: &linux_tree
      topdown/retiring: tma_retiring
      topdown/retiring/heavy_operations: tma_heavy_operations
      topdown/bad_speculation: tma_bad_speculation
      topdown/bad_speculation/branch_mispredicts: tma_branch_mispredicts
      topdown/frontend_bound: tma_frontend_bound
      topdown/frontend_bound/fetch_latency: tma_fetch_latency
      topdown/backend_bound: tma_backend_bound
      topdown/backend_bound/memory_bound: tma_memory_bound
  - cores: [skylakex, cascadelakex]
    source: linux
    different:
      thread_recovery:
        topdown/bad_speculation: >-
          tma_bad_speculation
          + 4 * (INT_MISC.RECOVERY_CYCLES - INT_MISC.RECOVERY_CYCLES_ANY / 2) / tma_info_thread_slots
        topdown/backend_bound: >-
          tma_backend_bound
          - 4 * (INT_MISC.RECOVERY_CYCLES - INT_MISC.RECOVERY_CYCLES_ANY / 2) / tma_info_thread_slots
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids, alderlake/performance]
    source: linux
    same: *linux_tree
  - cores: [icelakex]
    source: linux
    machine: {without: [INT_MISC.UOP_DROPPING, INT_MISC.CLEARS_COUNT]}
    different: &uncorrected
      uncorrected:
        topdown/bad_speculation: tma_retiring * topdown-bad-spec / topdown-retiring
        topdown/frontend_bound: tma_retiring * topdown-fe-bound / topdown-retiring
        topdown/backend_bound: tma_retiring * topdown-be-bound / topdown-retiring
  - cores: [sapphirerapids, emeraldrapids, graniterapids, alderlake/performance]
    source: linux
    machine: {without: [INT_MISC.UOP_DROPPING]}
    different: *uncorrected
  - cores: [sapphirerapids, emeraldrapids, graniterapids]
    source: perfspect
    machine: &guest {without: [TOPDOWN.SLOTS, PERF_METRICS.*]}
    same: *intel_level_2
  - cores: [icelakex]
    source: perfspect
    machine: *guest
    same: {<<: [*intel_shares, *intel_remainders]}
    different:
      icelake_clears:
        topdown/backend_bound: Backend_Bound / 100 + 5 * INT_MISC.CLEARS_COUNT / TOPDOWN.SLOTS_P
  - cores: [sierraforest]
    source: intel
    same:
      topdown/retiring: Retiring / 100
      topdown/bad_speculation: Bad_Speculation / 100
      topdown/bad_speculation/branch_mispredicts: Branch_Mispredicts / 100
      topdown/bad_speculation/machine_clears: Machine_Clears / 100
      topdown/frontend_bound: Frontend_Bound / 100
      topdown/frontend_bound/fetch_latency: IFetch_Latency / 100
      topdown/frontend_bound/fetch_latency/icache_misses: ICache_Misses / 100
      topdown/frontend_bound/fetch_latency/itlb_misses: ITLB_Misses / 100
      topdown/frontend_bound/fetch_bandwidth: IFetch_Bandwidth / 100
      topdown/backend_bound: Backend_Bound / 100
      topdown/backend_bound/allocation_restrictions: Allocation_Restriction / 100
      topdown/backend_bound/resource_bound: Resource_Bound / 100
      topdown/backend_bound/resource_bound/memory_scheduler: Mem_Scheduler / 100
      topdown/backend_bound/resource_bound/non_memory_scheduler: Non_Mem_Scheduler / 100
      topdown/backend_bound/resource_bound/rename_bound: Register / 100
      topdown/backend_bound/resource_bound/rob_full: Reorder_Buffer / 100
      topdown/backend_bound/resource_bound/serialization: Serialization / 100
      topdown: 100 * TOPDOWN_RETIRING.ALL_P / Retiring
    different:
      e_core_resteers:
        topdown/frontend_bound/fetch_latency/branch_resteers: (Branch_Detect + Branch_Resteer) / 100
  - cores: [alderlake/efficient]
    source: linux
    same:
      topdown/retiring: tma_retiring
      topdown/bad_speculation: tma_bad_speculation
      topdown/bad_speculation/branch_mispredicts: tma_branch_mispredicts
      topdown/bad_speculation/machine_clears: tma_machine_clears
      topdown/frontend_bound: tma_frontend_bound
      topdown/frontend_bound/fetch_latency: tma_ifetch_latency
      topdown/frontend_bound/fetch_latency/icache_misses: tma_icache_misses
      topdown/frontend_bound/fetch_latency/itlb_misses: tma_itlb_misses
      topdown/frontend_bound/fetch_bandwidth: tma_ifetch_bandwidth
      topdown/backend_bound: tma_backend_bound
      topdown/backend_bound/allocation_restrictions: tma_allocation_restriction
      topdown/backend_bound/resource_bound: tma_resource_bound
      topdown/backend_bound/resource_bound/memory_scheduler: tma_mem_scheduler
      topdown/backend_bound/resource_bound/non_memory_scheduler: tma_non_mem_scheduler
      topdown/backend_bound/resource_bound/rename_bound: tma_register
      topdown/backend_bound/resource_bound/rob_full: tma_reorder_buffer
      topdown/backend_bound/resource_bound/serialization: tma_serialization
      topdown: TOPDOWN_RETIRING.ALL / tma_retiring
    different:
      e_core_resteers:
        topdown/frontend_bound/fetch_latency/branch_resteers: tma_branch_detect + tma_branch_resteer

  # Intel's other metrics
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids,
            sierraforest, alderlake/performance, alderlake/efficient]
    source: intel
    ours:
      cycles: CPU_CLK_UNHALTED.THREAD
      instructions: INST_RETIRED.ANY
      kernel_cycles: CPU_CLK_UNHALTED.THREAD_P:SUP
      kernel_instructions: INST_RETIRED.ANY_P:SUP
      cache_misses/llc: LONGEST_LAT_CACHE.MISS
      tlb_misses/itlb: ITLB_MISSES.WALK_COMPLETED
      tlb_misses/dtlb: DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED
      tlb_misses/dtlb_load: DTLB_LOAD_MISSES.WALK_COMPLETED
      tlb_misses/dtlb_store: DTLB_STORE_MISSES.WALK_COMPLETED
      branch_misses: BR_MISP_RETIRED.ALL_BRANCHES
      coherence_events/memory_ordering_clear: MACHINE_CLEARS.MEMORY_ORDERING
      dram_read_estimate: 64 * LONGEST_LAT_CACHE.MISS
      cache_miss_ratio/llc: LONGEST_LAT_CACHE.MISS / LONGEST_LAT_CACHE.REFERENCE
      branch_miss_ratio: BR_MISP_RETIRED.ALL_BRANCHES / BR_INST_RETIRED.ALL_BRANCHES
      operation_mix/branch: BR_INST_RETIRED.ALL_BRANCHES / INST_RETIRED.ANY
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids,
            sierraforest, alderlake/performance]
    source: intel
    ours:
      tlb_misses/l1_itlb: ITLB_MISSES.WALK_COMPLETED + ITLB_MISSES.STLB_HIT
      tlb_misses/l1_dtlb: >-
        DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_LOAD_MISSES.STLB_HIT
        + DTLB_STORE_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.STLB_HIT
      tlb_misses/l1_dtlb_load: DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_LOAD_MISSES.STLB_HIT
      tlb_misses/l1_dtlb_store: DTLB_STORE_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.STLB_HIT
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids,
            alderlake/performance]
    source: intel
    same:
      branch_misses: INST_RETIRED.ANY / Info_Bad_Spec_IpMispredict
      kernel_cycles: Info_System_Kernel_CPI * INST_RETIRED.ANY_P:SUP
      cache_misses/l1d_load: Info_Memory_L1MPKI * INST_RETIRED.ANY / 1000
      cache_misses/l2_load: Info_Memory_L2MPKI * INST_RETIRED.ANY / 1000
      cache_misses/llc_load: Info_Memory_L3MPKI * INST_RETIRED.ANY / 1000
    ours:
      coherence_events/locked_load: MEM_INST_RETIRED.LOCK_LOADS
      cache_miss_ratio/l1d:
        L1D.REPLACEMENT / (MEM_INST_RETIRED.ALL_LOADS + MEM_INST_RETIRED.ALL_STORES)
      tlb_miss_ratio/dtlb: >-
        (DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED)
        / (MEM_INST_RETIRED.ALL_LOADS + MEM_INST_RETIRED.ALL_STORES)
      tlb_miss_ratio/l1_dtlb: >-
        (DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_LOAD_MISSES.STLB_HIT
        + DTLB_STORE_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.STLB_HIT)
        / (MEM_INST_RETIRED.ALL_LOADS + MEM_INST_RETIRED.ALL_STORES)
  - cores: [skylakex, cascadelakex, sapphirerapids, emeraldrapids, graniterapids,
            alderlake/performance]
    source: intel
    machine: {without: [L2_LINES_IN.ALL]}
    same: {cache_misses/l2: Info_Memory_L2MPKI_All * INST_RETIRED.ANY / 1000}
    ours: {cache_miss_ratio/l2: L2_RQSTS.MISS / L2_RQSTS.REFERENCES}
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids,
            sierraforest]
    source: intel
    same:
      cycles: cpi * INST_RETIRED.ANY
      cache_misses/l1i: l1_i_code_read_misses_with_prefetches_per_instr * INST_RETIRED.ANY
      cache_misses/l2: l2_mpi * INST_RETIRED.ANY
      cache_misses/l2_load: l2_demand_data_read_mpi * INST_RETIRED.ANY
      dram_bytes/read: memory_bandwidth_read * 1e6
      dram_bytes/write: memory_bandwidth_write * 1e6
      interconnect_bytes/transmit: upi_data_transmit_bw * 1e6
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids]
    source: intel
    same:
      cache_misses/l1d: l1d_mpi * INST_RETIRED.ANY
      operation_mix/load: loads_per_instr
      operation_mix/store: stores_per_instr
      interconnect_bytes/receive: upi_data_receive_bw * 1e6
    ours: {coherence_events/remote_hitm: MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM}
  - cores: [skylakex, cascadelakex, icelakex, sapphirerapids, emeraldrapids, graniterapids]
    source: aperf
    same: {cache_misses/llc: l3-mpki * Instructions / 1000}
  - cores: [skylakex, cascadelakex]
    source: intel
    same:
      tlb_misses/itlb: itlb_mpi * INST_RETIRED.ANY
      tlb_misses/dtlb: (dtlb_load_mpi + dtlb_store_mpi) * INST_RETIRED.ANY
    ours:
      coherence_events/hitm: MEM_LOAD_L3_HIT_RETIRED.XSNP_HITM
      coherence_events/invalidation: >-
        CORE_SNOOP_RESPONSE.RSP_IHITFSE + CORE_SNOOP_RESPONSE.RSP_IFWDM
        + CORE_SNOOP_RESPONSE.RSP_IFWDFE
      coherence_events/snoop: >-
        CORE_SNOOP_RESPONSE.RSP_IHITI + CORE_SNOOP_RESPONSE.RSP_IHITFSE
        + CORE_SNOOP_RESPONSE.RSP_SHITFSE + CORE_SNOOP_RESPONSE.RSP_SFWDM
        + CORE_SNOOP_RESPONSE.RSP_IFWDM + CORE_SNOOP_RESPONSE.RSP_IFWDFE
        + CORE_SNOOP_RESPONSE.RSP_SFWDFE
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids, sierraforest]
    source: intel
    same:
      tlb_misses/itlb: itlb_2nd_level_mpi * INST_RETIRED.ANY
      tlb_misses/dtlb: (dtlb_2nd_level_load_mpi + dtlb_2nd_level_store_mpi) * INST_RETIRED.ANY
  - cores: [icelakex, sapphirerapids, emeraldrapids, graniterapids, alderlake/performance]
    source: intel
    ours: {coherence_events/hitm: MEM_LOAD_L3_HIT_RETIRED.XSNP_FWD}
  - cores: [icelakex, sapphirerapids, emeraldrapids]
    source: intel
    ours:
      coherence_events/invalidation:
        CORE_SNOOP_RESPONSE.I_HIT_FSE + CORE_SNOOP_RESPONSE.I_FWD_M + CORE_SNOOP_RESPONSE.I_FWD_FE
      coherence_events/snoop: >-
        CORE_SNOOP_RESPONSE.MISS + CORE_SNOOP_RESPONSE.I_HIT_FSE + CORE_SNOOP_RESPONSE.S_HIT_FSE
        + CORE_SNOOP_RESPONSE.S_FWD_M + CORE_SNOOP_RESPONSE.I_FWD_M + CORE_SNOOP_RESPONSE.I_FWD_FE
        + CORE_SNOOP_RESPONSE.S_FWD_FE
  - cores: [alderlake/performance]
    source: intel
    ours:
      cache_misses/l1i: L2_RQSTS.ALL_CODE_RD
      cache_misses/l1d: L1D.REPLACEMENT
      cache_misses/l2: L2_LINES_IN.ALL
      operation_mix/load: MEM_INST_RETIRED.ALL_LOADS / INST_RETIRED.ANY
      operation_mix/store: MEM_INST_RETIRED.ALL_STORES / INST_RETIRED.ANY
  - cores: [sierraforest, alderlake/efficient]
    source: intel
    ours:
      cache_misses/l1d_load: MEM_LOAD_UOPS_RETIRED.L1_MISS
      coherence_events/locked_load: MEM_UOPS_RETIRED.LOCK_LOADS
      cache_miss_ratio/l1i: ICACHE.MISSES / ICACHE.ACCESSES
      tlb_miss_ratio/dtlb: >-
        (DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.WALK_COMPLETED)
        / (MEM_UOPS_RETIRED.ALL_LOADS + MEM_UOPS_RETIRED.ALL_STORES)
  - cores: [sierraforest]
    source: intel
    same:
      operation_mix/load: loads_retired_per_instr
      operation_mix/store: stores_retired_per_instr
    ours:
      coherence_events/hitm: MEM_LOAD_UOPS_MISC_RETIRED.L3_HIT_SNOOP_HITM
      coherence_events/remote_hitm: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_HITM
      tlb_miss_ratio/l1_dtlb: >-
        (DTLB_LOAD_MISSES.WALK_COMPLETED + DTLB_LOAD_MISSES.STLB_HIT
        + DTLB_STORE_MISSES.WALK_COMPLETED + DTLB_STORE_MISSES.STLB_HIT)
        / (MEM_UOPS_RETIRED.ALL_LOADS + MEM_UOPS_RETIRED.ALL_STORES)
      interconnect_bytes/receive: UNC_UPI_RxL_FLITS.ALL_DATA * 64 / 9
  - cores: [alderlake/efficient]
    source: intel
    ours:
      cache_misses/l1i: ICACHE.MISSES
      cache_misses/l2: LONGEST_LAT_CACHE.REFERENCE
      cache_misses/l2_load: MEM_LOAD_UOPS_RETIRED.L2_MISS
      coherence_events/hitm: MEM_LOAD_UOPS_RETIRED.HITM
      operation_mix/load: MEM_UOPS_RETIRED.ALL_LOADS / INST_RETIRED.ANY
      operation_mix/store: MEM_UOPS_RETIRED.ALL_STORES / INST_RETIRED.ANY

  # AMD
  - cores: [zen2, zen3, zen4, zen5]
    source: aperf
    same:
      cycles: Instructions / ipc
      instructions: Cycles * ipc
      stall_cycles/frontend: stall-frontend-pkc * Cycles / 1000
      cache_misses/l1i: inst-l1-mpki * Instructions / 1000
      cache_misses/l1d: data-l1-mpki * Instructions / 1000
      tlb_misses/dtlb: data-tlb-tw-pki * Instructions / 1000
      tlb_misses/l1_dtlb: data-tlb-mpki * Instructions / 1000
      branch_misses: branch-mpki * Instructions / 1000
  - cores: [zen2, zen3, zen4, zen5]
    source: amd
    ours:
      kernel_cycles: ls_not_halted_cyc:k
      kernel_instructions: ex_ret_instr:k
      operation_mix/branch: ex_ret_brn / ex_ret_instr
  - cores: [zen2]
    source: aperf
    same: {cache_misses/dram_fill: l3-mpki * Instructions / 1000}
    ours:
      dram_read_estimate: 64 * L1_Refills_DRAM
  - cores: [zen2]
    source: amd
    ours:
      stall_cycles/backend: >-
        min(de_dis_dispatch_token_stalls1.load_queue_token_stall,umask=0xff
        + de_dis_dispatch_token_stalls0.alu_token_stall,umask=0x7f, ls_not_halted_cyc)
      coherence_events/cross_ccx_fill: ls_refills_from_sys.ls_mabresp_rmt_cache
      cache_miss_ratio/l1d: l2_request_g1.rd_blk_l,umask=0xc8 / ls_dispatch.ld_dispatch,umask=7
  - cores: [zen3]
    source: aperf
    different:
      token_cap: {stall_cycles/backend: "min(stall-backend-pkc / 1000, 1) * Cycles"}
  - cores: [zen3]
    source: amd
    same:
      cache_misses/dram_fill: l1_data_cache_fills_from_memory
      cache_miss_ratio/l1i: ic_fetch_miss_ratio
    ours:
      dram_read_estimate: 64 * l1_data_cache_fills_from_memory
      coherence_events/cross_ccx_fill: ls_dmnd_fills_from_sys.ext_cache_local,umask=0x14
      cache_miss_ratio/l1d: l1_data_cache_fills_all / all_data_cache_accesses
  - cores: [zen2, zen3]
    source: amd
    same:
      cache_misses/l2: all_l2_cache_misses
      tlb_misses/l1_itlb: l1_itlb_misses
      cache_miss_ratio/l2: all_l2_cache_misses / all_l2_cache_accesses
      branch_miss_ratio: branch_misprediction_ratio
      dram_bytes/total: nps1_die_to_dram * 64
    ours:
      tlb_misses/itlb: bp_l1_tlb_miss_l2_tlb_miss
      shared_cache_miss_ratio: l3_misses / l3_lookup_state.all_l3_req_typs
  - cores: [zen2, zen3, zen4, zen5]
    source: amd
    ours:
      tlb_miss_ratio/dtlb: ls_l1_d_tlb_miss.all,umask=0xf0 / ls_dispatch.ld_dispatch,umask=7
      tlb_miss_ratio/l1_dtlb: ls_l1_d_tlb_miss.all / ls_dispatch.ld_dispatch,umask=7
  - cores: [zen4, zen5]
    source: amd
    same:
      topdown: total_dispatch_slots
      topdown/retiring: retiring
      topdown/bad_speculation: bad_speculation
      topdown/frontend_bound: frontend_bound
      topdown/backend_bound: backend_bound
      topdown/smt_contention: smt_contention
      cache_miss_ratio/l1i: ic_fetch_miss_ratio
      dram_bytes/read: umc_mem_read_bandwidth * 1e6
      dram_bytes/write: umc_mem_write_bandwidth * 1e6
      shared_cache_miss_ratio: l3_misses / l3_cache_accesses
    ours:
      dram_read_estimate: 64 * ls_any_fills_from_sys.dram_io_all
      coherence_events/cross_ccx_fill: ls_dmnd_fills_from_sys.near_cache,umask=0x14
      cache_miss_ratio/l1d: ls_any_fills_from_sys.all / ls_dispatch.ld_dispatch,umask=7
  - cores: [zen4, zen5]
    source: amd
    machine: {without: [de_src_op_disp.all]}
    different:
      amd_remainder:
        topdown/bad_speculation: 1 - retiring - frontend_bound - backend_bound - smt_contention
  - cores: [zen4, zen5]
    source: amd
    machine: {without: [de_no_dispatch_per_slot.smt_contention]}
    different:
      amd_remainder:
        topdown/smt_contention: 1 - retiring - frontend_bound - backend_bound - bad_speculation
  - cores: [zen4]
    source: amd
    machine: {without: [umc_*]}
    same:
      topdown/retiring/light_operations: retiring_fastpath
      topdown/retiring/heavy_operations: retiring_microcode
      topdown/bad_speculation/branch_mispredicts: bad_speculation_mispredicts
      topdown/bad_speculation/machine_clears: bad_speculation_pipeline_restarts
      topdown/frontend_bound/fetch_latency: frontend_bound_latency
      topdown/frontend_bound/fetch_bandwidth: frontend_bound_bandwidth
      topdown/backend_bound/memory_bound: backend_bound_memory
      topdown/backend_bound/core_bound: backend_bound_cpu
      cache_misses/l2: all_l2_cache_misses
      cache_misses/dram_fill: l1_data_cache_fills_from_memory
      tlb_misses/itlb: l2_itlb_misses
      tlb_misses/l1_itlb: l1_itlb_misses
      cache_miss_ratio/l2: all_l2_cache_misses / all_l2_cache_accesses
      branch_miss_ratio: branch_misprediction_ratio
      dram_bytes/read:
        64 * (dram_read_data_for_local_processor + dram_read_data_for_remote_processor)
      dram_bytes/write:
        64 * (dram_write_data_for_local_processor + dram_write_data_for_remote_processor)
      interconnect_bytes/transmit: 64 * local_socket_outbound_data_from_all_links
  - cores: [zen5]
    source: amd
    machine: {without: [umc_*]}
    same:
      topdown/retiring/light_operations: retiring_from_fastpath
      topdown/retiring/heavy_operations: retiring_from_microcode
      topdown/bad_speculation/branch_mispredicts: bad_speculation_from_mispredicts
      topdown/bad_speculation/machine_clears: bad_speculation_from_pipeline_restarts
      topdown/frontend_bound/fetch_latency: frontend_bound_by_latency
      topdown/frontend_bound/fetch_bandwidth: frontend_bound_by_bandwidth
      topdown/backend_bound/memory_bound: backend_bound_by_memory
      topdown/backend_bound/core_bound: backend_bound_by_cpu
      cache_misses/l2: all_l2_cache_misses_pti * instructions
      cache_misses/dram_fill: l1_data_cache_fills_from_memory_pti * instructions
      tlb_misses/itlb: l2_itlb_misses_pti * instructions
      tlb_misses/l1_itlb: l1_itlb_misses_pti * instructions
      cache_miss_ratio/l2: all_l2_cache_misses_pti / all_l2_cache_accesses_pti
      branch_miss_ratio: branch_misprediction_rate
      dram_bytes/read: 64 * dram_read_bandwidth_for_local_or_remote_socket
      dram_bytes/write: 64 * dram_write_bandwidth_for_local_or_remote_socket
      interconnect_bytes/receive: 64 * cross_socket_inbound_data_bandwidth_for_local_socket
      interconnect_bytes/transmit: 64 * cross_socket_outbound_data_bandwidth_for_local_socket

  # Arm
  - cores: [neoverse-n1, neoverse-v1, neoverse-n2, neoverse-v2, neoverse-n3, neoverse-v3]
    source: arm
    same:
      cycles: INST_RETIRED / ipc
      instructions: CPU_CYCLES * ipc
      stall_cycles/frontend: frontend_stalled_cycles * CPU_CYCLES / 100
      stall_cycles/backend: backend_stalled_cycles * CPU_CYCLES / 100
      cache_misses/l1i: l1i_cache_mpki * INST_RETIRED / 1000
      cache_misses/l1d: l1d_cache_mpki * INST_RETIRED / 1000
      cache_misses/l2: l2_cache_mpki * INST_RETIRED / 1000
      cache_misses/llc: ll_cache_read_mpki * INST_RETIRED / 1000
      tlb_misses/itlb: itlb_mpki * INST_RETIRED / 1000
      tlb_misses/dtlb: dtlb_mpki * INST_RETIRED / 1000
      tlb_misses/l1_itlb: l1i_tlb_mpki * INST_RETIRED / 1000
      tlb_misses/l1_dtlb: l1d_tlb_mpki * INST_RETIRED / 1000
      tlb_misses/l2_tlb: l2_tlb_mpki * INST_RETIRED / 1000
      branch_misses: branch_mpki * INST_RETIRED / 1000
      cache_miss_ratio/l1i: l1i_cache_miss_ratio
      cache_miss_ratio/l1d: l1d_cache_miss_ratio
      cache_miss_ratio/l2: l2_cache_miss_ratio
      cache_miss_ratio/llc: ll_cache_read_miss_ratio
      tlb_miss_ratio/itlb: itlb_walk_ratio
      tlb_miss_ratio/dtlb: dtlb_walk_ratio
      tlb_miss_ratio/l1_itlb: l1i_tlb_miss_ratio
      tlb_miss_ratio/l1_dtlb: l1d_tlb_miss_ratio
      tlb_miss_ratio/l2_tlb: l2_tlb_miss_ratio
      branch_miss_ratio: branch_misprediction_ratio
      <<: &operation_mix
        operation_mix/branch: branch_percentage / 100
        operation_mix/load: load_percentage / 100
        operation_mix/store: store_percentage / 100
        operation_mix/integer: integer_dp_percentage / 100
        operation_mix/scalar_fp: scalar_fp_percentage / 100
        operation_mix/simd: simd_percentage / 100
        operation_mix/crypto: crypto_percentage / 100
    ours:
      <<: &arm_counts
        kernel_cycles: CPU_CYCLES:k
        kernel_instructions: INST_RETIRED:k
        coherence_events/invalidation: L2D_CACHE_INVAL
        coherence_events/store_exclusive: STREX_SPEC
        coherence_events/store_exclusive_failure: STREX_FAIL_SPEC
      coherence_events/remote_access: REMOTE_ACCESS
      dram_read_estimate: 64 * LL_CACHE_MISS_RD
  - cores: [neoverse-n1, neoverse-v1, neoverse-v2, neoverse-v3]
    source: aperf
    same:
      code_sparsity: code-sparsity * Instructions / 1000
      coherence_events/store_exclusive: strex-spec-pki * Instructions / 1000
  - cores: [neoverse-v1, neoverse-n2, neoverse-v2, neoverse-n3, neoverse-v3]
    source: arm
    same:
      <<: &arm_level_1
        topdown/retiring: retiring / 100
        topdown/bad_speculation: bad_speculation / 100
        topdown/frontend_bound: frontend_bound / 100
        topdown/backend_bound: backend_bound / 100
      operation_mix/sve: sve_all_percentage / 100
  - {cores: [neoverse-n2], source: arm, machine: {revision: 2}, same: *arm_level_1}
  - {cores: [neoverse-n2], source: r0p3, machine: {revision: 3}, same: *arm_level_1}
  - {cores: [neoverse-n2], source: r0p3, machine: {revision: 16}, same: *arm_level_1}
  - cores: [neoverse-v1, neoverse-n2, neoverse-v2]
    source: sbsa
    machine: {revision: 3, without: [BR_MIS_PRED]}
    same: &sbsa
      <<: *arm_level_1
      topdown: 100 * STALL_SLOT_BACKEND / backend_bound
  - cores: [neoverse-n3, neoverse-v3]
    source: sbsa
    machine: {without: [STALL_FRONTEND_FLUSH]}
    same: *sbsa
  - cores: [neoverse-n3, neoverse-v3]
    source: arm
    different:
      arm_parent:
        topdown/frontend_bound/fetch_memory_bound: frontend_bound * frontend_mem_bound / 1e4
        topdown/frontend_bound/fetch_memory_bound/icache_misses:
          frontend_bound * frontend_mem_bound * frontend_mem_cache_bound / 1e6
        topdown/frontend_bound/fetch_memory_bound/icache_misses/code_l2_hit: >-
          frontend_bound * frontend_mem_bound * frontend_mem_cache_bound
          * frontend_cache_l1i_bound / 1e8
        topdown/frontend_bound/fetch_memory_bound/icache_misses/code_l2_miss: >-
          frontend_bound * frontend_mem_bound * frontend_mem_cache_bound
          * frontend_cache_l2i_bound / 1e8
        topdown/frontend_bound/fetch_memory_bound/itlb_misses:
          frontend_bound * frontend_mem_bound * frontend_mem_tlb_bound / 1e6
        topdown/frontend_bound/fetch_core_bound: frontend_bound * frontend_core_bound / 1e4
        topdown/frontend_bound/fetch_core_bound/flush_recovery:
          frontend_bound * frontend_core_bound * frontend_core_flush_bound / 1e6
        topdown/frontend_bound/fetch_core_bound/branch_predictor:
          frontend_bound * frontend_core_bound * frontend_core_flow_bound / 1e6
        topdown/backend_bound/memory_bound: backend_bound * backend_mem_bound / 1e4
        topdown/backend_bound/memory_bound/l2_bound: >-
          backend_bound * backend_mem_bound * backend_mem_cache_bound
          * backend_cache_l1d_bound / 1e8
        topdown/backend_bound/memory_bound/l2_miss_bound: >-
          backend_bound * backend_mem_bound * backend_mem_cache_bound
          * backend_cache_l2d_bound / 1e8
        topdown/backend_bound/memory_bound/dtlb_bound:
          backend_bound * backend_mem_bound * backend_mem_tlb_bound / 1e6
        topdown/backend_bound/memory_bound/store_bound:
          backend_bound * backend_mem_bound * backend_mem_store_bound / 1e6
        topdown/backend_bound/core_bound: backend_bound * backend_core_bound / 1e4
        topdown/backend_bound/core_bound/rename_bound:
          backend_bound * backend_core_bound * backend_core_rename_bound / 1e6
  - cores: [neoverse-n1, neoverse-v1, neoverse-n2, neoverse-v2, neoverse-n3, neoverse-v3, ampereone,
            ampereonex]
    source: cmn
    machine: {all_sets: false, config: "sets: {shared_cache: true}"}
    same:
      dram_retry_ratio: mc_message_retry_rate
      shared_cache_miss_ratio: slc_miss_rate
    ours:
      dram_bytes/total: 64 * max(hnf_mc_reqs - hnf_mc_retries, 0)

  # Ampere
  - cores: [neoverse-n1]
    source: ampere
    same:
      dram_bytes/read: memrd_bw_GBps * 2 ** 30
      dram_bytes/write: memwr_bw_GBps * 2 ** 30
      <<: &ccix
        interconnect_bytes/receive: ccix_in_bw_MBps * 2 ** 20
        interconnect_bytes/transmit: ccix_out_bw_MBps * 2 ** 20
  - {cores: [ampereonex], source: ampere, same: *ccix}
  - cores: [ampereone, ampereonex]
    source: tda
    same:
      topdown: 100 * op_retired / retired_.
      topdown/retiring: retired_. / 100
      topdown/bad_speculation: lost_. / 100
      topdown/bad_speculation/branch_mispredicts: branch_mispredict_.. / 100
      topdown/frontend_bound: frontend_. / 100
      topdown/frontend_bound/fetch_latency: frontend_latency_.. / 100
      topdown/frontend_bound/fetch_latency/icache_misses: i_cache_miss_... / 100
      topdown/frontend_bound/fetch_latency/itlb_misses: i_tlb_miss_... / 100
      topdown/frontend_bound/fetch_latency/flush_recovery: recovery_... / 100
      topdown/frontend_bound/fetch_latency/bob_full: bob_full_... / 100
      topdown/frontend_bound/fetch_bandwidth: frontend_bw_.. / 100
      topdown/backend_bound: backend_. / 100
      topdown/backend_bound/memory_bound: memory_.. / 100
      topdown/backend_bound/memory_bound/l2_bound: d_cache_l1_miss_... / 100
      topdown/backend_bound/memory_bound/l2_miss_bound: d_cache_l2_miss_... / 100
      topdown/backend_bound/memory_bound/dtlb_bound: d_tlb_miss_... / 100
      topdown/backend_bound/core_bound: core_.. / 100
      topdown/backend_bound/core_bound/resource_bound: resource_... / 100
      topdown/backend_bound/core_bound/resource_bound/rob_full: rob_full_.... / 100
      topdown/backend_bound/core_bound/resource_bound/ixu_full: ixu_full_.... / 100
      topdown/backend_bound/core_bound/resource_bound/fsu_full: fsu_full_.... / 100
      topdown/backend_bound/core_bound/resource_bound/lob_full: lob_full_.... / 100
      topdown/backend_bound/core_bound/resource_bound/sob_full: sob_full_.... / 100
      pipe_utilization/all: pipe_util_.. / 100
      pipe_utilization/ixu: ixu_pipe_util_... / 100
      pipe_utilization/fsu: fsu_pipe_util_... / 100
    different:
      ampere_clears:
        topdown/bad_speculation/machine_clears: (lost_. - branch_mispredict_..) / 100
  - cores: [ampereone, ampereonex]
    source: ampere
    same:
      <<: *operation_mix
      cycles: instructions / IPC
      instructions: cycles * IPC
      cache_misses/l1i: l1i_mpki * instructions / 1000
      cache_misses/l1d: l1d_mpki * instructions / 1000
      cache_misses/l2: l2_mpki * instructions / 1000
      tlb_misses/itlb: itlb_mpki * instructions / 1000
      tlb_misses/dtlb: dtlb_mpki * instructions / 1000
      tlb_misses/l1_itlb: l1i_tlb_mpki * instructions / 1000
      tlb_misses/l1_dtlb: l1d_tlb_mpki * instructions / 1000
      tlb_misses/l2_tlb: l2_tlb_mpki * instructions / 1000
      branch_misses: branch_mpki * instructions / 1000
      kernel_instructions: IPC_kernel * cycles:k
      cache_miss_ratio/l1i: l1i_miss% / 100
      cache_miss_ratio/l1d: l1d_miss% / 100
      cache_miss_ratio/l2: l2_miss% / 100
      tlb_miss_ratio/itlb: itlb_walk% / 100
      tlb_miss_ratio/dtlb: dtlb_walk% / 100
      tlb_miss_ratio/l1_itlb: l1i_tlb_miss% / 100
      tlb_miss_ratio/l1_dtlb: l1d_tlb_miss% / 100
      tlb_miss_ratio/l2_tlb: l2_tlb_miss%
      branch_miss_ratio: branch_mispredict% / 100
  - cores: [ampereone, ampereonex]
    source: linux
    ours:
      <<: *arm_counts
      coherence_events/snoop: L2C_SNOOP

# Metrics that no check can cover, since their events are among the uncovered.
unchecked:
  alderlake/performance: &dram_split [dram_bytes/read, dram_bytes/write]
  alderlake/efficient: *dram_split
  ampereone: *dram_split
  ampereonex: *dram_split
