model: graniterapids
title: Intel Granite Rapids
verified: Against Intel's files, and PerfSpect's for guests.
inherits: [golden-cove, intel-xeon6]
match:
  - {vendor: GenuineIntel, family: 6, models: "0xad,0xae"}
events:
  RS.EMPTY_RESOURCE: ~
terms:
  no_ports_cycles: max(EXE_ACTIVITY.EXE_BOUND_0_PORTS - RESOURCE_STALLS.SCOREBOARD, 0)
