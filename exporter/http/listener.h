/* listener.h - the listening socket. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* `address` is host:port, [v6]:port or :port. Returns a non-blocking socket and appends the
 * address that it got to `bound`, or returns -1. */
int listener_open(const char *address, struct buffer *bound, struct error *err);
