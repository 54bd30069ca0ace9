# Arm cores that count slots.
events:
  OP_RETIRED: {code: event=0x3a, busy: true}
  OP_SPEC: {code: event=0x3b, busy: true}
  STALL_SLOT_BACKEND: event=0x3d
  STALL_SLOT_FRONTEND: event=0x3e
terms:
  all_slots: width * cycles
metrics:
  topdown: all_slots
