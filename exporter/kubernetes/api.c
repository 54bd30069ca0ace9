#include "exporter/kubernetes/api.h"

#include <curl/curl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "support/alloc.h"
#include "support/file.h"

enum {
	DOCUMENT_LIMIT_MIB = 64,
	TOKEN_LIMIT_BYTES = 64 << 10,
	CONNECT_SECONDS = 10,
	KEEPALIVE_SECONDS = 10,
	RETRY_AFTER_LIMIT_SECONDS = 300,
};

struct api {
	char *origin, *token_path, *authority_path;
	CURLM *multi;
	curl_off_t retry_after_seconds;
	atomic_bool cancelled;
};

struct transfer {
	const struct api_request *request;
	CURL *curl;
	struct buffer pending;
	enum api_result result;
	struct error *err;
	char curl_error[CURL_ERROR_SIZE];
};

const char *text_at(const json_t *object, const char *const *keys)
{
	for (; *keys; keys++)
		object = json_object_get(object, *keys);
	return json_is_string(object) ? json_string_value(object) : "";
}

struct api *api_new(const char *host, const char *port, const char *account_folder,
		    struct error *err)
{
	CURLM *multi = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? curl_multi_init() : NULL;

	if (!multi) {
		error_set(err, "cannot start libcurl; check the limits on memory and open files");
		return NULL;
	}
	struct api *api = xcalloc(1, sizeof(*api));

	api->origin =
		xasprintf(strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
	api->token_path = xasprintf("%s/token", account_folder);
	api->authority_path = xasprintf("%s/ca.crt", account_folder);
	api->multi = multi;
	return api;
}

void api_free(struct api *api)
{
	curl_multi_cleanup(api->multi);
	curl_global_cleanup();
	free(api->origin);
	free(api->token_path);
	free(api->authority_path);
	free(api);
}

static long status_of(const struct transfer *transfer)
{
	long status = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static json_t *take_pending(struct transfer *transfer, json_error_t *problem)
{
	size_t length = transfer->pending.length;
	/* A NUL in one pod's annotation must not cost every pod its names. */
	json_t *document =
		json_loadb(buffer_text(&transfer->pending), length, JSON_ALLOW_NUL, problem);

	buffer_free(&transfer->pending);
	return document;
}

static void deliver(struct transfer *transfer)
{
	const struct api_request *request = transfer->request;
	json_error_t problem;
	json_t *document = take_pending(transfer, &problem);

	if (document) {
		transfer->result = request->receive(request->context, document, transfer->err);
	} else {
		error_set(transfer->err, "the reply is not JSON: %s", problem.text);
		transfer->result = API_STALE;
	}
	json_decref(document);
}

static size_t receive_bytes(char *bytes, size_t one, size_t count, void *context)
{
	struct transfer *transfer = context;
	bool by_line = transfer->request->stream_began && status_of(transfer) == 200;

	for (char *end = bytes + one * count; bytes < end && transfer->result == API_DONE;) {
		char *newline = by_line ? memchr(bytes, '\n', end - bytes) : NULL;
		char *next = newline ? newline + 1 : end;

		buffer_add(&transfer->pending, bytes, next - bytes);
		bytes = next;
		if (transfer->pending.length > (size_t)DOCUMENT_LIMIT_MIB << 20) {
			error_set(transfer->err, "the reply is over %d MiB", DOCUMENT_LIMIT_MIB);
			transfer->result = API_STALE;
		} else if (newline) {
			deliver(transfer);
		}
	}
	return transfer->result == API_DONE ? count : 0;
}

static size_t receive_header(char *line, size_t one, size_t count, void *context)
{
	struct transfer *transfer = context;
	const struct api_request *request = transfer->request;

	if (request->stream_began && *line == '\r' && status_of(transfer) == 200)
		request->stream_began(request->context);
	return one * count;
}

static void configure(const struct api *api, struct transfer *transfer, const char *token)
{
	char *url = xasprintf("%s%s", api->origin, transfer->request->path);
	CURL *curl = transfer->curl;

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "pmu_exporter/" VERSION);
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
	curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
	/* The token goes to the cluster's own server only: no public authority, and no proxy. */
	curl_easy_setopt(curl, CURLOPT_CAINFO, api->authority_path);
	curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	/* Requests are minutes apart, and a new connection lets a load balancer move us. */
	curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, transfer->request->timeout_seconds);
	/* A quiet watch looks just like one whose server has lost power. */
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_SECONDS / 2);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->curl_error);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, receive_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive_bytes);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
	free(url);
}

