/* site.h - what each request is answered with. It knows nothing of connections. */
#pragma once

#include <microhttpd.h>

#include "exporter/http/bodies.h"

struct site {
	const struct http_route *routes;
	struct bodies *bodies;
	const struct snapshot *snapshot; /* NULL when there is no fresh one */
	uint64_t serial;
};

struct reply {
	unsigned status;
	const char *text;  /* for a person; or else: */
	struct body *body; /* a reference for the caller */
	struct body_key key;
	bool provisional; /* it is worth waiting for a better one */
};

struct reply site_reply(const struct site *site, struct MHD_Connection *request, const char *path);

/* Borrows the reply's body until the request is complete. */
enum MHD_Result reply_send(const struct reply *reply, struct MHD_Connection *request);
