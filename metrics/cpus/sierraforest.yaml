model: sierraforest
title: Intel Sierra Forest
verified: Against Intel's files.
inherits: [intel-e-core, intel-xeon6]
match:
  - {vendor: GenuineIntel, family: 6, models: "0xaf"}
events:
  TOPDOWN_RETIRING.ALL:
    {code: event=0x72, busy: true, aliases: [TOPDOWN_RETIRING.ALL_P, topdown-retiring]}
  TOPDOWN_BAD_SPECULATION.ALL:
    {code: event=0x73, aliases: [TOPDOWN_BAD_SPECULATION.ALL_P, topdown-bad-spec]}
  MEM_LOAD_UOPS_RETIRED.L1_MISS: event=0xd1,umask=0x40
  MEM_LOAD_UOPS_RETIRED.L2_MISS: event=0xd1,umask=0x80
  MEM_LOAD_UOPS_MISC_RETIRED.L3_HIT_SNOOP_HITM: event=0xd4,umask=0x08
  MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_HITM: event=0xd3,umask=0x08
terms:
  width: 6
metrics:
  topdown/bad_speculation: TOPDOWN_BAD_SPECULATION.ALL / all_slots
  coherence_events/hitm: MEM_LOAD_UOPS_MISC_RETIRED.L3_HIT_SNOOP_HITM
  coherence_events/remote_hitm: MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_FWD_HITM
