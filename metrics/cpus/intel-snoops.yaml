# One event for each answer that a core can give to a snoop. Intel does not say that their unit
# masks may be combined. An answer counts on both threads of the core.
inherits: [snoops]
terms:
  invalidations:
    CORE_SNOOP_RESPONSE.I_HIT_FSE + CORE_SNOOP_RESPONSE.I_FWD_M + CORE_SNOOP_RESPONSE.I_FWD_FE
  snoops: >-
    invalidations + CORE_SNOOP_RESPONSE.MISS + CORE_SNOOP_RESPONSE.S_HIT_FSE
    + CORE_SNOOP_RESPONSE.S_FWD_M + CORE_SNOOP_RESPONSE.S_FWD_FE
