model: neoverse-n3
title: Arm Neoverse N3
verified: Against Arm's files.
inherits: [neoverse-causes]
match:
  - {vendor: arm, family: 0x41, models: "0xd8e"}
events:
  BR_IMMED_SPEC: ~
  BR_INDIRECT_SPEC: ~
  PC_WRITE_SPEC: event=0x76
  DSB_SPEC: event=0x7d
terms:
  width: 5
metrics:
  operation_mix/branch: PC_WRITE_SPEC / INST_SPEC
  operation_mix/integer: (DP_SPEC - DSB_SPEC) / INST_SPEC
