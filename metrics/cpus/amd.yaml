# AMD Zen 2 and later. Codes and formulas follow Linux's tools/perf/pmu-events. The L3 belongs to
# the uncore, so no core event gives `cache_misses/llc`.
pmu: [cpu]
events:
  cycles: {code: event=0x76, busy: true, aliases: [cpu-cycles, ls_not_halted_cyc]}
  instructions: {code: event=0xc0, busy: true, aliases: [ex_ret_instr]}
  kernel_cycles: {code: "event=0x76:k", aliases: ["cycles:k", "ls_not_halted_cyc:k"]}
  kernel_instructions: {code: "event=0xc0:k", aliases: ["instructions:k", "ex_ret_instr:k"]}
  ex_ret_brn: {code: event=0xc2, aliases: [branches, branch-instructions]}
  ex_ret_brn_misp: {code: event=0xc3, aliases: [branch-misses]}
  de_op_queue_empty:
    {code: event=0xa9, aliases: [de_dis_uop_queue_empty_di0, stalled-cycles-frontend]}
  ic_tag_hit_miss.instruction_cache_miss: event=0x18e,umask=0x18
  ic_tag_hit_miss.all_instruction_cache_accesses: event=0x18e,umask=0x1f
  ls_dispatch.all: {code: "event=0x29,umask=0x07", aliases: [all_data_cache_accesses]}
  ls_any_fills_from_sys.all: {code: "event=0x44,umask=0xff", aliases: [l1_data_cache_fills_all]}
  ls_any_fills_from_sys.dram_io_all:
    {code: "event=0x44,umask=0x48", aliases: [l1_data_cache_fills_from_memory]}
  ls_dmnd_fills_from_sys.remote_cache: event=0x43,umask=0x14
  l2_request_g1.cacheable_ic_read: event=0x60,umask=0x10
  l2_request_g1.all_no_prefetch: event=0x60,umask=0xf9
  l2_cache_req_stat.ic_dc_miss_in_l2: {code: "event=0x64,umask=0x09", aliases: [cache-misses]}
  l2_pf_hit_l2: {code: "event=0x70,umask=0xff", aliases: [l2_pf_hit_l2.all]}
  l2_pf_miss_l2_hit_l3: {code: "event=0x71,umask=0xff", aliases: [l2_pf_miss_l2_hit_l3.all]}
  l2_pf_miss_l2_l3: {code: "event=0x72,umask=0xff", aliases: [l2_pf_miss_l2_l3.all]}
  bp_l1_tlb_miss_l2_tlb_hit: {code: event=0x84, aliases: [bp_l1_tlb_miss_l2_hit, iTLB-loads]}
  bp_l1_tlb_miss_l2_tlb_miss: {code: "event=0x85,umask=0xff", aliases: [iTLB-load-misses]}
  ls_l1_d_tlb_miss.all: {code: "event=0x45,umask=0xff", aliases: [l1_dtlb_misses, dTLB-loads]}
  ls_l1_d_tlb_miss.all_l2_miss:
    {code: "event=0x45,umask=0xf0", aliases: [l2_dtlb_misses, dTLB-load-misses]}
  l3_lookup_state.l3_miss: {code: "amd_l3/event=0x04,umask=0x01/", aliases: [l3_misses]}
  l3_lookup_state.all_coherent_accesses_to_l3:
    {code: "amd_l3/event=0x04,umask=0xff/", aliases: [l3_lookup_state.all_l3_req_typs]}
terms:
  l1d_fills: ls_any_fills_from_sys.all
  dram_fills: ls_any_fills_from_sys.dram_io_all
  l2_prefetch_hits: l2_pf_hit_l2
  l2_prefetch_misses: l2_pf_miss_l2_hit_l3 + l2_pf_miss_l2_l3
  l2_misses: l2_cache_req_stat.ic_dc_miss_in_l2 + l2_prefetch_misses
metrics:
  cache_misses/l1i: l2_request_g1.cacheable_ic_read
  cache_misses/l1d: l1d_fills
  cache_misses/l2: l2_misses
  cache_misses/dram_fill: dram_fills
  tlb_misses/itlb: bp_l1_tlb_miss_l2_tlb_miss
  tlb_misses/dtlb: ls_l1_d_tlb_miss.all_l2_miss
  tlb_misses/l1_itlb: bp_l1_tlb_miss_l2_tlb_hit + bp_l1_tlb_miss_l2_tlb_miss
  tlb_misses/l1_dtlb: ls_l1_d_tlb_miss.all
  branch_misses: ex_ret_brn_misp
  coherence_events/cross_ccx_fill: ls_dmnd_fills_from_sys.remote_cache
  dram_read_estimate: 64 * dram_fills
  cache_miss_ratio/l1i:
    ic_tag_hit_miss.instruction_cache_miss / ic_tag_hit_miss.all_instruction_cache_accesses
  cache_miss_ratio/l1d: l1d_fills / ls_dispatch.all
  cache_miss_ratio/l2:
    l2_misses / (l2_request_g1.all_no_prefetch + l2_prefetch_hits + l2_prefetch_misses)
  tlb_miss_ratio/dtlb: ls_l1_d_tlb_miss.all_l2_miss / ls_dispatch.all
  tlb_miss_ratio/l1_dtlb: ls_l1_d_tlb_miss.all / ls_dispatch.all
  branch_miss_ratio: ex_ret_brn_misp / ex_ret_brn
  kernel_cycles: kernel_cycles
  kernel_instructions: kernel_instructions
  operation_mix/branch: ex_ret_brn / instructions
  shared_cache_miss_ratio: l3_lookup_state.l3_miss / l3_lookup_state.all_coherent_accesses_to_l3
