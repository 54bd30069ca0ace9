# For CPUs that count both: the terms `invalidations` and `snoops` come from the heir.
metrics:
  coherence_events/invalidation: invalidations
  coherence_events/snoop: snoops
  invalidations_per_snoop: invalidations / snoops
