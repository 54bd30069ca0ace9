model: alderlake
title: Intel Alder Lake and Raptor Lake
verified: Against Intel's files, and Linux's for the efficient cores' tree.
match:
  - {vendor: GenuineIntel, family: 6, models: "0x97,0x9a,0xb7,0xba,0xbf"}
core_types: {performance: alderlake-p, efficient: alderlake-e}
events:
  data_read: uncore_imc_free_running_[0-9]*/data_read/
  data_write: uncore_imc_free_running_[0-9]*/data_write/
metrics:
  dram_bytes/read: 64 * data_read
  dram_bytes/write: 64 * data_write
