model: zen4
title: AMD Zen 4 (Genoa, Bergamo, Siena)
verified: Against AMD's files in Linux.
inherits: [amd-slots]
match:
  - {vendor: AuthenticAMD, family: 25, models: "0x10-0x1f,0x60-0xaf"}
events:
  de_no_dispatch_per_slot.no_ops_cycles:
    code: event=0x1a0,umask=0x01,cmask=6
    aliases: ["de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x6"]
  resyncs_or_nc_redirects: event=0x96
  local_processor_read_data_beats_cs0: amd_df/event=0x1f,umask=0x7fe/
  local_processor_read_data_beats_cs1: amd_df/event=0x5f,umask=0x7fe/
  local_processor_read_data_beats_cs2: amd_df/event=0x9f,umask=0x7fe/
  local_processor_read_data_beats_cs3: amd_df/event=0xdf,umask=0x7fe/
  local_processor_read_data_beats_cs4: amd_df/event=0x11f,umask=0x7fe/
  local_processor_read_data_beats_cs5: amd_df/event=0x15f,umask=0x7fe/
  local_processor_read_data_beats_cs6: amd_df/event=0x19f,umask=0x7fe/
  local_processor_read_data_beats_cs7: amd_df/event=0x1df,umask=0x7fe/
  local_processor_read_data_beats_cs8: amd_df/event=0x21f,umask=0x7fe/
  local_processor_read_data_beats_cs9: amd_df/event=0x25f,umask=0x7fe/
  local_processor_read_data_beats_cs10: amd_df/event=0x29f,umask=0x7fe/
  local_processor_read_data_beats_cs11: amd_df/event=0x2df,umask=0x7fe/
  remote_processor_read_data_beats_cs0: amd_df/event=0x1f,umask=0xbfe/
  remote_processor_read_data_beats_cs1: amd_df/event=0x5f,umask=0xbfe/
  remote_processor_read_data_beats_cs2: amd_df/event=0x9f,umask=0xbfe/
  remote_processor_read_data_beats_cs3: amd_df/event=0xdf,umask=0xbfe/
  remote_processor_read_data_beats_cs4: amd_df/event=0x11f,umask=0xbfe/
  remote_processor_read_data_beats_cs5: amd_df/event=0x15f,umask=0xbfe/
  remote_processor_read_data_beats_cs6: amd_df/event=0x19f,umask=0xbfe/
  remote_processor_read_data_beats_cs7: amd_df/event=0x1df,umask=0xbfe/
  remote_processor_read_data_beats_cs8: amd_df/event=0x21f,umask=0xbfe/
  remote_processor_read_data_beats_cs9: amd_df/event=0x25f,umask=0xbfe/
  remote_processor_read_data_beats_cs10: amd_df/event=0x29f,umask=0xbfe/
  remote_processor_read_data_beats_cs11: amd_df/event=0x2df,umask=0xbfe/
  local_processor_write_data_beats_cs0: amd_df/event=0x1f,umask=0x7ff/
  local_processor_write_data_beats_cs1: amd_df/event=0x5f,umask=0x7ff/
  local_processor_write_data_beats_cs2: amd_df/event=0x9f,umask=0x7ff/
  local_processor_write_data_beats_cs3: amd_df/event=0xdf,umask=0x7ff/
  local_processor_write_data_beats_cs4: amd_df/event=0x11f,umask=0x7ff/
  local_processor_write_data_beats_cs5: amd_df/event=0x15f,umask=0x7ff/
  local_processor_write_data_beats_cs6: amd_df/event=0x19f,umask=0x7ff/
  local_processor_write_data_beats_cs7: amd_df/event=0x1df,umask=0x7ff/
  local_processor_write_data_beats_cs8: amd_df/event=0x21f,umask=0x7ff/
  local_processor_write_data_beats_cs9: amd_df/event=0x25f,umask=0x7ff/
  local_processor_write_data_beats_cs10: amd_df/event=0x29f,umask=0x7ff/
  local_processor_write_data_beats_cs11: amd_df/event=0x2df,umask=0x7ff/
  remote_processor_write_data_beats_cs0: amd_df/event=0x1f,umask=0xbff/
  remote_processor_write_data_beats_cs1: amd_df/event=0x5f,umask=0xbff/
  remote_processor_write_data_beats_cs2: amd_df/event=0x9f,umask=0xbff/
  remote_processor_write_data_beats_cs3: amd_df/event=0xdf,umask=0xbff/
  remote_processor_write_data_beats_cs4: amd_df/event=0x11f,umask=0xbff/
  remote_processor_write_data_beats_cs5: amd_df/event=0x15f,umask=0xbff/
  remote_processor_write_data_beats_cs6: amd_df/event=0x19f,umask=0xbff/
  remote_processor_write_data_beats_cs7: amd_df/event=0x1df,umask=0xbff/
  remote_processor_write_data_beats_cs8: amd_df/event=0x21f,umask=0xbff/
  remote_processor_write_data_beats_cs9: amd_df/event=0x25f,umask=0xbff/
  remote_processor_write_data_beats_cs10: amd_df/event=0x29f,umask=0xbff/
  remote_processor_write_data_beats_cs11: amd_df/event=0x2df,umask=0xbff/
  local_socket_outbound_data_beats_link0: amd_df/event=0xb5f,umask=0xf3e/
  local_socket_outbound_data_beats_link1: amd_df/event=0xb9f,umask=0xf3e/
  local_socket_outbound_data_beats_link2: amd_df/event=0xbdf,umask=0xf3e/
  local_socket_outbound_data_beats_link3: amd_df/event=0xc1f,umask=0xf3e/
  local_socket_outbound_data_beats_link4: amd_df/event=0xc5f,umask=0xf3e/
  local_socket_outbound_data_beats_link5: amd_df/event=0xc9f,umask=0xf3e/
  local_socket_outbound_data_beats_link6: amd_df/event=0xcdf,umask=0xf3e/
  local_socket_outbound_data_beats_link7: amd_df/event=0xd1f,umask=0xf3e/
