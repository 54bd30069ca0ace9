inherits: [golden-cove]
# Parts without efficient cores call their only PMU `cpu`.
pmu: [cpu_core, cpu]
events:
  MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM: ~
metrics:
  coherence_events/remote_hitm: ~
