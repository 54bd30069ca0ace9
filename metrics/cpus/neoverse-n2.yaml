model: neoverse-n2
title: Arm Neoverse N2 (Cobalt 100, Yitian 710)
verified: Against Arm's files for r0p2 and r0p3.
inherits: [neoverse-slots]
match:
  - {vendor: arm, family: 0x41, models: "0xd49"}
  - {vendor: arm, family: 0x6d, models: "0xd49"}
usual_revision: 0
terms:
  width: 5
  # Before r0p3, STALL_SLOT and STALL_SLOT_FRONTEND count one too many in every cycle.
  overcount: if(revision < 3, cycles, 0)
