/* caption.h - how a metric is named and written for a person. */
#pragma once

#include "metrics/catalog.h"

enum unit {
	UNIT_NONE,
	UNIT_SHARE, /* 0 to 1, written as a percentage */
	UNIT_PER_THOUSAND_INSTRUCTIONS,
	UNIT_HERTZ,
	UNIT_BYTES_PER_SECOND,
	UNIT_PER_SECOND,
	UNIT_CPUS,
	UNIT_SECONDS,
	UNIT_COUNT,
};

const char *unit_name(enum unit unit);

enum direction {
	LOWER_IS_BETTER = -1,
	NEITHER_IS_BETTER = 0,
	HIGHER_IS_BETTER = 1,
};

struct caption {
	char *key; /* the metric's id; on a hybrid processor, also "@" and the core type */
	char *title, *family_title;
	enum unit unit; /* of its gauge, or for a mere counter, of its rate */
	enum direction better;
	bool headline;	   /* it is drawn over time, and listed for every subject */
	char *total_title; /* NULL unless its total over a run tells a person something */
	enum unit total_unit;
};

struct caption *captions_new(const struct catalog *catalog); /* one for each metric */
void captions_free(struct caption *captions, size_t count);

struct quantity {
	char text[48];
};

/* Three digits or so, and the unit: "51.0%", "117 GB/s"; "-" for NaN. */
struct quantity quantity(double value, enum unit unit);
/* The same for a difference, which for shares is in points. */
struct quantity quantity_difference(double value, enum unit unit);
