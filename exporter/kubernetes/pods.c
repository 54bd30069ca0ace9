#include "exporter/kubernetes/pods.h"

#include <curl/curl.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#include "exporter/host/log.h"
#include "exporter/kubernetes/api.h"
#include "exporter/kubernetes/directory.h"
#include "support/alloc.h"
#include "support/thread.h"

#define ACCOUNT_FOLDER "/var/run/secrets/kubernetes.io/serviceaccount"
#define SHORTEST_PAUSE_SECONDS 0.1
#define LONGEST_PAUSE_SECONDS 15.0

enum {
	PAGE_PODS = 250,
	LIST_SECONDS = 70,   /* the server gives up after 60 */
	WATCH_SECONDS = 300, /* and up to twice that, so that nodes do not return together */
	STEADY_SECONDS = 10, /* a watch that lasted this long ends the back-off */
};

struct pods {
	struct api *api;
	struct directory *directory;
	char *node;
	pthread_t thread;
	atomic_bool listed, current;
	atomic_uint_fast64_t failures;

	/* The thread's own. */
	char *version;	    /* where the next watch starts; NULL until a list is complete */
	bool cache_doubted; /* a list from the server's cache could be too old to watch from */
	struct error last_logged;
};

struct listing {
	struct pods *pods;
	json_t *uids;
	char *version, *next_page;
};

static void set_text(char **field, const char *text)
{
	free(*field);
	*field = text && *text ? xstrdup(text) : NULL;
}

/* A random number from `least` to twice that. */
static double spread(double least)
{
	uint16_t bits;

	if (getrandom(&bits, sizeof(bits), GRND_NONBLOCK) < 0)
		bits = 0;
	return least * (1 + (double)bits / UINT16_MAX);
}

static void add_parameter(struct buffer *path, const char *before, const char *value)
{
	char *escaped = curl_easy_escape(NULL, value, 0);

	buffer_printf(path, "%s%s", before, escaped);
	curl_free(escaped);
}

/* `parameters` ends with the name of the one that gets `value`. */
static enum api_result get_pods(struct pods *pods, struct api_request request,
				const char *parameters, const char *value, struct error *err)
{
	struct buffer path = { 0 };

	add_parameter(&path, "/api/v1/pods?fieldSelector=spec.nodeName%3D", pods->node);
	/* Finished pods have no cgroups, and thousands can pile up on a node that runs Jobs. */
	buffer_add_text(&path, ",status.phase!%3DSucceeded,status.phase!%3DFailed");
	buffer_printf(&path, "&limit=%d", PAGE_PODS);
	add_parameter(&path, parameters, value);
	request.path = buffer_text(&path);
	enum api_result result = api_get(pods->api, &request, err);

	buffer_free(&path);
	return result;
}

static void note_success(void *context)
{
	struct pods *pods = context;

	if (!atomic_exchange(&pods->current, true))
		log_info("Kubernetes: following the pods of node %s", pods->node);
	pods->last_logged.text[0] = '\0';
}

static void note_failure(struct pods *pods, const struct error *err)
{
	pods->current = false;
	pods->failures++;
	if (strcmp(err->text, pods->last_logged.text) != 0)
		log_warn("Kubernetes: new containers wait for their names: %s", err->text);
	pods->last_logged = *err;
}

static enum api_result receive_page(void *context, json_t *page, struct error *err)
{
	struct listing *listing = context;
	const json_t *pod;
	size_t i;

	set_text(&listing->version, TEXT_AT(page, "metadata", "resourceVersion"));
	set_text(&listing->next_page, TEXT_AT(page, "metadata", "continue"));
	if (!listing->version) {
		error_set(err, "the reply is no list of pods; check KUBERNETES_SERVICE_HOST");
		return API_FAILED;
	}
	json_array_foreach(json_object_get(page, "items"), i, pod) {
		directory_put(listing->pods->directory, pod);
		json_object_set_new(listing->uids, TEXT_AT(pod, "metadata", "uid"), json_null());
	}
	return API_DONE;
}

static enum api_result list(struct pods *pods, struct error *err)
{
	struct listing listing = { .pods = pods, .uids = json_object() };
	struct api_request request = { .timeout_seconds = LIST_SECONDS,
				       .receive = receive_page,
				       .context = &listing };
	/* Version 0 is served from the server's cache, which spares etcd when all nodes start. */
	enum api_result result =
		get_pods(pods, request, "&resourceVersion=", pods->cache_doubted ? "" : "0", err);

	while (result == API_DONE && listing.next_page)
		result = get_pods(pods, request, "&continue=", listing.next_page, err);
	if (result == API_DONE) {
		directory_keep_only(pods->directory, listing.uids);
		set_text(&pods->version, listing.version);
		pods->listed = true;
	}
	json_decref(listing.uids);
	free(listing.version);
	free(listing.next_page);
	malloc_trim(0); /* a parsed list is by far this thread's largest use of memory */
	return result;
}

