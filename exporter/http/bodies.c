#include "exporter/http/bodies.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "exporter/http/limits.h"
#include "support/alloc.h"

enum {
	GZIP_LEVEL = 1,
	MAX_CACHED_PAGES = 16, /* there is one for each subject, so they need a limit */
};

enum body_state {
	BODY_CACHED,   /* the cache holds a reference */
	BODY_OUTDATED, /* only responses do */
	BODY_EXCESS,
};

struct body {
	TAILQ_ENTRY(body) link;
	struct bodies *owner;
	enum body_state state;
	int references;
	struct body_key key; /* owns its subject */
	struct buffer bytes;
};

TAILQ_HEAD(body_list, body);

struct bodies {
	struct body_list cached, outdated; /* the oldest first */
	size_t cached_pages, outdated_count, outdated_bytes;
	uint64_t serial;
	/* The last exposition's memory. Fresh pages would cost more to fault in than to fill. */
	struct buffer spare;
	struct libdeflate_compressor *compressor;
	atomic_ulong renders, compressions;
};

struct bodies *bodies_new(void)
{
	struct bodies *bodies = xcalloc(1, sizeof(*bodies));

	TAILQ_INIT(&bodies->cached);
	TAILQ_INIT(&bodies->outdated);
	bodies->compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	if (!bodies->compressor)
		abort(); /* out of memory, as in alloc.h */
	return bodies;
}

static void stop_counting(struct body *body)
{
	TAILQ_REMOVE(&body->owner->outdated, body, link);
	body->owner->outdated_count--;
	body->owner->outdated_bytes -= body->bytes.length;
	body->state = BODY_EXCESS;
}

void body_release(struct body *body)
{
	if (!body || --body->references)
		return;
	if (body->state == BODY_OUTDATED)
		stop_counting(body);
	buffer_free(&body->bytes);
	free((char *)body->key.subject);
	free(body);
}

static void retire(struct bodies *bodies, struct body *body)
{
	/* One that a slow reader gives back later would be a second, and outlive the crowd. */
	if (body->references == 1 && !body->key.route && !body->key.gzip && !bodies->spare.data) {
		bodies->spare = body->bytes;
		body->bytes = (struct buffer){ 0 };
	}
	TAILQ_REMOVE(&bodies->cached, body, link);
	TAILQ_INSERT_TAIL(&bodies->outdated, body, link);
	bodies->cached_pages -= body->key.route != NULL;
	bodies->outdated_count++;
	bodies->outdated_bytes += body->bytes.length;
	body->state = BODY_OUTDATED;
	body_release(body);
}

static void retire_all(struct bodies *bodies)
{
	for (struct body *body = TAILQ_FIRST(&bodies->cached), *next; body; body = next) {
		next = TAILQ_NEXT(body, link);
		retire(bodies, body);
	}
	TAILQ_INIT(&bodies->cached); /* it is empty, but clang's analyzer cannot tell */
}

static void retire_oldest_page(struct bodies *bodies)
{
	struct body *body = TAILQ_FIRST(&bodies->cached);

	while (!body->key.route)
		body = TAILQ_NEXT(body, link);
	retire(bodies, body);
}

void bodies_free(struct bodies *bodies)
{
	retire_all(bodies);
	buffer_free(&bodies->spare);
	libdeflate_free_compressor(bodies->compressor);
	free(bodies);
}

static bool same_key(const struct body_key *a, const struct body_key *b)
{
	return a->route == b->route && a->format == b->format && a->gzip == b->gzip &&
	       (a->subject && b->subject ? strcmp(a->subject, b->subject) == 0
					 : a->subject == b->subject);
}

static struct body *find(const struct bodies *bodies, const struct body_key *key)
{
	struct body *body = TAILQ_FIRST(&bodies->cached);

	while (body && !same_key(&body->key, key))
		body = TAILQ_NEXT(body, link);
	return body;
}

static struct body *store(struct bodies *bodies, const struct body_key *key, struct buffer bytes)
{
	struct body *body = xcalloc(1, sizeof(*body));

	*body = (struct body){ .owner = bodies, .references = 1, .key = *key, .bytes = bytes };
	if (key->subject)
		body->key.subject = xstrdup(key->subject);
	if (key->route && ++bodies->cached_pages > MAX_CACHED_PAGES)
		retire_oldest_page(bodies);
	TAILQ_INSERT_TAIL(&bodies->cached, body, link);
	return body;
}

static struct body *render(struct bodies *bodies, const struct snapshot *snapshot,
			   const struct body_key *key)
{
	struct buffer bytes = { 0 };

	if (!key->route) {
		bytes = (struct buffer){ bodies->spare.data, 0, bodies->spare.capacity };
		bodies->spare = (struct buffer){ 0 };
		exposition_write(&bytes, snapshot, key->format);
	} else if (!key->route->write(&bytes, snapshot, key->subject)) {
		buffer_free(&bytes);
		return NULL;
	}
	bodies->renders++;
	return store(bodies, key, bytes);
}

static struct body *compress(struct bodies *bodies, const struct buffer *plain,
			     const struct body_key *key)
{
	size_t size = libdeflate_gzip_compress_bound(bodies->compressor, plain->length);
	char *data = xreallocarray(NULL, size, 1);

	size = libdeflate_gzip_compress(bodies->compressor, plain->data, plain->length, data, size);
	bodies->compressions++;
	return store(bodies, key, (struct buffer){ xreallocarray(data, size, 1), size, size });
}

struct body *bodies_get(struct bodies *bodies, const struct snapshot *snapshot, uint64_t serial,
			const struct body_key *key)
{
	if (serial != bodies->serial)
		retire_all(bodies);
	bodies->serial = serial;
	struct body *body = find(bodies, key);

	if (!body) {
		struct body_key plain = *key;

		plain.gzip = false;
		body = find(bodies, &plain);
		if (!body)
			body = render(bodies, snapshot, &plain);
		if (body && key->gzip)
			body = compress(bodies, &body->bytes, key);
	}
	if (body)
		body->references++;
	return body;
}

const struct buffer *body_bytes(const struct body *body)
{
	return &body->bytes;
}

const struct body *bodies_take_excess(struct bodies *bodies)
{
	struct body *oldest = TAILQ_FIRST(&bodies->outdated);

	if (bodies->outdated_bytes <= HTTP_OUTDATED_BYTES ||
	    bodies->outdated_count <= HTTP_OUTDATED_BODIES)
		return NULL;
	stop_counting(oldest);
	return oldest;
}

void bodies_describe(struct bodies *bodies, struct snapshot *snapshot)
{
	static const struct vital_family renders = {
		"pmu_exporter_renders", VITAL_COUNTER,
		"Response bodies rendered. Requests for the same snapshot share one."
	};
	static const struct vital_family compressions = { "pmu_exporter_compressions",
							  VITAL_COUNTER,
							  "Response bodies compressed." };

	snapshot_add_vital(snapshot, &renders, bodies->renders);
	snapshot_add_vital(snapshot, &compressions, bodies->compressions);
}
