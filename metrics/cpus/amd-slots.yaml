# Zen 4 and 5, which count dispatch slots and have counters in the memory controllers.
inherits: [amd]
events:
  ex_ret_ops: {code: event=0xc1, busy: true}
  ex_ret_ucode_ops: event=0x1c2
  de_src_op_disp.all: {code: "event=0xaa,umask=0x07", busy: true}
  de_no_dispatch_per_slot.no_ops_from_frontend: event=0x1a0,umask=0x01
  de_no_dispatch_per_slot.backend_stalls: event=0x1a0,umask=0x1e
  de_no_dispatch_per_slot.smt_contention: event=0x1a0,umask=0x60
  ex_no_retire.not_complete: event=0xd6,umask=0x02
  ex_no_retire.load_not_complete: event=0xd6,umask=0xa2
  bp_l1_tlb_miss_l2_tlb_miss:
    {code: "event=0x85,umask=0x0f", aliases: [bp_l1_tlb_miss_l2_tlb_miss.all, iTLB-load-misses]}
  umc_cas_cmd.rd: amd_umc_*/event=0x0a,rdwrmask=1/
  umc_cas_cmd.wr: amd_umc_*/event=0x0a,rdwrmask=2/
terms:
  all_slots: width * cycles
  stall_slots: de_no_dispatch_per_slot.no_ops_from_frontend + de_no_dispatch_per_slot.backend_stalls
  # Without SMT the event stays at zero, which a guest could not tell from a filtered event.
  counted_sibling_slots: if(smt, de_no_dispatch_per_slot.smt_contention, 0)
  # Every slot is dispatched, stalled or the sibling's, so a file may lack one of these two events.
  sibling_slots: [counted_sibling_slots, all_slots - stall_slots - de_src_op_disp.all]
  dispatched: [de_src_op_disp.all, all_slots - stall_slots - counted_sibling_slots]
metrics:
  topdown: all_slots
  topdown/retiring: ex_ret_ops / all_slots
  topdown/retiring/light_operations: (ex_ret_ops - ex_ret_ucode_ops) / all_slots
  topdown/retiring/heavy_operations: ex_ret_ucode_ops / all_slots
  topdown/bad_speculation: (dispatched - ex_ret_ops) / all_slots
  topdown/bad_speculation/branch_mispredicts:
    bad_speculation * ex_ret_brn_misp / max(ex_ret_brn_misp + restarts, 1)
  topdown/bad_speculation/machine_clears:
    bad_speculation * restarts / max(ex_ret_brn_misp + restarts, 1)
  topdown/frontend_bound: de_no_dispatch_per_slot.no_ops_from_frontend / all_slots
  topdown/frontend_bound/fetch_latency: de_no_dispatch_per_slot.no_ops_cycles / cycles
  topdown/frontend_bound/fetch_bandwidth: frontend_bound - frontend_bound.fetch_latency
  topdown/backend_bound: de_no_dispatch_per_slot.backend_stalls / all_slots
  topdown/backend_bound/memory_bound:
    backend_bound * ex_no_retire.load_not_complete / max(ex_no_retire.not_complete, 1)
  topdown/backend_bound/core_bound: backend_bound - backend_bound.memory_bound
  topdown/smt_contention: sibling_slots / all_slots
  stall_cycles/frontend: {formula: de_op_queue_empty, set: stalls}
  # The data fabric stands in on kernels without amd_umc. Its events name EPYC's twelve channels,
  # which Ryzen lacks.
  dram_bytes/read: [64 * umc_cas_cmd.rd, "64 * if(ryzen, umc_cas_cmd.rd, fabric_reads)"]
  dram_bytes/write: [64 * umc_cas_cmd.wr, "64 * if(ryzen, umc_cas_cmd.wr, fabric_writes)"]
  interconnect_bytes/transmit: 64 * outbound_beats
