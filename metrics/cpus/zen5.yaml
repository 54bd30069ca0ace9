model: zen5
title: AMD Zen 5 (Turin)
verified: Against AMD's files in Linux.
inherits: [amd-slots]
match:
  # The rest of this family is Zen 6.
  - {vendor: AuthenticAMD, family: 26, models: "0x00-0x2f,0x40-0x4f,0x60-0x7f,0xd0-0xd7"}
events:
  de_no_dispatch_per_slot.no_ops_cycles:
    code: event=0x1a0,umask=0x01,cmask=8
    aliases: ["de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x8"]
  bp_redirects.resync: event=0x9f,umask=0x01
  l2_request_g1.all_no_prefetch: event=0x60,umask=0xf1
  l2_pf_hit_l2: {code: "event=0x70,umask=0x1f", aliases: [l2_pf_hit_l2.l2_hwpf]}
  l2_pf_miss_l2_hit_l3: {code: "event=0x71,umask=0x1f", aliases: [l2_pf_miss_l2_hit_l3.l2_hwpf]}
  l2_pf_miss_l2_l3: {code: "event=0x72,umask=0x1f", aliases: [l2_pf_miss_l2_l3.l2_hwpf]}
  local_or_remote_socket_read_data_beats_dram_0: amd_df/event=0x1f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_1: amd_df/event=0x5f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_2: amd_df/event=0x9f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_3: amd_df/event=0xdf,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_4: amd_df/event=0x11f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_5: amd_df/event=0x15f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_6: amd_df/event=0x19f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_7: amd_df/event=0x1df,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_8: amd_df/event=0x21f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_9: amd_df/event=0x25f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_10: amd_df/event=0x29f,umask=0xffe/
  local_or_remote_socket_read_data_beats_dram_11: amd_df/event=0x2df,umask=0xffe/
  local_or_remote_socket_write_data_beats_dram_0: amd_df/event=0x1f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_1: amd_df/event=0x5f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_2: amd_df/event=0x9f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_3: amd_df/event=0xdf,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_4: amd_df/event=0x11f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_5: amd_df/event=0x15f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_6: amd_df/event=0x19f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_7: amd_df/event=0x1df,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_8: amd_df/event=0x21f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_9: amd_df/event=0x25f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_10: amd_df/event=0x29f,umask=0xfff/
  local_or_remote_socket_write_data_beats_dram_11: amd_df/event=0x2df,umask=0xfff/
  local_socket_inbound_data_beats_link_0: amd_df/event=0xd5f,umask=0xf3f/
  local_socket_inbound_data_beats_link_1: amd_df/event=0xd9f,umask=0xf3f/
  local_socket_inbound_data_beats_link_2: amd_df/event=0xddf,umask=0xf3f/
  local_socket_inbound_data_beats_link_3: amd_df/event=0xe1f,umask=0xf3f/
  local_socket_inbound_data_beats_link_4: amd_df/event=0xe5f,umask=0xf3f/
  local_socket_inbound_data_beats_link_5: amd_df/event=0xe9f,umask=0xf3f/
  local_socket_outbound_data_beats_link_0: amd_df/event=0xd5f,umask=0xf3e/
  local_socket_outbound_data_beats_link_1: amd_df/event=0xd9f,umask=0xf3e/
  local_socket_outbound_data_beats_link_2: amd_df/event=0xddf,umask=0xf3e/
  local_socket_outbound_data_beats_link_3: amd_df/event=0xe1f,umask=0xf3e/
  local_socket_outbound_data_beats_link_4: amd_df/event=0xe5f,umask=0xf3e/
  local_socket_outbound_data_beats_link_5: amd_df/event=0xe9f,umask=0xf3e/
terms:
  width: 8
  ryzen: model > 31
  restarts: bp_redirects.resync
  fabric_reads: >-
    local_or_remote_socket_read_data_beats_dram_0 + local_or_remote_socket_read_data_beats_dram_1
    + local_or_remote_socket_read_data_beats_dram_2 + local_or_remote_socket_read_data_beats_dram_3
    + local_or_remote_socket_read_data_beats_dram_4 + local_or_remote_socket_read_data_beats_dram_5
    + local_or_remote_socket_read_data_beats_dram_6 + local_or_remote_socket_read_data_beats_dram_7
    + local_or_remote_socket_read_data_beats_dram_8 + local_or_remote_socket_read_data_beats_dram_9
    + local_or_remote_socket_read_data_beats_dram_10
    + local_or_remote_socket_read_data_beats_dram_11
  fabric_writes: >-
    local_or_remote_socket_write_data_beats_dram_0 + local_or_remote_socket_write_data_beats_dram_1
    + local_or_remote_socket_write_data_beats_dram_2
    + local_or_remote_socket_write_data_beats_dram_3
    + local_or_remote_socket_write_data_beats_dram_4
    + local_or_remote_socket_write_data_beats_dram_5
    + local_or_remote_socket_write_data_beats_dram_6
    + local_or_remote_socket_write_data_beats_dram_7
    + local_or_remote_socket_write_data_beats_dram_8
    + local_or_remote_socket_write_data_beats_dram_9
    + local_or_remote_socket_write_data_beats_dram_10
    + local_or_remote_socket_write_data_beats_dram_11
  inbound_beats: >-
    local_socket_inbound_data_beats_link_0 + local_socket_inbound_data_beats_link_1
    + local_socket_inbound_data_beats_link_2 + local_socket_inbound_data_beats_link_3
    + local_socket_inbound_data_beats_link_4 + local_socket_inbound_data_beats_link_5
  outbound_beats: >-
    local_socket_outbound_data_beats_link_0 + local_socket_outbound_data_beats_link_1
    + local_socket_outbound_data_beats_link_2 + local_socket_outbound_data_beats_link_3
    + local_socket_outbound_data_beats_link_4 + local_socket_outbound_data_beats_link_5
metrics:
  interconnect_bytes/receive: 64 * inbound_beats
