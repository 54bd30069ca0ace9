/* verdict.h - why a subject is slow: follows the dominant top-down category to its leaf, then
 * tries the causes of metrics/advice.yaml. docs/reports.md has the rules. */
#pragma once

#include "exporter/report/view.h"

enum {
	VERDICT_MAX_DEPTH = 8,
	VERDICT_MAX_EVIDENCE = 12,
};

struct evidence {
	const char *key, *title;
	double value;
	enum unit unit;
};

/* Its strings live as long as the view. */
struct verdict {
	const char *withheld; /* why there is none, as a phrase; then the rest is empty */
	const char *title, *fix;
	const char *category;	     /* the leaf's path, or NULL when a cause stands alone */
	const char *cause;	     /* its id, or NULL */
	int path[VERDICT_MAX_DEPTH]; /* metrics: from level 1 to the leaf, or one stall share */
	size_t depth;
	struct evidence evidence[VERDICT_MAX_EVIDENCE];
	size_t evidence_count;
};

/* For one core domain, as a hybrid processor has two trees. */
struct verdict verdict_of(const struct view *view, const struct account *account, int domain);
