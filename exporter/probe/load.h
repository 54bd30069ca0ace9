/* load.h - work that should move every common event: it misses each cache and TLB, mispredicts,
 * divides, faults pages in, and fights over a cache line. */
#pragma once

#include "support/text.h"

struct load;

/* On the first and the last of those CPUs that the process may use, which on a hybrid processor
 * are of different types. */
struct load *load_start(const struct number_set *cpus);
void load_stop(struct load *load);
