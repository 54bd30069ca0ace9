# The kernel's portable events (linux/perf_event.h), for any CPU that no other table matches. Its
# TLB events are left out: they mean page walks on some CPUs and first-level misses on others.
model: generic
title: Any other CPU
verified: The codes are those of linux/perf_event.h. The kernel chooses the events behind them.
pmu: [cpu, "armv[789]_*"]
events:
  cycles: {code: hardware/config=0/, busy: true, aliases: [cpu-cycles]}
  instructions: {code: hardware/config=1/, busy: true}
  kernel_cycles: {code: "hardware/config=0/:k", aliases: ["cycles:k"]}
  kernel_instructions: {code: "hardware/config=1/:k", aliases: ["instructions:k"]}
  branches: {code: hardware/config=4/, aliases: [branch-instructions]}
  branch_misses: {code: hardware/config=5/, aliases: [branch-misses]}
  frontend_stalls: {code: hardware/config=7/, aliases: [stalled-cycles-frontend]}
  backend_stalls: {code: hardware/config=8/, aliases: [stalled-cycles-backend]}
  l1d_loads: {code: hw_cache/config=0x0/, aliases: [L1-dcache-loads]}
  l1i_loads: {code: hw_cache/config=0x1/, aliases: [L1-icache-loads]}
  llc_loads: {code: hw_cache/config=0x2/, aliases: [LLC-loads]}
  l1d_load_misses: {code: hw_cache/config=0x10000/, aliases: [L1-dcache-load-misses]}
  l1i_load_misses: {code: hw_cache/config=0x10001/, aliases: [L1-icache-load-misses]}
  llc_load_misses: {code: hw_cache/config=0x10002/, aliases: [LLC-load-misses]}
metrics:
  stall_cycles/frontend: frontend_stalls
  stall_cycles/backend: backend_stalls
  cache_misses/l1i: l1i_load_misses
  cache_misses/l1d: l1d_load_misses
  cache_misses/llc: llc_load_misses
  branch_misses: branch_misses
  cache_miss_ratio/l1i: l1i_load_misses / l1i_loads
  cache_miss_ratio/l1d: l1d_load_misses / l1d_loads
  cache_miss_ratio/llc: llc_load_misses / llc_loads
  branch_miss_ratio: branch_misses / branches
  kernel_cycles: kernel_cycles
  kernel_instructions: kernel_instructions
  operation_mix/branch: branches / instructions