/* Unlike curl_easy_perform, this can be woken by api_cancel. */
static CURLcode perform(struct api *api, CURL *curl)
{
	int running = 0, queued;

	curl_multi_add_handle(api->multi, curl);
	while (!api->cancelled && curl_multi_perform(api->multi, &running) == CURLM_OK && running)
		curl_multi_poll(api->multi, NULL, 0, 60 * 1000, NULL);

	const CURLMsg *message = curl_multi_info_read(api->multi, &queued);
	CURLcode code = message ? message->data.result : CURLE_ABORTED_BY_CALLBACK;

	curl_multi_remove_handle(api->multi, curl);
	return code;
}

static enum api_result explain_refusal(struct transfer *transfer)
{
	long status = status_of(transfer);
	json_t *reply = take_pending(transfer, NULL);

	error_set(transfer->err, "HTTP %ld %.500s%s", status, TEXT_AT(reply, "message"),
		  status == 401	  ? "; check the service account's token"
		  : status == 403 ? "; let the service account list and watch pods"
				  : "");
	json_decref(reply);
	/* 504 is also the answer to a version from the future, as after etcd was restored. */
	return status == 410 || status == 504 ? API_STALE : API_FAILED;
}

static enum api_result conclude(struct transfer *transfer, CURLcode code)
{
	if (transfer->result != API_DONE)
		return transfer->result;
	if (code != CURLE_OK) {
		error_set(transfer->err, "%s",
			  *transfer->curl_error ? transfer->curl_error : curl_easy_strerror(code));
		return API_FAILED;
	}
	if (status_of(transfer) != 200)
		return explain_refusal(transfer);
	/* Half a line at a stream's end is dropped: the next watch starts before that event. */
	if (!transfer->request->stream_began)
		deliver(transfer);
	return transfer->result;
}

enum api_result api_get(struct api *api, const struct api_request *request, struct error *err)
{
	struct transfer transfer = { .request = request, .curl = curl_easy_init(), .err = err };
	enum api_result result = API_FAILED;
	struct buffer token = { 0 };

	if (file_read(api->token_path, TOKEN_LIMIT_BYTES, &token, err)) {
		token.data[strcspn(token.data, " \r\n")] = '\0';
		configure(api, &transfer, token.data);
		result = conclude(&transfer, perform(api, transfer.curl));
		curl_easy_getinfo(transfer.curl, CURLINFO_RETRY_AFTER, &api->retry_after_seconds);
	}
	if (result != API_DONE)
		error_prefix(err, "%s", api->origin);
	curl_easy_cleanup(transfer.curl);
	buffer_free(&transfer.pending);
	buffer_free(&token);
	return result;
}

bool api_pause(struct api *api, double seconds)
{
	seconds = fmax(seconds, fmin(api->retry_after_seconds, RETRY_AFTER_LIMIT_SECONDS));
	api->retry_after_seconds = 0;
	if (!api->cancelled)
		curl_multi_poll(api->multi, NULL, 0, (int)(seconds * 1000), NULL);
	return !api->cancelled;
}

void api_cancel(struct api *api)
{
	api->cancelled = true;
	curl_multi_wakeup(api->multi);
}

bool api_cancelled(struct api *api)
{
	return api->cancelled;
}
