#include "metrics/meter.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

/* A group that ran for less of its time than this says too little about the rest. */
static const double least_running_share = 0.02;
/* The cost of observing is partly assumed, so it is not believed to leave less than this. */
static const double least_kept_share = 0.25;

static void add(struct meter *meter, double **values, const struct plan *plan, int index,
		struct charge charge, double factor)
{
	const struct group *group = &plan->groups[index];

	if (meter->width != plan->width) {
		meter->width = plan->width;
		meter->storage = xreallocarray(meter->storage, 2 * plan->width, sizeof(double));
	}
	if (!*values)
		*values = memset(meter->storage +
					 (values == &meter->reading.values ? 0 : plan->width),
				 0, plan->width * sizeof(double));
	(*values)[group->offset] += charge.running_seconds * factor;
	for (size_t i = 0; i < group->count; i++)
		(*values)[group->offset + 1 + i] += charge.counts[i] * factor;
}

void meter_add_scaled(struct meter *meter, const struct plan *plan, int group, struct charge charge)
{
	if (charge.running_seconds > least_running_share * charge.seconds)
		add(meter, &meter->reading.values, plan, group, charge,
		    charge.seconds / charge.running_seconds);
}

void meter_add_window(struct meter *meter, const struct plan *plan, int group, struct charge charge,
		      double stretch, double lost_seconds)
{
	meter->reading.seconds[plan->groups[group].domain] += charge.seconds * stretch;
	add(meter, &meter->reading.values, plan, group, charge, 1);
	if (charge.running_seconds > least_running_share * charge.seconds)
		stretch *= charge.seconds / charge.running_seconds;
	/* Less is the time that turning to the next slice takes. */
	if (stretch <= 1.02)
		return;
	double kept =
		lost_seconds > 0 ? fmax(1 - lost_seconds / charge.seconds, least_kept_share) : 1;

	charge.running_seconds *= kept;
	add(meter, &meter->reading.extrapolated, plan, group, charge, stretch - 1);
}

void meter_reset(struct meter *meter)
{
	meter->reading = (struct reading){ .subject = meter->reading.subject,
					   .user_seconds = NAN,
					   .system_seconds = NAN };
}

void meter_free(struct meter *meter)
{
	subject_release(meter->reading.subject);
	free(meter->storage);
	*meter = (struct meter){ 0 };
}
