#include "config/web.h"

#include <ctype.h>
#include <stdlib.h>

#include "config/duration.h"
#include "config/values.h"
#include "support/alloc.h"
#include "support/file.h"

enum {
	PEM_MAX_BYTES = 1 << 20,
	HEADER_MAX_BYTES = 1024,
	BCRYPT_LENGTH = 60,
	BCRYPT_PREFIX_LENGTH = sizeof("$2y$10$") - 1,
	BCRYPT_LEAST_COST = 4,
	BCRYPT_MOST_COST = 18, /* some 15 s */
};

/* The setting, unless it is absent or blank. */
static const struct node *given(const struct node *map, const char *key)
{
	const struct node *node = node_get(map, key);

	return node && (node->kind == NODE_SCALAR ? strlen(node->text) : node->count) ? node : NULL;
}

static bool read_pem(struct pem *pem, const struct node *tls, const char *key, const char *file_key,
		     struct error *err)
{
	const struct node *file = given(tls, file_key);
	const char *text = NULL;

	pem->node = given(tls, key);
	if (pem->node && file)
		return NODE_FAIL(file, err, "both %s and %s are given; keep one", key, file_key);
	if (!node_text(pem->node, &text, err))
		return false;
	if (text)
		buffer_add_text(&pem->text, text);
	else
		pem->node = file;
	return node_text(file, &text, err);
}

static bool load_pem(struct pem *pem, struct error *err)
{
	struct error cause;
	char *path = NULL;

	if (!pem->node || pem->text.length)
		return true;
	if (!node_path(pem->node, &path, err))
		return false;
	bool ok = file_read(path, PEM_MAX_BYTES, &pem->text, &cause) &&
		  (pem->text.length || FAIL(&cause, "%s is empty; put PEM text in it", path));

	free(path);
	return ok || NODE_FAIL(pem->node, err, "%s", cause.text);
}

static bool read_client_policy(struct web_config *config, const struct node *tls, struct error *err)
{
	const struct node *type = given(tls, "client_auth_type");
	const struct node *sans = node_get(tls, "client_allowed_sans");
	int verified = false;

	/* The toolkit's other types let in clients that nobody vouches for. */
	if (!node_choice(type, NAMES("NoClientCert", "RequireAndVerifyClientCert"), &verified,
			 err) ||
	    !read_pem(&config->client_ca, tls, "client_ca", "client_ca_file", err) ||
	    !node_strings(sans, &config->allowed_sans, err))
		return false;
	const struct node *ca = config->client_ca.node, *needs_type = ca ?: sans;

	if (sans && !config->allowed_sans.count)
		return NODE_FAIL(sans, err,
				 "client_allowed_sans allows nobody; list the names, or remove it");
	if (verified && !ca)
		return NODE_FAIL(type, err, "no CA is given to verify with; add client_ca_file");
	if (!verified && needs_type)
		return NODE_FAIL(needs_type, err,
				 "%s would have no effect; add client_auth_type: "
				 "RequireAndVerifyClientCert",
				 needs_type->key->text);
	return true;
}

static bool read_versions(struct web_config *config, const struct node *tls, struct error *err)
{
	const char *const *names = NAMES("TLS12", "TLS13");
	int least = TLS_1_2, most = TLS_1_3;

	if (!node_choice(given(tls, "min_version"), names, &least, err) ||
	    !node_choice(given(tls, "max_version"), names, &most, err))
		return false;
	config->min_version = least;
	config->max_version = most;
	return least <= most || NODE_FAIL(node_get(tls, "max_version"), err,
					  "max_version is below min_version; raise it");
}

static bool read_curves(struct web_config *config, const struct node *list, struct error *err)
{
	size_t count = node_item_count(list);

	if (count > CURVE_COUNT)
		return NODE_FAIL(list, err, "there are only %d curves; list each once",
				 CURVE_COUNT);
	config->curve_count = count ?: CURVE_COUNT;
	for (size_t i = 0; i < config->curve_count; i++) {
		int curve = (int)i;

		if (count && !node_choice(node_item(list, i),
					  NAMES("X25519", "CurveP256", "CurveP384", "CurveP521"),
					  &curve, err))
			return false;
		config->curves[i] = curve;
	}
	return true;
}

