/* web.h - the file of --web.config.file, in the format of the Prometheus exporter-toolkit, with
 * the certificates that it names. */
#pragma once

#include "metrics/subject.h"
#include "support/document.h"

enum {
	WEB_MAX_USERS = 256
};

enum tls_version {
	TLS_1_2,
	TLS_1_3,
};

enum tls_curve {
	CURVE_X25519,
	CURVE_P256,
	CURVE_P384,
	CURVE_P521,
	CURVE_COUNT,
};

struct pem {
	struct buffer text;	 /* empty when none is given */
	const struct node *node; /* the setting, for errors */
};

struct web_config {
	struct pem certificate, key; /* given for TLS */
	struct pem client_ca;	     /* given when clients need a certificate */
	struct strings allowed_sans; /* empty allows any */
	enum tls_version min_version, max_version;
	enum tls_curve curves[CURVE_COUNT]; /* the best first */
	size_t curve_count;
	bool server_precedence;

	struct labels users; /* names and bcrypt hashes; empty lets everyone in */
	struct labels headers;
	double rate_interval_seconds; /* 0 for no limit */
	long rate_burst;

	struct buffer text;
	struct node *document;
};

struct web_config *web_config_load(const char *path, struct error *err);
/* The same, but it opens no file: a PEM that the text only names is left empty. */
struct web_config *web_config_parse(const char *name, const char *data, size_t size,
				    struct error *err);
void web_config_free(struct web_config *config); /* accepts NULL */

/* Whether both were read from the same bytes, certificates included. */
bool web_config_same(const struct web_config *a, const struct web_config *b);
