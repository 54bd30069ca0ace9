/* usage.h - each member's own busy time. The kernel's figures include descendants, so those that
 * are served are subtracted; "/" gets what is left of the node's. */
#pragma once

#include "exporter/cgroups/roster.h"

void usage_attach(struct roster *roster, struct member *member, bool newborn);
void usage_detach(struct roster *roster, struct member *member);
void usage_limit_descriptors(struct roster *roster, long descriptors);

/* Sets busy_seconds in the served members' readings. The kernel's figures cover every CPU, so
 * without `all_cpus`, as for a cgroup that has no such file, the time that the windows suggest
 * (the reading's software seconds) is taken instead. */
void usage_read(struct roster *roster, double node_busy_seconds, bool all_cpus);