static bool read_tls(struct web_config *config, const struct node *tls, struct error *err)
{
	if (!node_check_map(tls,
			    NAMES("cert", "cert_file", "key", "key_file", "client_auth_type",
				  "client_ca", "client_ca_file", "client_allowed_sans",
				  "min_version", "max_version", "cipher_suites",
				  "prefer_server_cipher_suites", "curve_preferences"),
			    err) ||
	    !read_pem(&config->certificate, tls, "cert", "cert_file", err) ||
	    !read_pem(&config->key, tls, "key", "key_file", err) ||
	    !read_client_policy(config, tls, err) || !read_versions(config, tls, err) ||
	    !read_curves(config, node_get(tls, "curve_preferences"), err) ||
	    !node_bool(node_get(tls, "prefer_server_cipher_suites"), &config->server_precedence,
		       err))
		return false;
	if (given(tls, "cipher_suites"))
		return NODE_FAIL(node_get(tls, "cipher_suites")->key, err,
				 "cipher_suites is not supported; remove it: only ECDHE with "
				 "AES-GCM or ChaCha20-Poly1305 is offered");
	if (tls && tls->count && !(config->certificate.node && config->key.node))
		return NODE_FAIL(tls->key, err, "TLS needs a certificate and its key; add %s",
				 config->certificate.node ? "key_file" : "cert_file");
	return true;
}

static bool read_header(struct web_config *config, const struct node *node, struct error *err)
{
	const char *name = node->key->text, *value = "";
	int choice;

	if (!node_text(node, &value, err))
		return false;
	for (const char *at = value; *at; at++)
		if (iscntrl((unsigned char)*at) || at - value == HEADER_MAX_BYTES)
			return NODE_FAIL(node, err,
					 "%s must be one line of at most %d bytes; fold a long "
					 "one with >-",
					 name, HEADER_MAX_BYTES);
	if (*value && strcmp(name, "X-Frame-Options") == 0 &&
	    !node_choice(node, NAMES("deny", "sameorigin"), &choice, err))
		return false;
	if (*value && strcmp(name, "X-Content-Type-Options") == 0)
		return node_choice(node, NAMES("nosniff"), &choice, err); /* always sent */
	labels_add(&config->headers, name, value);
	return true;
}

static bool read_http(struct web_config *config, const struct node *http, struct error *err)
{
	const struct node *headers = node_get(http, "headers");
	bool http2 = false;

	if (!node_check_map(http, NAMES("http2", "headers"), err) ||
	    !node_bool(node_get(http, "http2"), &http2, err) ||
	    !node_check_map(headers,
			    NAMES("Content-Security-Policy", "Strict-Transport-Security",
				  "X-Content-Type-Options", "X-Frame-Options", "X-XSS-Protection"),
			    err))
		return false;
	for (size_t i = 0; headers && i < headers->count; i++)
		if (!read_header(config, headers->items[i], err))
			return false;
	return !http2 || NODE_FAIL(node_get(http, "http2"), err,
				   "http2 is not supported; remove it, or set it to false");
}

static bool is_bcrypt(const char *hash)
{
	static const char alphabet[] =
		"./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

	if (strlen(hash) != BCRYPT_LENGTH || strncmp(hash, "$2", 2) != 0 ||
	    !strchr("aby", hash[2]) || hash[3] != '$' || strspn(hash + 4, "0123456789") != 2 ||
	    hash[6] != '$')
		return false;
	long cost = strtol(hash + 4, NULL, 10);

	return cost >= BCRYPT_LEAST_COST && cost <= BCRYPT_MOST_COST &&
	       strspn(hash + BCRYPT_PREFIX_LENGTH, alphabet) ==
		       BCRYPT_LENGTH - BCRYPT_PREFIX_LENGTH;
}

