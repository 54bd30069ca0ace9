model: neoverse-n1
title: Arm Neoverse N1 (Ampere Altra, Graviton2)
verified: Against Arm's files, and Ampere's for Altra's mesh.
inherits: [neoverse, altra, graviton]
match:
  - {vendor: arm, family: 0x41, models: "0xd0c"}
