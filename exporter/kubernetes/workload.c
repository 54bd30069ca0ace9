#include "exporter/kubernetes/workload.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "exporter/kubernetes/api.h"
#include "support/alloc.h"

enum {
	DAY_MINUTES = 24 * 60,
	YEAR_MINUTES = 366 * DAY_MINUTES,
};

/* Controllers that name each of their ReplicaSets NAME-HASH, and label its pods with the hash. */
static const struct {
	const char *kind, *hash_label;
} replica_set_owners[] = {
	{ "Deployment", "pod-template-hash" },
	{ "Rollout", "rollouts-pod-template-hash" },
};

static const json_t *controller_of(const json_t *metadata)
{
	const json_t *owner;
	size_t i;

	json_array_foreach(json_object_get(metadata, "ownerReferences"), i, owner)
		if (json_is_true(json_object_get(owner, "controller")))
			return owner;
	return NULL;
}

/* Cuts "-ending" off the name, if it is there. */
static bool cut_ending(char *name, const char *ending)
{
	size_t length = strlen(name), cut = strlen(ending) + 1;

	if (cut == 1 || length <= cut || name[length - cut] != '-' ||
	    strcmp(name + length - cut + 1, ending) != 0)
		return false;
	name[length - cut] = '\0';
	return true;
}

/* A CronJob names each Job NAME-MINUTES, after the time for which it was due. Other numbers, such
 * as a date or a build's, lie far from the pod's own time. */
static bool cut_schedule(char *job, const json_t *metadata)
{
	char *dash = strrchr(job, '-'), *end;
	struct tm created = { 0 };

	if (!dash || !strptime(TEXT_AT(metadata, "creationTimestamp"), "%Y-%m-%dT%T", &created))
		return false;
	long long due = strtoll(dash + 1, &end, 10), minute = timegm(&created) / 60;

	if (*end || due > minute + DAY_MINUTES || due < minute - YEAR_MINUTES)
		return false;
	*dash = '\0';
	return true;
}

/* For pods whose controller keeps no revisions: a checksum of what the containers run. The rest
 * of the spec differs among pods of one template. */
static void add_checksum(const json_t *pod, struct labels *labels)
{
	static const char *const fields[] = { "image", "command", "args", "env", "envFrom" };
	const json_t *container;
	uint32_t sum = 0;
	char text[9];
	size_t i;

	json_array_foreach(json_object_get(json_object_get(pod, "spec"), "containers"), i,
			   container)
		for (size_t f = 0; f < ARRAY_LEN(fields); f++) {
			char *value = json_dumps(json_object_get(container, fields[f]),
						 JSON_ENCODE_ANY | JSON_SORT_KEYS);

			sum = libdeflate_crc32(sum, value ? value : "-", value ? strlen(value) : 1);
			free(value);
		}
	snprintf(text, sizeof(text), "%08x", sum);
	labels_add(labels, "revision", text);
}

void workload_add_labels(const json_t *pod, struct labels *labels)
{
	const json_t *metadata = json_object_get(pod, "metadata"), *owner = controller_of(metadata);
	const char *kind = owner ? TEXT_AT(owner, "kind") : "Pod";
	const char *revision = TEXT_AT(metadata, "labels", "controller-revision-hash");
	bool is_static = strcmp(kind, "Node") == 0;
	char *name = xstrdup(TEXT_AT(owner && !is_static ? owner : metadata, "name"));

	if (is_static) {
		kind = "StaticPod";
		cut_ending(name, TEXT_AT(owner, "name"));
	} else if (strcmp(kind, "Job") == 0 && cut_schedule(name, metadata)) {
		kind = "CronJob";
	}
	for (size_t i = 0; i < ARRAY_LEN(replica_set_owners); i++) {
		const char *hash = TEXT_AT(metadata, "labels", replica_set_owners[i].hash_label);

		if (strcmp(kind, "ReplicaSet") == 0 && cut_ending(name, hash)) {
			kind = replica_set_owners[i].kind;
			revision = hash;
		}
	}
	labels_add(labels, "workload", name);
	labels_add(labels, "workload_kind", kind);
	if (*revision)
		labels_add(labels, "revision", revision);
	else
		add_checksum(pod, labels);
	free(name);
}
