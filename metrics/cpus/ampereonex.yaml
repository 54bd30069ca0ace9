model: ampereonex
title: AmpereOne X and M (AC04)
inherits: [ampereone]
match:
  - {vendor: arm, family: 0xc0, models: "0xac4"}
events:
  STALL_FRONTEND_TLB: event=0x815c
  STALL_BACKEND_TLB: event=0x8167
  # Watchpoints on the 32-byte flits at the two CCIX nodes.
  ccix_in_1: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=24,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  ccix_in_2: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=920,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  ccix_out_1: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=24,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  ccix_out_2: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=920,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
metrics:
  interconnect_bytes/receive: 32 * (ccix_in_1 + ccix_in_2)
  interconnect_bytes/transmit: 32 * (ccix_out_1 + ccix_out_2)
