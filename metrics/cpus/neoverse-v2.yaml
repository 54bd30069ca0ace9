model: neoverse-v2
title: Arm Neoverse V2 (Graviton4, Grace)
verified: Against Arm's files.
inherits: [neoverse-slots, graviton]
match:
  - {vendor: arm, family: 0x41, models: "0xd4f"}
terms:
  width: 8
