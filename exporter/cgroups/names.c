#include "exporter/cgroups/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "support/alloc.h"

enum {
	CONTAINER_ID_LENGTH = 64,
	POD_UID_LENGTH = 36,
	STATIC_POD_HASH_LENGTH = 32,
};

static const char hex_digits[] = "0123456789abcdef";

/* What stands before the ID. The monitors' cgroups (crio-conmon-ID) match none of these. */
static const struct {
	const char *prefix, *runtime;
} runtimes[] = {
	{ "docker-", "docker" },
	{ "libpod-", "podman" },
	{ "libpod-payload-", "podman" },
	{ "cri-containerd-", "containerd" },
	{ "nerdctl-", "containerd" },
	{ "crio-", "cri-o" },
	{ "", NULL },
};

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), cut = strlen(suffix);

	if (length <= cut || strcmp(text + length - cut, suffix) != 0)
		return false;
	text[length - cut] = '\0';
	return true;
}

static void replace(char *text, char from, char to)
{
	while ((text = strchr(text, from)))
		*text = to;
}

static bool parse_container(char *part, struct cgroup_name *out)
{
	cut_suffix(part, ".scope");
	for (size_t i = 0; i < ARRAY_LEN(runtimes); i++) {
		size_t length = strlen(runtimes[i].prefix);

		if (strncmp(part, runtimes[i].prefix, length) != 0)
			continue;
		const char *id = part + length;

		if (strspn(id, hex_digits) == CONTAINER_ID_LENGTH && !id[CONTAINER_ID_LENGTH]) {
			memcpy(out->container_id, id, sizeof(out->container_id));
			out->runtime = runtimes[i].runtime;
			return true;
		}
	}
	return false;
}

/* "podUID" from the cgroupfs driver, or "ANCESTORS-podUID.slice" from systemd's. */
static void parse_pod(char *part, struct cgroup_name *out)
{
	if (cut_suffix(part, ".slice") && strchr(part, '-'))
		part = strrchr(part, '-') + 1;
	if (strncmp(part, "pod", 3) != 0)
		return;
	char *uid = part + 3;
	size_t length = strlen(uid);

	replace(uid, '_', '-');
	if ((length == POD_UID_LENGTH || length == STATIC_POD_HASH_LENGTH) &&
	    strspn(uid, "0123456789abcdef-") == length)
		memcpy(out->pod_uid, uid, length + 1);
}

static enum cgroup_kind parse_part(char *part, struct cgroup_name *out)
{
	char *colon = strchr(part, ':');

	if (cut_suffix(part, ".service"))
		return CGROUP_SERVICE;
	/* A runtime that was handed systemd's "SLICE:RUNTIME:ID" but uses cgroupfs itself. */
	if (colon) {
		*colon = '\0';
		parse_pod(part, out);
		part = colon + 1;
		replace(part, ':', '-');
	}
	if (parse_container(part, out))
		return CGROUP_CONTAINER;
	parse_pod(part, out);
	return CGROUP_OTHER;
}

void cgroup_name_parse(const char *path, struct cgroup_name *out)
{
	bool below_docker = false;

	*out = (struct cgroup_name){ .kind = CGROUP_OTHER };
	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");
		char part[NAME_MAX + 1];

		/* A container names its own children, so those names prove nothing. */
		if (out->kind == CGROUP_CONTAINER) {
			out->kind = CGROUP_OTHER;
			return;
		}
		snprintf(part, sizeof(part), "%.*s", (int)length, path);
		out->kind = parse_part(part, out);
		if (out->kind == CGROUP_CONTAINER && !out->runtime && below_docker)
			out->runtime = "docker";
		below_docker = strncmp(path, "docker/", length + 1) == 0;
		path += length;
	}
}

bool cgroup_selected_by_default(const char *path, const struct cgroup_name *name)
{
	return name->kind != CGROUP_OTHER || (path[1] && !strchr(path + 1, '/'));
}
