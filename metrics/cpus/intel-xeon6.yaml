# Xeon 6 counts the two halves of each memory channel apart.
inherits: [intel-xeon]
events:
  UNC_M_CAS_COUNT_SCH0.RD:
    {code: "uncore_imc_[0-9]*/event=0x05,umask=0xcf/", aliases: [cas_count_read_sch0]}
  UNC_M_CAS_COUNT_SCH1.RD:
    {code: "uncore_imc_[0-9]*/event=0x06,umask=0xcf/", aliases: [cas_count_read_sch1]}
  UNC_M_CAS_COUNT_SCH0.WR:
    {code: "uncore_imc_[0-9]*/event=0x05,umask=0xf0/", aliases: [cas_count_write_sch0]}
  UNC_M_CAS_COUNT_SCH1.WR:
    {code: "uncore_imc_[0-9]*/event=0x06,umask=0xf0/", aliases: [cas_count_write_sch1]}
metrics:
  dram_bytes/read: 64 * (UNC_M_CAS_COUNT_SCH0.RD + UNC_M_CAS_COUNT_SCH1.RD)
  dram_bytes/write: 64 * (UNC_M_CAS_COUNT_SCH0.WR + UNC_M_CAS_COUNT_SCH1.WR)
