/* guard.h - who is let in, by the web configuration. It follows changes to the file and to the
 * certificates, and logs them. One thread owns it. */
#pragma once

#include "exporter/http/reply.h"
#include "exporter/http/tls.h"

struct guard;

/* With a NULL path it lets everyone in. It writes to the eventfd when a provisional refusal may
 * have changed. */
struct guard *guard_new(const char *path, int wake_fd, struct error *err);
void guard_free(struct guard *guard); /* accepts NULL */

/* Reads the files again, at most once a second. A bad change leaves the old settings in force. */
void guard_refresh(struct guard *guard);

struct tls *guard_tls(const struct guard *guard); /* NULL for plain HTTP */
const struct labels *guard_headers(const struct guard *guard);

/* A reply with status 200 lets the request in, and counts it against the rate limit. */
struct reply guard_admit(struct guard *guard, struct MHD_Connection *request);
