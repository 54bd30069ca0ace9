/* site.h - what each request is answered with. It knows nothing of connections. */
#pragma once

#include "exporter/http/reply.h"

struct site {
	const struct http_route *routes;
	struct bodies *bodies;
	const struct snapshot *snapshot; /* NULL when there is no fresh one */
	uint64_t serial;
};

struct reply site_reply(const struct site *site, struct MHD_Connection *request, const char *path);
