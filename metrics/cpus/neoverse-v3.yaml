model: neoverse-v3
title: Arm Neoverse V3 and V3AE (Graviton5)
verified: Against Arm's files.
inherits: [neoverse-causes, graviton]
match:
  - {vendor: arm, family: 0x41, models: "0xd83,0xd84"}
terms:
  width: 10
