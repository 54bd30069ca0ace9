#include "exporter/report/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

static const struct cell empty = { NAN, 0 };

void timeline_halve(struct timeline *timeline)
{
	timeline->count /= 2;
	for (size_t i = 0; i < timeline->count; i++) {
		timeline->ends[i] = timeline->ends[2 * i + 1];
		timeline->seconds[i] = timeline->seconds[2 * i] + timeline->seconds[2 * i + 1];
	}
}

void cell_add(struct cell *cell, double total, double basis)
{
	if (isnan(total))
		return;
	cell->total = isnan(cell->total) ? total : cell->total + total;
	cell->basis += basis;
}

struct cell *track_row(struct track *track, size_t point)
{
	if (!track->count)
		track->first = point;
	for (; track->first + track->count <= point; track->count++) {
		track->cells = array_extend(track->cells, track->count,
					    track->width * sizeof(*track->cells));
		for (size_t column = 0; column < track->width; column++)
			track->cells[track->count * track->width + column] = empty;
	}
	return &track->cells[(point - track->first) * track->width];
}

struct cell track_cell(const struct track *track, size_t point, size_t column)
{
	if (point < track->first || point - track->first >= track->count)
		return empty;
	return track->cells[(point - track->first) * track->width + column];
}

void track_halve(struct track *track)
{
	struct track halved = { .metrics = track->metrics, .width = track->width };

	for (size_t point = track->first; point < track->first + track->count; point++) {
		struct cell *row = track_row(&halved, point / 2);

		for (size_t column = 0; column < track->width; column++) {
			struct cell cell = track_cell(track, point, column);

			cell_add(&row[column], cell.total, cell.basis);
		}
	}
	track_free(track);
	*track = halved;
}

void track_free(struct track *track)
{
	free(track->cells);
}
