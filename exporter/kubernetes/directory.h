/* directory.h - the names of containers and pods, by the IDs in their cgroups' paths. Any thread
 * may call these. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "metrics/subject.h"
#include "support/text.h"

/* A container can outlive its pod's record, so this many of the latest departed keep their names.
 */
enum {
	DIRECTORY_DEPARTED_LIMIT = 512
};

struct directory;

struct directory *directory_new(void);
void directory_free(struct directory *directory);

/* Each borrows a Pod object of the API. */
void directory_put(struct directory *directory, const json_t *pod);
void directory_remove(struct directory *directory, const json_t *pod);
/* Removes the pods whose UIDs are not keys of that object. */
void directory_keep_only(struct directory *directory, const json_t *uids);

/* `id` is a container's ID or a pod's UID. Otherwise as pods_name. */
bool directory_name(struct directory *directory, const char *id, const struct strings *pod_labels,
		    struct labels *series, struct labels *info);
uint64_t directory_generation(struct directory *directory);
size_t directory_pod_count(struct directory *directory);
