# An event that APerf counts on the cores of Graviton2 to 5. Arm does not list it.
events:
  code_sparsity: event=0x11c
metrics:
  code_sparsity: code_sparsity
