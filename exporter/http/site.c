#include "exporter/http/site.h"

#include <strings.h>

#include "exporter/http/negotiation.h"

#define NO_SNAPSHOT "Not ready: there is no fresh reading of the counters. See the log.\n"

struct preferences {
	struct buffer types, encodings;
};

/* A list may be spread over several header lines. */
static enum MHD_Result gather(void *context, enum MHD_ValueKind kind, const char *name,
			      const char *value)
{
	struct preferences *preferences = context;

	(void)kind;
	if (strcasecmp(name, MHD_HTTP_HEADER_ACCEPT) == 0)
		buffer_printf(&preferences->types, "%s,", value);
	else if (strcasecmp(name, MHD_HTTP_HEADER_ACCEPT_ENCODING) == 0)
		buffer_printf(&preferences->encodings, "%s,", value);
	return MHD_YES;
}

static struct body_key key_for(struct MHD_Connection *request, const struct http_route *route)
{
	struct preferences preferences = { 0 };
	struct body_key key = { .route = route };

	MHD_get_connection_values(request, MHD_HEADER_KIND, gather, &preferences);
	key.gzip = negotiate_gzip(preferences.encodings.data);
	if (route)
		key.subject =
			MHD_lookup_connection_value(request, MHD_GET_ARGUMENT_KIND, "subject");
	else
		key.format = negotiate_format(preferences.types.data);
	buffer_free(&preferences.types);
	buffer_free(&preferences.encodings);
	return key;
}

static const struct http_route *find_route(const struct http_route *routes, const char *path)
{
	for (; routes && routes->path; routes++)
		if (strcmp(routes->path, path) == 0)
			return routes;
	return NULL;
}

struct reply site_reply(const struct site *site, struct MHD_Connection *request, const char *path)
{
	const struct http_route *route = find_route(site->routes, path);

	if (strcmp(path, "/-/healthy") == 0)
		return reply_text(MHD_HTTP_OK, "Healthy.\n");
	if (strcmp(path, "/-/ready") == 0)
		return site->snapshot ? reply_text(MHD_HTTP_OK, "Ready.\n")
				      : reply_text(MHD_HTTP_SERVICE_UNAVAILABLE, NO_SNAPSHOT);
	if (!route && strcmp(path, "/metrics") != 0)
		return reply_text(MHD_HTTP_NOT_FOUND,
				  "No such page. The metrics are at /metrics.\n");
	if (!site->snapshot)
		return reply_provisional(MHD_HTTP_SERVICE_UNAVAILABLE, NO_SNAPSHOT);
	struct reply reply = { .status = MHD_HTTP_OK, .key = key_for(request, route) };

	reply.body = bodies_get(site->bodies, site->snapshot, site->serial, &reply.key);
	return reply.body ? reply : reply_text(MHD_HTTP_NOT_FOUND, "No such subject.\n");
}
