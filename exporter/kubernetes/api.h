/* api.h - requests to the Kubernetes API server with a service account's credentials. One thread
 * makes them; any thread may cancel. */
#pragma once

#include <jansson.h>

#include "support/error.h"

struct api;

enum api_result {
	API_DONE,
	API_FAILED, /* worth trying again as it was */
	API_STALE,  /* the place in the history is lost, so only a new list will do */
};

struct api_request {
	const char *path; /* with its query */
	long timeout_seconds;
	/* Set for a reply of one document a line. Called when the server has accepted. */
	void (*stream_began)(void *context);
	/* Borrows each document. Anything but API_DONE ends the request, and sets `err`. */
	enum api_result (*receive)(void *context, json_t *document, struct error *err);
	void *context;
};

/* `account_folder` holds `token` and `ca.crt`, which are read afresh for each request. */
struct api *api_new(const char *host, const char *port, const char *account_folder,
		    struct error *err);
void api_free(struct api *api);

enum api_result api_get(struct api *api, const struct api_request *request, struct error *err);

/* Waits that long, or longer if the last reply said Retry-After. False once cancelled. */
bool api_pause(struct api *api, double seconds);

/* Ends the present request or pause, and all later ones. */
void api_cancel(struct api *api);
bool api_cancelled(struct api *api);

/* The string at a path of keys, or "". */
#define TEXT_AT(object, ...) text_at((object), (const char *const[]){ __VA_ARGS__, NULL })
const char *text_at(const json_t *object, const char *const *keys);
