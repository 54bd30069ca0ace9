# The kernel's portable events (linux/perf_event.h), for any CPU that no other table matches.
model: generic
title: Any other CPU
pmu: [cpu, "armv[789]_*"]
events:
  cycles: {code: hardware/config=0/, busy: true, aliases: [cpu-cycles]}
  instructions: {code: hardware/config=1/, busy: true}
  branch_misses: {code: hardware/config=5/, aliases: [branch-misses]}
metrics:
  branch_misses: branch_misses
