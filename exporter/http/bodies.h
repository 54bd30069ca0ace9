/* bodies.h - the bodies made from a snapshot. Each is rendered and compressed when first asked for,
 * and shared by all the responses that send it. One thread owns them, but for bodies_describe. */
#pragma once

#include <stdint.h>

#include "exporter/http/server.h"
#include "metrics/exposition.h"

struct body_key {
	const struct http_route *route; /* NULL for the metrics */
	const char *subject;		/* the route's, or NULL */
	enum exposition_format format;	/* the metrics' */
	bool gzip;
};

struct bodies;
struct body;

struct bodies *bodies_new(void);
void bodies_free(struct bodies *bodies); /* once every body is released */

/* `serial` is the same only for the same snapshot. NULL when the route has no such subject. */
struct body *bodies_get(struct bodies *bodies, const struct snapshot *snapshot, uint64_t serial,
			const struct body_key *key);
const struct buffer *body_bytes(const struct body *body);
void body_release(struct body *body); /* accepts NULL */

/* Slow clients keep outdated bodies alive. While those are over the limit, this returns the oldest,
 * which the caller must stop sending; it is not counted again. Otherwise NULL. */
const struct body *bodies_take_excess(struct bodies *bodies);

void bodies_describe(struct bodies *bodies, struct snapshot *snapshot);
