/* Follows the API server as the daemon does. For each cgroup path on standard input it prints one
 * line of JSON with the names. The arguments are the pod labels to copy. */
#include <jansson.h>
#include <stdio.h>

#include "exporter/kubernetes/pods.h"

static json_t *take_labels(struct labels *labels)
{
	json_t *pairs = json_array();

	for (size_t i = 0; i < labels->count; i++)
		json_array_append_new(
			pairs, json_pack("[ss]", labels->items[i].name, labels->items[i].value));
	labels_free(labels);
	return pairs;
}

static void answer(struct pods *pods, const char *path, const struct strings *pod_labels)
{
	struct labels series = { 0 }, info = { 0 };
	json_int_t generation = (json_int_t)pods_generation(pods);
	struct cgroup_name name;

	cgroup_name_parse(path, &name);
	bool named = pods_name(pods, &name, pod_labels, &series, &info);
	json_t *reply = json_pack("{sbsososI}", "named", named, "series", take_labels(&series),
				  "info", take_labels(&info), "generation", generation);

	json_dumpf(reply, stdout, 0);
	json_decref(reply);
	puts("");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	struct strings pod_labels = { argv + 1, (size_t)argc - 1 };
	struct pods *pods;
	struct error err;
	char path[4096];

	if (!pods_start(&pods, &err)) {
		fprintf(stderr, "%s\n", err.text);
		return 1;
	}
	while (pods && scanf("%4095s", path) == 1)
		answer(pods, path, &pod_labels);
	pods_stop(pods);
	return 0;
}
