model: sapphirerapids
title: Intel Sapphire Rapids
verified: Against Intel's files, and PerfSpect's for guests.
inherits: [golden-cove, intel-snoops, intel-xeon]
match:
  - {vendor: GenuineIntel, family: 6, models: "0x8f"}
events:
  CORE_SNOOP_RESPONSE.MISS: event=0x27,umask=0x01
  CORE_SNOOP_RESPONSE.I_HIT_FSE: event=0x27,umask=0x02
  CORE_SNOOP_RESPONSE.S_HIT_FSE: event=0x27,umask=0x04
  CORE_SNOOP_RESPONSE.S_FWD_M: event=0x27,umask=0x08
  CORE_SNOOP_RESPONSE.I_FWD_M: event=0x27,umask=0x10
  CORE_SNOOP_RESPONSE.I_FWD_FE: event=0x27,umask=0x20
  CORE_SNOOP_RESPONSE.S_FWD_FE: event=0x27,umask=0x40
  UNC_M_CAS_COUNT.RD:
    {code: "uncore_imc_[0-9]*/event=0x05,umask=0xcf/", aliases: [cas_count_read]}
  UNC_M_CAS_COUNT.WR:
    {code: "uncore_imc_[0-9]*/event=0x05,umask=0xf0/", aliases: [cas_count_write]}
