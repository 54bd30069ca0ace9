# Every Neoverse core. Its last-level cache is the mesh's where the firmware sets CPUECTLR.EXTLLC.
inherits: [arm]
events:
  LL_CACHE_RD: {code: event=0x36, aliases: [LLC-loads]}
  LL_CACHE_MISS_RD: {code: event=0x37, aliases: [LLC-load-misses]}
  REMOTE_ACCESS: event=0x31
metrics:
  # Cores with a tree have these too, since guests may lack the slot events.
  stall_cycles/frontend: STALL_FRONTEND
  stall_cycles/backend: STALL_BACKEND
  cache_misses/llc: LL_CACHE_MISS_RD
  coherence_events/remote_access: REMOTE_ACCESS
  dram_read_estimate: 64 * LL_CACHE_MISS_RD
  cache_miss_ratio/llc: LL_CACHE_MISS_RD / LL_CACHE_RD
