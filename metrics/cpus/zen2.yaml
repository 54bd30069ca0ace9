model: zen2
title: AMD Zen 2 (Rome)
verified: Against AMD's files in Linux and APerf's. The backend's stall share is Zen 3's method.
inherits: [amd-stalls]
match:
  - {vendor: AuthenticAMD, family: 23, models: "0x30-0x4f,0x60-0x7f,0x90-0x91,0xa0-0xaf"}
events:
  token_stalls_1: event=0xae,umask=0xff
  token_stalls_2: event=0xaf,umask=0x7f
  # Zen 2 tells where a fill came from only for demand fills.
  ls_any_fills_from_sys.all: ~
  ls_any_fills_from_sys.dram_io_all: ~
  ls_dmnd_fills_from_sys.remote_cache:
    {code: "event=0x43,umask=0x10", aliases: [ls_refills_from_sys.ls_mabresp_rmt_cache]}
  ls_refills_from_sys.dram: event=0x43,umask=0x48
  l2_request_g1.dc_misses: {code: "event=0x60,umask=0xc8", aliases: [L1-dcache-load-misses]}
  ic_tag_hit_miss.instruction_cache_miss: ~
  ic_tag_hit_miss.all_instruction_cache_accesses: ~
terms:
  l1d_fills: l2_request_g1.dc_misses
  dram_fills: ls_refills_from_sys.dram
metrics:
  cache_miss_ratio/l1i: ~
