#include "metrics/snapshot.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

double metric_gauge(const struct metric *metric, double total, double basis)
{
	return basis > 0 ? metric->family->scale * total / basis : NAN;
}

void snapshot_add_dram_peak(struct snapshot *snapshot, const struct subject *socket,
			    double bytes_per_second)
{
	static const struct vital_family peak = {
		"pmu_dram_peak_bytes_per_second", VITAL_GAUGE,
		"A socket's peak DRAM bandwidth, as configured."
	};

	labels_add(snapshot_add_vital(snapshot, &peak, bytes_per_second), "socket", socket->name);
}

bool scope_has_metric(enum scope scope, const struct metric *metric)
{
	return (scope == SCOPE_SOCKET) == (metric->domain == UNCORE_DOMAIN);
}

bool metric_is_expected(const struct catalog *catalog, int m, enum reason reason)
{
	const struct metric *metric = &catalog->metrics[m];

	return reason != REASON_OFF && (metric->value.count || !metric->optional) &&
	       (!metric->level || catalog->metrics[metric->parent].value.count);
}

struct snapshot *snapshot_new(struct catalog *catalog, size_t series_count)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));
	size_t width = catalog->metric_count;

	snapshot->references = 1;
	snapshot->catalog = catalog_hold(catalog);
	snapshot->source = "software";
	snapshot->series = xcalloc(series_count, sizeof(*snapshot->series));
	snapshot->series_count = series_count;
	snapshot->storage = xreallocarray(NULL, series_count * width, sizeof(struct value));
	/* All bits set is a NaN. */
	memset(snapshot->storage, 0xff, series_count * width * sizeof(struct value));
	for (size_t i = 0; i < series_count; i++)
		snapshot->series[i].values = snapshot->storage + i * width;
	for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
		snapshot->absences[scope] = xcalloc(width, sizeof(struct absence));
		snapshot->detail[scope] = (struct detail){ true, INT_MAX, GAUGES_ALL };
	}
	return snapshot;
}

struct snapshot *snapshot_hold(struct snapshot *snapshot)
{
	snapshot->references++;
	return snapshot;
}

void snapshot_release(struct snapshot *snapshot)
{
	if (!snapshot || --snapshot->references)
		return;
	for (size_t i = 0; i < snapshot->series_count; i++)
		subject_release(snapshot->series[i].subject);
	for (size_t i = 0; i < snapshot->vital_count; i++)
		labels_free(&snapshot->vitals[i].labels);
	for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
		free(snapshot->absences[scope]);
	strings_free(&snapshot->advice);
	catalog_release(snapshot->catalog);
	free(snapshot->vitals);
	free(snapshot->series);
	free(snapshot->storage);
	free(snapshot);
}

struct labels *snapshot_add_vital(struct snapshot *snapshot, const struct vital_family *family,
				  double value)
{
	struct vital *vital = ARRAY_PUSH(snapshot->vitals, snapshot->vital_count);

	vital->family = family;
	vital->value = value;
	return &vital->labels;
}
