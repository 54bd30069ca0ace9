model: neoverse-v1
title: Arm Neoverse V1 (Graviton3)
verified: Against Arm's files.
inherits: [neoverse-slots, graviton]
match:
  - {vendor: arm, family: 0x41, models: "0xd40"}
terms:
  width: 8
  frontend_recovery: 4 * mispredicts
  backend_recovery: 0
