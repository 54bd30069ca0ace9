model: zen3
title: AMD Zen 3 (Milan)
verified: Against AMD's files in Linux, and APerf's for the stall shares.
inherits: [amd-stalls]
match:
  - {vendor: AuthenticAMD, family: 25, models: "0x00-0x0f,0x20-0x5f"}
events:
  token_stalls_1: event=0xae,umask=0xf7
  token_stalls_2: event=0xaf,umask=0x27
