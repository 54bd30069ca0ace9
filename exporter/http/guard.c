#include "exporter/http/guard.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/host/log.h"
#include "exporter/http/passwords.h"
#include "support/alloc.h"
#include "support/clock.h"

enum {
	REFRESH_SECONDS = 1
};

struct guard {
	char *path;
	struct web_config *config;
	struct tls *tls;
	struct passwords *passwords;
	double refreshed;
	struct error complaint; /* the last one logged */
	double bucket_full_at;	/* when the rate limit will allow a whole burst again */
};

/* A file that is caught half-written must not open the door. */
static bool check_change(const struct guard *guard, const struct web_config *next,
			 struct error *err)
{
	const struct web_config *old = guard->config;
	const char *change =
		!old					       ? NULL
		: !old->key.node != !next->key.node	       ? "switching TLS on or off"
		: old->client_ca.node && !next->client_ca.node ? "ending client certificates"
		: old->allowed_sans.count && !next->allowed_sans.count
			? "ending client_allowed_sans"
		: old->users.count && !next->users.count ? "ending basic authentication"
							 : NULL;

	return !change || FAIL(err, "%s: %s needs a restart", guard->path, change);
}

/* Takes over `config`. */
static bool adopt(struct guard *guard, struct web_config *config, struct error *err)
{
	bool ok = check_change(guard, config, err);
	struct tls *tls = ok && config->key.node ? tls_new(config, err) : NULL;

	if (!ok || (config->key.node && !tls)) {
		web_config_free(config);
		return false;
	}
	web_config_free(guard->config);
	tls_release(guard->tls);
	guard->bucket_full_at = 0;
	guard->config = config;
	guard->tls = tls;
	return true;
}

struct guard *guard_new(const char *path, int wake_fd, struct error *err)
{
	struct guard *guard = xcalloc(1, sizeof(*guard));
	struct web_config *config = path ? web_config_load(path, err) : xcalloc(1, sizeof(*config));

	if (!config || !adopt(guard, config, err)) {
		free(guard);
		return NULL;
	}
	if (path) {
		guard->path = xstrdup(path);
		guard->passwords = passwords_new(wake_fd);
	}
	return guard;
}

void guard_free(struct guard *guard)
{
	if (!guard)
		return;
	passwords_free(guard->passwords);
	tls_release(guard->tls);
	web_config_free(guard->config);
	free(guard->path);
	free(guard);
}

void guard_refresh(struct guard *guard)
{
	struct error err;

	if (!guard->path || clock_now() < guard->refreshed + REFRESH_SECONDS)
		return;
	guard->refreshed = clock_now();
	struct web_config *config = web_config_load(guard->path, &err);

	if (config && web_config_same(config, guard->config)) {
		web_config_free(config);
	} else if (config && adopt(guard, config, &err)) {
		log_info("took up the changed web settings of %s", guard->path);
	} else {
		if (strcmp(err.text, guard->complaint.text) != 0)
			log_warn("keeping the old web settings: %s", err.text);
		guard->complaint = err;
		return;
	}
	guard->complaint.text[0] = '\0';
}

struct tls *guard_tls(const struct guard *guard)
{
	return guard->tls;
}

const struct labels *guard_headers(const struct guard *guard)
{
	return &guard->config->headers;
}

static bool name_is_allowed(const struct guard *guard, struct MHD_Connection *request)
{
	return !guard->config->allowed_sans.count ||
	       tls_peer_is_among(
		       MHD_get_connection_info(request, MHD_CONNECTION_INFO_GNUTLS_SESSION)
			       ->tls_session,
		       &guard->config->allowed_sans);
}

static enum verdict check_password(struct guard *guard, struct MHD_Connection *request)
{
	if (!guard->config->users.count)
		return VERDICT_RIGHT;
	char *password = NULL, *name = MHD_basic_auth_get_username_password(request, &password);
	const struct sockaddr *peer =
		MHD_get_connection_info(request, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
	enum verdict verdict = VERDICT_WRONG;

	if (name && password)
		verdict = passwords_check(guard->passwords, &guard->config->users, name, password,
					  peer);
	MHD_free(name);
	MHD_free(password);
	return verdict;
}

static bool take_token(struct guard *guard)
{
	double now = clock_now(), interval = guard->config->rate_interval_seconds;
	double owed = fmax(guard->bucket_full_at - now, 0);

	if (interval > 0 && owed > interval * (guard->config->rate_burst - 1))
		return false;
	guard->bucket_full_at = now + owed + interval;
	return true;
}

struct reply guard_admit(struct guard *guard, struct MHD_Connection *request)
{
	if (!name_is_allowed(guard, request))
		return reply_text(MHD_HTTP_FORBIDDEN,
				  "The certificate has no name of client_allowed_sans.\n");
	enum verdict verdict = check_password(guard, request);

	if (verdict == VERDICT_WRONG)
		return reply_text(MHD_HTTP_UNAUTHORIZED, "A user name and password are needed.\n");
	if (verdict == VERDICT_PENDING)
		return reply_provisional(MHD_HTTP_TOO_MANY_REQUESTS,
					 "The password has not been checked yet. Try again.\n");
	/* Last, so that strangers cannot use up the allowance. */
	if (!take_token(guard))
		return reply_text(MHD_HTTP_TOO_MANY_REQUESTS, "Over the rate limit.\n");
	return reply_text(MHD_HTTP_OK, "");
}
