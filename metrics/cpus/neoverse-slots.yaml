# Level 1 of the Neoverse cores after N1. Some stall cycles follow from a mispredict, and move to
# bad speculation: the heir says how many. Without their event nothing moves, as in Linux's SBSA
# formulas.
inherits: [neoverse, arm-slots]
events:
  STALL_SLOT: event=0x3f
  BR_MIS_PRED: {code: event=0x10, correction: true}
  SVE_INST_SPEC: event=0x8006
terms:
  mispredicts: [BR_MIS_PRED, 0]
  frontend_recovery: mispredicts
  backend_recovery: 3 * mispredicts
  overcount: 0
  issued_share: 1 - (STALL_SLOT - overcount) / all_slots
metrics:
  topdown/retiring: issued_share * OP_RETIRED / OP_SPEC
  topdown/bad_speculation:
    issued_share * (1 - OP_RETIRED / OP_SPEC) + (frontend_recovery + backend_recovery) / cycles
  topdown/frontend_bound: (STALL_SLOT_FRONTEND - overcount) / all_slots - frontend_recovery / cycles
  topdown/backend_bound: STALL_SLOT_BACKEND / all_slots - backend_recovery / cycles
  operation_mix/sve: SVE_INST_SPEC / INST_SPEC
