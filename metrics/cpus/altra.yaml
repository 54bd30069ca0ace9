# Ampere Altra's mesh, after the Ampere PMU Profiler: watchpoints count the 32-byte flits at the
# memory controllers' nodes and the CCIX node. Graviton2 has the same MIDR but another mesh, so
# only the user can switch this set on.
events:
  wp_memrd_1: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=8,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_2: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=16,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_3: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=24,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_4: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=32,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_5: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=456,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_6: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=464,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_7: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=472,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memrd_8: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=480,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_1: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=8,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_2: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=16,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_3: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=24,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_4: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=32,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_5: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=456,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_6: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=464,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_7: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=472,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  wp_memwr_8: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=480,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  ccix_in: "arm_cmn_*/watchpoint_up,bynodeid,nodeid=0,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
  ccix_out: "arm_cmn_*/watchpoint_down,bynodeid,nodeid=0,wp_dev_sel=0,\
    wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff/"
terms:
  read_flits: >-
    wp_memrd_1 + wp_memrd_2 + wp_memrd_3 + wp_memrd_4 + wp_memrd_5 + wp_memrd_6 + wp_memrd_7
    + wp_memrd_8
  write_flits: >-
    wp_memwr_1 + wp_memwr_2 + wp_memwr_3 + wp_memwr_4 + wp_memwr_5 + wp_memwr_6 + wp_memwr_7
    + wp_memwr_8
metrics:
  dram_bytes/read: {formula: 32 * read_flits, set: altra}
  dram_bytes/write: {formula: 32 * write_flits, set: altra}
  # Doubled, as the profiler does.
  interconnect_bytes/receive: {formula: 2 * 32 * ccix_in, set: altra}
  interconnect_bytes/transmit: {formula: 2 * 32 * ccix_out, set: altra}
