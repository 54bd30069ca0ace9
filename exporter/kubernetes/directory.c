#include "exporter/kubernetes/directory.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>

#include "exporter/kubernetes/api.h"
#include "exporter/kubernetes/workload.h"
#include "support/alloc.h"

/* JSON objects serve as the hash tables. They keep their keys in the order of insertion. */
struct directory {
	pthread_mutex_t lock;
	json_t *entries;  /* by ID: { series, info, pod_labels } */
	json_t *pods;	  /* by UID: the set of that pod's present IDs */
	json_t *departed; /* the set of IDs that no pod has any more */
	atomic_uint_fast64_t generation;
	atomic_size_t pod_count;
};

static const struct {
	const char *specs, *statuses;
} container_lists[] = {
	{ "containers", "containerStatuses" },
	{ "initContainers", "initContainerStatuses" }, /* sidecars too */
	{ "ephemeralContainers", "ephemeralContainerStatuses" },
};

struct directory *directory_new(void)
{
	struct directory *directory = xcalloc(1, sizeof(*directory));

	pthread_mutex_init(&directory->lock, NULL);
	directory->entries = json_object();
	directory->pods = json_object();
	directory->departed = json_object();
	return directory;
}

void directory_free(struct directory *directory)
{
	json_decref(directory->entries);
	json_decref(directory->pods);
	json_decref(directory->departed);
	pthread_mutex_destroy(&directory->lock);
	free(directory);
}

static json_t *new_entry(const json_t *pod, const char *container, const char *image)
{
	json_t *series = json_pack("{ssssss}", "namespace", TEXT_AT(pod, "metadata", "namespace"),
				   "pod", TEXT_AT(pod, "metadata", "name"), "container", container);
	struct labels workload = { 0 };

	workload_add_labels(pod, &workload);
	for (size_t i = 0; i < workload.count; i++)
		json_object_set_new(series, workload.items[i].name,
				    json_string(workload.items[i].value));
	labels_free(&workload);
	return json_pack("{sos{ssssss}}", "series", series, "info", "image", image, "qos_class",
			 TEXT_AT(pod, "status", "qosClass"), "pod_uid",
			 TEXT_AT(pod, "metadata", "uid"));
}

/* An ID keeps the names that it had at first. A pod may be orphaned, adopted or given another
 * image, but what already runs stays the same, and so must its series. */
static void put_entry(struct directory *directory, const char *id, const json_t *pod,
		      const char *container, const char *image)
{
	json_t *entry = json_object_get(directory->entries, id);
	json_t *labels = json_object_get(json_object_get(pod, "metadata"), "labels");

	if (!entry) {
		entry = new_entry(pod, container, image);
		json_object_set_new(directory->entries, id, entry);
	}
	labels = labels ? json_incref(labels) : json_object();
	directory->generation += !json_equal(labels, json_object_get(entry, "pod_labels"));
	json_object_set_new(entry, "pod_labels", labels);
	json_object_del(directory->departed, id);
}

/* The spec has the image as it was deployed; the status may have any alias, or a bare digest. */
static const char *image_of(const json_t *specs, const char *container)
{
	const json_t *spec;
	size_t i;

	json_array_foreach(specs, i, spec)
		if (strcmp(TEXT_AT(spec, "name"), container) == 0)
			return TEXT_AT(spec, "image");
	return "";
}

static void put_containers(struct directory *directory, const json_t *pod, json_t *ids)
{
	for (size_t list = 0; list < ARRAY_LEN(container_lists); list++) {
		const json_t *specs =
			json_object_get(json_object_get(pod, "spec"), container_lists[list].specs);
		const json_t *status, *statuses = json_object_get(json_object_get(pod, "status"),
								  container_lists[list].statuses);
		size_t i;

		json_array_foreach(statuses, i, status) {
			/* "RUNTIME://ID", once the container was created. */
			const char *slash = strrchr(TEXT_AT(status, "containerID"), '/');
			const char *name = TEXT_AT(status, "name");

			if (!slash)
				continue;
			put_entry(directory, slash + 1, pod, name, image_of(specs, name));
			json_object_set_new(ids, slash + 1, json_null());
		}
	}
}

