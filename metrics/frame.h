/* frame.h - the raw readings of one interval, whether live, recorded or from perf stat. */
#pragma once

#include "metrics/plan.h"
#include "metrics/subject.h"

struct reading {
	struct subject *subject;
	double busy_seconds;		     /* NaN when unknown, and for a socket */
	double user_seconds, system_seconds; /* a CPU's, for reports; else NaN */
	/* For each domain, the time that its groups could have observed: a CPU's or socket's
	 * elapsed time, a cgroup's time on the domain's CPUs (with idle time for "/"). 0 where the
	 * subject has no part in the domain. A prescaled plan needs it for sockets only, where NaN
	 * means unknown. */
	double seconds[MAX_DOMAINS];
	/* plan->width of them: at each group's offset, the seconds that it observed, then its
	 * counts. A CPU's and a socket's are corrected for the kernel's multiplexing. NULL when
	 * nothing was observed. In a prescaled plan the seconds are ignored; there, and for a
	 * socket, a count that is missing is NaN. */
	double *values;
	/* A cgroup's values come from windows. Where those covered only part of the time, this has,
	 * in the same layout, what each window suggests for the rest of its CPU's time. Else NULL.
	 */
	double *extrapolated;
};

struct frame {
	struct plan *plan;
	double time;	     /* of its end, in seconds since 1970 */
	double seconds;	     /* its length */
	double turn_seconds; /* how long the rotation takes to visit every group */
	enum cgroup_method cgroup_method;
	const bool *unproven; /* for each of the catalog's events; NULL when all are proven */
	/* One for every subject that exists, idle ones too, the CPUs first. The node is the sum of
	 * the CPUs, so only a prescaled frame without CPUs has a reading for it. */
	struct reading *readings;
	size_t count;
};
