# A Xeon's uncore. The heir has the memory controllers' codes. The digit in each glob keeps the
# free-running PMUs out.
events:
  UNC_UPI_RxL_FLITS.ALL_DATA: uncore_upi_[0-9]*/event=0x03,umask=0x0f/
  UNC_UPI_TxL_FLITS.ALL_DATA: uncore_upi_[0-9]*/event=0x02,umask=0x0f/
metrics:
  dram_bytes/read: 64 * UNC_M_CAS_COUNT.RD
  dram_bytes/write: 64 * UNC_M_CAS_COUNT.WR
  # Nine flits carry one cache line.
  interconnect_bytes/receive: 64 / 9 * UNC_UPI_RxL_FLITS.ALL_DATA
  interconnect_bytes/transmit: 64 / 9 * UNC_UPI_TxL_FLITS.ALL_DATA
