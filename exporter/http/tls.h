/* tls.h - certificates and the terms of a handshake. They are put on each new session, in place of
 * libmicrohttpd's, which cannot be renewed and enforce no client certificate. Reference-counted
 * within one thread, since a session uses them for as long as it lives. */
#pragma once

#include <gnutls/abstract.h>

#include "config/web.h"

struct tls;

struct tls *tls_new(const struct web_config *config, struct error *err);
void tls_release(struct tls *tls); /* accepts NULL */

/* Call before the handshake. Returns a reference for the session, or NULL if it must not go on. */
struct tls *tls_apply(struct tls *tls, gnutls_session_t session);

/* Whether the client's certificate has one of these DNS names, addresses or URIs. */
bool tls_peer_is_among(gnutls_session_t session, const struct strings *names);

/* For libmicrohttpd, which will not start without a source of certificates. It gives none. */
gnutls_certificate_retrieve_function2 tls_no_certificate;