static enum api_result receive_event(void *context, json_t *event, struct error *err)
{
	const json_t *object = json_object_get(event, "object");
	const char *type = TEXT_AT(event, "type");
	const char *version = TEXT_AT(object, "metadata", "resourceVersion");
	struct pods *pods = context;

	if (strcmp(type, "ERROR") == 0 || !*version) {
		error_set(err, "the watch broke off: %.500s", TEXT_AT(object, "message"));
		return API_STALE;
	}
	if (strcmp(type, "ADDED") == 0 || strcmp(type, "MODIFIED") == 0)
		directory_put(pods->directory, object);
	else if (strcmp(type, "DELETED") == 0)
		directory_remove(pods->directory, object);
	set_text(&pods->version, version);
	return API_DONE;
}

static enum api_result watch(struct pods *pods, struct error *err)
{
	long seconds = lround(spread(WATCH_SECONDS));
	struct api_request request = { .timeout_seconds = seconds + LIST_SECONDS,
				       .stream_began = note_success,
				       .receive = receive_event,
				       .context = pods };
	char *parameters = xasprintf(
		"&watch=true&allowWatchBookmarks=true&timeoutSeconds=%ld&resourceVersion=",
		seconds);
	enum api_result result = get_pods(pods, request, parameters, pods->version, err);

	free(parameters);
	return result;
}

static void *follow(void *context)
{
	struct pods *pods = context;
	double pause = SHORTEST_PAUSE_SECONDS / 2;

	do {
		struct error err;
		enum api_result result = pods->version ? API_DONE : list(pods, &err);

		if (result == API_DONE) {
			time_t began = time(NULL);

			result = watch(pods, &err);
			if (pods->current && time(NULL) - began >= STEADY_SECONDS)
				pause = SHORTEST_PAUSE_SECONDS / 2;
		}
		if (result == API_STALE) {
			set_text(&pods->version, NULL);
			pods->cache_doubted = true;
		}
		if (result != API_DONE && !api_cancelled(pods->api))
			note_failure(pods, &err);
		pause = fmin(2 * pause, LONGEST_PAUSE_SECONDS);
	} while (api_pause(pods->api, spread(pause)));
	return NULL;
}

static const char *environment(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

static void pods_free(struct pods *pods)
{
	api_free(pods->api);
	directory_free(pods->directory);
	free(pods->node);
	free(pods->version);
	free(pods);
}

bool pods_start(struct pods **out, struct error *err)
{
	const char *node = environment("PMU_EXPORTER_NODE_NAME", NULL);
	const char *host = environment("KUBERNETES_SERVICE_HOST", NULL);

	*out = NULL;
	/* Every pod has KUBERNETES_SERVICE_HOST, so that alone is no wish to ask the server. */
	if (!node) {
		if (host)
			log_info("Kubernetes: for pod names, set PMU_EXPORTER_NODE_NAME to this "
				 "node's");
		return true;
	}
	if (!host)
		return FAIL(err, "PMU_EXPORTER_NODE_NAME is set outside a pod; unset it, or set "
				 "KUBERNETES_SERVICE_HOST to the API server's address");
	struct api *api = api_new(host, environment("KUBERNETES_SERVICE_PORT", "443"),
				  environment("PMU_EXPORTER_SERVICE_ACCOUNT", ACCOUNT_FOLDER), err);

	if (!api)
		return false;
	struct pods *pods = xcalloc(1, sizeof(*pods));

	pods->api = api;
	pods->directory = directory_new();
	pods->node = xstrdup(node);
	int failure = thread_start(&pods->thread, follow, pods);

	if (failure) {
		pods_free(pods);
		return FAIL(err, "cannot start a thread: %s; raise the limit on tasks",
			    strerror(failure));
	}
	*out = pods;
	return true;
}

void pods_stop(struct pods *pods)
{
	if (!pods)
		return;
	api_cancel(pods->api);
	pthread_join(pods->thread, NULL);
	pods_free(pods);
}

uint64_t pods_generation(struct pods *pods)
{
	return directory_generation(pods->directory);
}

bool pods_name(struct pods *pods, const struct cgroup_name *name, const struct strings *pod_labels,
	       struct labels *series, struct labels *info)
{
	const char *id = *name->container_id ? name->container_id : name->pod_uid;

	return *id && directory_name(pods->directory, id, pod_labels, series, info);
}

void pods_describe(struct pods *pods, struct snapshot *snapshot)
{
	static const struct vital_family up = { "pmu_exporter_kubernetes_up", VITAL_GAUGE,
						"Whether the watch on this node's pods works. "
						"Without it, new containers get no series." };
	static const struct vital_family known = { "pmu_exporter_kubernetes_pods", VITAL_GAUGE,
						   "This node's pods that have not finished." };
	static const struct vital_family failures = {
		"pmu_exporter_kubernetes_failures", VITAL_COUNTER,
		"Requests to the API server that failed or broke off."
	};

	snapshot_add_vital(snapshot, &up, pods->current);
	snapshot_add_vital(snapshot, &known,
			   pods->listed ? directory_pod_count(pods->directory) : NAN);
	snapshot_add_vital(snapshot, &failures, pods->failures);
}