/* Takes over `ids`. NULL removes the pod. */
static void replace_ids(struct directory *directory, const char *uid, json_t *ids)
{
	json_t *before = json_object_get(directory->pods, uid), *unused;
	const char *id;

	json_object_foreach(before, id, unused)
		if (!json_object_get(ids, id))
			json_object_set_new(directory->departed, id, json_null());
	if (ids)
		json_object_set_new(directory->pods, uid, ids);
	else
		json_object_del(directory->pods, uid);
	directory->pod_count = json_object_size(directory->pods);

	while (json_object_size(directory->departed) > DIRECTORY_DEPARTED_LIMIT) {
		const char *oldest = json_object_iter_key(json_object_iter(directory->departed));

		json_object_del(directory->entries, oldest);
		json_object_del(directory->departed, oldest);
		directory->generation++;
	}
}

void directory_put(struct directory *directory, const json_t *pod)
{
	const char *uid = TEXT_AT(pod, "metadata", "uid");
	/* The API has only a static pod's mirror, whose UID is not the one in the cgroup's path. */
	const char *mirrored =
		TEXT_AT(pod, "metadata", "annotations", "kubernetes.io/config.mirror");
	const char *pod_id = *mirrored ? mirrored : uid;
	json_t *ids = json_pack("{sn}", pod_id);

	pthread_mutex_lock(&directory->lock);
	put_entry(directory, pod_id, pod, "", "");
	put_containers(directory, pod, ids);
	replace_ids(directory, uid, ids);
	pthread_mutex_unlock(&directory->lock);
}

void directory_remove(struct directory *directory, const json_t *pod)
{
	pthread_mutex_lock(&directory->lock);
	replace_ids(directory, TEXT_AT(pod, "metadata", "uid"), NULL);
	pthread_mutex_unlock(&directory->lock);
}

void directory_keep_only(struct directory *directory, const json_t *uids)
{
	const char *uid;
	json_t *unused;
	void *next;

	pthread_mutex_lock(&directory->lock);
	json_object_foreach_safe(directory->pods, next, uid, unused)
		if (!json_object_get(uids, uid))
			replace_ids(directory, uid, NULL);
	pthread_mutex_unlock(&directory->lock);
}

static void add_all(struct labels *labels, json_t *object)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		labels_add(labels, name, json_string_value(value));
}

/* Keys such as a.b and a/b would get one name, so the later gains underscores. Each key takes its
 * name whether or not this pod has it, so that a name means the same key on every pod. */
static void add_pod_labels(struct labels *info, const json_t *labels, const struct strings *keys)
{
	struct strings taken = { 0 };
	struct buffer name = { 0 };

	for (size_t i = 0; i < keys->count; i++) {
		name.length = 0;
		buffer_add_text(&name, "label_");
		for (const char *at = keys->items[i]; *at; at++)
			buffer_add(&name, isalnum((unsigned char)*at) ? at : "_", 1);
		while (strings_contain(&taken, buffer_text(&name)))
			buffer_add_text(&name, "_");
		strings_add(&taken, name.data);
		labels_add(info, name.data, TEXT_AT(labels, keys->items[i]));
	}
	strings_free(&taken);
	buffer_free(&name);
}

bool directory_name(struct directory *directory, const char *id, const struct strings *pod_labels,
		    struct labels *series, struct labels *info)
{
	pthread_mutex_lock(&directory->lock);
	const json_t *entry = json_object_get(directory->entries, id);

	if (entry) {
		add_all(series, json_object_get(entry, "series"));
		add_all(info, json_object_get(entry, "info"));
		add_pod_labels(info, json_object_get(entry, "pod_labels"), pod_labels);
	}
	pthread_mutex_unlock(&directory->lock);
	return entry != NULL;
}

uint64_t directory_generation(struct directory *directory)
{
	return directory->generation;
}

size_t directory_pod_count(struct directory *directory)
{
	return directory->pod_count;
}
