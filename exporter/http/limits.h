/* limits.h - what clients may take of the server. docs/security.md states these. */
#pragma once

enum {
	HTTP_MAX_CONNECTIONS = 1200,
	HTTP_DESCRIPTOR_SHARE = 4, /* and at most one in this many of the open files allowed */
	HTTP_CONNECTION_BYTES = 16 << 10, /* for a request's headers and its response's */

	HTTP_FIRST_REQUEST_SECONDS = 10, /* from connecting, so with the TLS handshake */
	HTTP_NEXT_REQUEST_SECONDS = 150,
	HTTP_WAIT_SECONDS = 5, /* for a fresh snapshot, a password's check or a turn */
	HTTP_RESPONSE_SECONDS = 60,

	/* Outdated bodies that slow clients keep alive: this much, or this many if they are larger.
	 */
	HTTP_OUTDATED_BYTES = 32 << 20,
	HTTP_OUTDATED_BODIES = 2,

	/* A bulk response is a large one to a client that asks again at once. No scraper does that,
	 * so these take turns, and leave the bandwidth to scrapers. */
	HTTP_BULK_BYTES = 256 << 10,
	HTTP_BULK_PAUSE_MS = 250,
	HTTP_BULK_RESPONSES = 16,

	HTTP_PASSWORD_QUEUE = 16,
	HTTP_GUESSING_SHARE = 4, /* wrong passwords get one part in this many of a core */
};
