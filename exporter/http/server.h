/* server.h - serves the latest snapshot over HTTP, from a thread of its own. */
#pragma once

#include "metrics/snapshot.h"
#include "support/error.h"

#define DEFAULT_LISTEN_ADDRESS "127.0.0.1:10180"

/* A path besides /metrics, /-/healthy and /-/ready. */
struct http_route {
	const char *path;
	const char *content_type;
	const char *content_security_policy; /* NULL allows nothing */
	/* Appends the body, or returns false for a 404. `subject` is the query's parameter of that
	 * name, or NULL. */
	bool (*write)(struct buffer *body, const struct snapshot *snapshot, const char *subject);
};

struct http_options {
	const char *listen_address;	 /* host:port, [v6]:port or :port; port 0 picks one */
	const char *web_config_file;	 /* or NULL */
	const struct http_route *routes; /* ends with a NULL path; may be NULL */
};

struct http_server;

struct http_server *http_server_start(const struct http_options *options, struct error *err);
void http_server_stop(struct http_server *server);	       /* accepts NULL */
const char *http_server_url(const struct http_server *server); /* "http://127.0.0.1:10180" */

/* Takes its own reference. Once kernel_now() passes `fresh_until`, as before the first snapshot,
 * requests wait briefly for another and then get a 503. */
void http_server_publish(struct http_server *server, struct snapshot *snapshot, double fresh_until);

/* Adds the server's own vitals, such as how many bodies it has rendered. */
void http_server_describe(struct http_server *server, struct snapshot *snapshot);