terms:
  width: 6
  ryzen: (model > 31) * (model < 160)
  restarts: resyncs_or_nc_redirects
  fabric_reads: >-
    local_processor_read_data_beats_cs0 + local_processor_read_data_beats_cs1
    + local_processor_read_data_beats_cs2 + local_processor_read_data_beats_cs3
    + local_processor_read_data_beats_cs4 + local_processor_read_data_beats_cs5
    + local_processor_read_data_beats_cs6 + local_processor_read_data_beats_cs7
    + local_processor_read_data_beats_cs8 + local_processor_read_data_beats_cs9
    + local_processor_read_data_beats_cs10 + local_processor_read_data_beats_cs11
    + remote_processor_read_data_beats_cs0 + remote_processor_read_data_beats_cs1
    + remote_processor_read_data_beats_cs2 + remote_processor_read_data_beats_cs3
    + remote_processor_read_data_beats_cs4 + remote_processor_read_data_beats_cs5
    + remote_processor_read_data_beats_cs6 + remote_processor_read_data_beats_cs7
    + remote_processor_read_data_beats_cs8 + remote_processor_read_data_beats_cs9
    + remote_processor_read_data_beats_cs10 + remote_processor_read_data_beats_cs11
  fabric_writes: >-
    local_processor_write_data_beats_cs0 + local_processor_write_data_beats_cs1
    + local_processor_write_data_beats_cs2 + local_processor_write_data_beats_cs3
    + local_processor_write_data_beats_cs4 + local_processor_write_data_beats_cs5
    + local_processor_write_data_beats_cs6 + local_processor_write_data_beats_cs7
    + local_processor_write_data_beats_cs8 + local_processor_write_data_beats_cs9
    + local_processor_write_data_beats_cs10 + local_processor_write_data_beats_cs11
    + remote_processor_write_data_beats_cs0 + remote_processor_write_data_beats_cs1
    + remote_processor_write_data_beats_cs2 + remote_processor_write_data_beats_cs3
    + remote_processor_write_data_beats_cs4 + remote_processor_write_data_beats_cs5
    + remote_processor_write_data_beats_cs6 + remote_processor_write_data_beats_cs7
    + remote_processor_write_data_beats_cs8 + remote_processor_write_data_beats_cs9
    + remote_processor_write_data_beats_cs10 + remote_processor_write_data_beats_cs11
  outbound_beats: >-
    local_socket_outbound_data_beats_link0 + local_socket_outbound_data_beats_link1
    + local_socket_outbound_data_beats_link2 + local_socket_outbound_data_beats_link3
    + local_socket_outbound_data_beats_link4 + local_socket_outbound_data_beats_link5
    + local_socket_outbound_data_beats_link6 + local_socket_outbound_data_beats_link7
