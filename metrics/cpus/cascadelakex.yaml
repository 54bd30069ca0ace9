model: cascadelakex
title: Intel Cascade Lake and Cooper Lake
inherits: [skylakex]
match:
  - {vendor: GenuineIntel, family: 6, models: "0x55", revisions: "5-15"}
