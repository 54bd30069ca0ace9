/* rig.h - all that is set up for counting, and how it is set up again when the settings, the
 * CPUs or the usable events change. For the collector and the probe. */
#pragma once

#include "exporter/counting/rotation.h"
#include "exporter/counting/uncore.h"

struct rig {
	struct host host;
	const struct config *config;
	struct catalog *catalog;
	struct judge *judge;
	struct survey *survey;
	struct observer *observer; /* or NULL */
	struct rotation rotation;
	struct uncore uncore;
	struct roster roster;
	struct cpu_times times;
	struct number_set online; /* when it was last set up */
	bool paused;
	bool hook_refused;	 /* it is tried again only on a reload */
	bool cgroups_told_apart; /* the kernel is known to follow the cgroups for perf events */
	struct strings lasting_advice, hook_advice;
	struct strings advice; /* all that holds now */
};

bool rig_open(struct rig *rig, const struct host *host, struct pods *pods, struct error *err);
void rig_close(struct rig *rig);

/* Both are for between frames, when every CPU has just been read. Counters that the new plan
 * shares with the old run on. */
bool rig_configure(struct rig *rig, const struct config *config, struct error *err);
void rig_renew(struct rig *rig);

/* The method that gives true figures at present. */
enum cgroup_method rig_cgroup_method(struct rig *rig);

/* Whether the kernel offers a core PMU that the process may use. */
bool rig_has_hardware(const struct rig *rig);
