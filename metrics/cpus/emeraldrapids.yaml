model: emeraldrapids
title: Intel Emerald Rapids
inherits: [sapphirerapids]
match:
  - {vendor: GenuineIntel, family: 6, models: "0xcf"}