static bool read_users(struct web_config *config, const struct node *users, struct error *err)
{
	/* No error here quotes a value: it may be a password in the clear. */
	if (users && users->kind != NODE_NULL && users->kind != NODE_MAP)
		return NODE_FAIL(users, err, "basic_auth_users is not a map; write NAME: HASH");
	if (users && users->count > WEB_MAX_USERS)
		return NODE_FAIL(users, err, "the limit is %d users; use client certificates",
				 WEB_MAX_USERS);
	for (size_t i = 0; users && i < users->count; i++) {
		const struct node *user = users->items[i];

		if (strchr(user->key->text, ':'))
			return NODE_FAIL(user->key, err,
					 "a user's name cannot have a colon; write NAME: HASH");
		if (user->kind != NODE_SCALAR || !is_bcrypt(user->text))
			return NODE_FAIL(user, err,
					 "the password of %.80s is not a bcrypt hash of cost %d to "
					 "%d; make one with `htpasswd -nBC 10 NAME`",
					 user->key->text, BCRYPT_LEAST_COST, BCRYPT_MOST_COST);
		labels_add(&config->users, user->key->text, user->text);
	}
	return true;
}

static bool read_rate(struct web_config *config, const struct node *rate, struct error *err)
{
	const struct node *interval = node_get(rate, "interval");
	bool bare_zero = interval && interval->text && strcmp(interval->text, "0") == 0;

	return node_check_map(rate, NAMES("interval", "burst"), err) &&
	       (bare_zero ||
		node_duration(interval, 0, 86400, &config->rate_interval_seconds, err)) &&
	       node_integer(node_get(rate, "burst"), config->rate_interval_seconds > 0, 1000000,
			    &config->rate_burst, err);
}

struct web_config *web_config_parse(const char *name, const char *data, size_t size,
				    struct error *err)
{
	struct web_config *config = xcalloc(1, sizeof(*config));
	const struct node *root = config->document = document_parse(name, data, size, err);

	config->server_precedence = true;
	config->rate_burst = 1;
	buffer_add(&config->text, data, size);
	if (root &&
	    node_check_map(root,
			   NAMES("tls_server_config", "http_server_config", "basic_auth_users",
				 "rate_limit"),
			   err) &&
	    read_tls(config, node_get(root, "tls_server_config"), err) &&
	    read_http(config, node_get(root, "http_server_config"), err) &&
	    read_users(config, node_get(root, "basic_auth_users"), err) &&
	    read_rate(config, node_get(root, "rate_limit"), err))
		return config;
	web_config_free(config);
	return NULL;
}

struct web_config *web_config_load(const char *path, struct error *err)
{
	struct web_config *config = NULL;
	struct buffer text = { 0 };

	if (file_read(path, DOCUMENT_MAX_BYTES, &text, err))
		config = web_config_parse(path, text.data, text.length, err);
	buffer_free(&text);
	if (config && load_pem(&config->certificate, err) && load_pem(&config->key, err) &&
	    load_pem(&config->client_ca, err))
		return config;
	web_config_free(config);
	return NULL;
}

void web_config_free(struct web_config *config)
{
	if (!config)
		return;
	buffer_free(&config->certificate.text);
	buffer_free(&config->key.text);
	buffer_free(&config->client_ca.text);
	strings_free(&config->allowed_sans);
	labels_free(&config->users);
	labels_free(&config->headers);
	buffer_free(&config->text);
	document_free(config->document);
	free(config);
}

static bool same_bytes(const struct buffer *a, const struct buffer *b)
{
	return a->length == b->length && (!a->length || memcmp(a->data, b->data, a->length) == 0);
}

bool web_config_same(const struct web_config *a, const struct web_config *b)
{
	return same_bytes(&a->text, &b->text) &&
	       same_bytes(&a->certificate.text, &b->certificate.text) &&
	       same_bytes(&a->key.text, &b->key.text) &&
	       same_bytes(&a->client_ca.text, &b->client_ca.text);
}
