# Zen 2 and 3 count no slots. Their stall shares follow APerf: cycles with an empty operation
# queue, and cycles in which dispatch lacked a token. One cycle can be in both token events.
inherits: [amd]
events:
  dram_channel_data_controller_0: amd_df/event=0x7,umask=0x38/
  dram_channel_data_controller_1: amd_df/event=0x47,umask=0x38/
  dram_channel_data_controller_2: amd_df/event=0x87,umask=0x38/
  dram_channel_data_controller_3: amd_df/event=0xc7,umask=0x38/
  dram_channel_data_controller_4: amd_df/event=0x107,umask=0x38/
  dram_channel_data_controller_5: amd_df/event=0x147,umask=0x38/
  dram_channel_data_controller_6: amd_df/event=0x187,umask=0x38/
  dram_channel_data_controller_7: amd_df/event=0x1c7,umask=0x38/
terms:
  channel_requests: >-
    dram_channel_data_controller_0 + dram_channel_data_controller_1 + dram_channel_data_controller_2
    + dram_channel_data_controller_3 + dram_channel_data_controller_4
    + dram_channel_data_controller_5 + dram_channel_data_controller_6
    + dram_channel_data_controller_7
metrics:
  stall_cycles/frontend: de_op_queue_empty
  stall_cycles/backend: min(token_stalls_1 + token_stalls_2, cycles)
  # Eight channels take turns on four counters. Linux calls this approximate, and gives it for NPS1.
  dram_bytes/total: 64 * channel_requests
