/* reply.h - an answer to a request, and the headers that go with it. */
#pragma once

#include <microhttpd.h>

#include "exporter/http/bodies.h"

struct reply {
	unsigned status;
	const char *text;  /* for a person; or else: */
	struct body *body; /* a reference, for whoever sends the reply */
	struct body_key key;
	bool provisional; /* it is worth waiting for a better one */
	bool last;	  /* on this connection */
};

static inline struct reply reply_text(unsigned status, const char *text)
{
	return (struct reply){ .status = status, .text = text };
}

static inline struct reply reply_provisional(unsigned status, const char *text)
{
	return (struct reply){ .status = status, .text = text, .provisional = true };
}

/* Borrows the reply's body until the request is complete. `headers` are the user's. */
enum MHD_Result reply_send(const struct reply *reply, const struct labels *headers,
			   struct MHD_Connection *request);
