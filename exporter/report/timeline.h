/* timeline.h - counts over time, in bounded memory. A run is cut into at most TIMELINE_POINTS
 * points; when they are used up, neighbours are merged. */
#pragma once

#include <stddef.h>

enum {
	TIMELINE_POINTS = 240
};

struct timeline {
	size_t count;
	double ends[TIMELINE_POINTS];	 /* seconds into the file */
	double seconds[TIMELINE_POINTS]; /* the time that each point covers */
	double turn_seconds;		 /* how late the rotation may book a count */
};

/* Floats, as there are millions, and they are only drawn and tested for noise. */
struct cell {
	float total, basis; /* the total is NaN where nothing was measured */
};

/* One subject's part: for each point since it appeared, a cell for each of its columns. */
struct track {
	const int *metrics; /* borrowed: the metric of each column */
	size_t width;
	size_t first, count; /* points */
	struct cell *cells;
};

void timeline_halve(struct timeline *timeline); /* every track must be halved with it */
void track_halve(struct track *track);
void track_free(struct track *track);

/* The cells of a point, which is not before any that was asked for earlier. */
struct cell *track_row(struct track *track, size_t point);
struct cell track_cell(const struct track *track, size_t point, size_t column);
void cell_add(struct cell *cell, double total, double basis); /* ignores a NaN total */
