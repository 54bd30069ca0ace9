#include "exporter/cgroups/selection.h"

#include <fnmatch.h>

static bool matches_any(const struct strings *globs, const char *path, int flags)
{
	/* systemd's names hold backslashes, which users paste as they are. */
	for (size_t i = 0; i < globs->count; i++)
		if (fnmatch(globs->items[i], path, FNM_PATHNAME | FNM_NOESCAPE | flags) == 0)
			return true;
	return false;
}

bool selection_wants(const struct config *config, const char *path)
{
	struct cgroup_name name;

	if (!path[1])
		return true;
	if (matches_any(&config->cgroup_exclude, path, FNM_LEADING_DIR))
		return false;
	if (config->cgroup_include.count)
		return matches_any(&config->cgroup_include, path, 0);
	cgroup_name_parse(path, &name);
	return cgroup_selected_by_default(path, &name);
}

static bool same_labels(const struct labels *a, const struct labels *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (strcmp(a->items[i].name, b->items[i].name) != 0 ||
		    strcmp(a->items[i].value, b->items[i].value) != 0)
			return false;
	return a->count == b->count;
}

struct subject *selection_name(const struct config *config, struct pods *pods, const char *path,
			       struct subject *former)
{
	struct labels labels = { 0 }, info = { 0 };
	struct buffer text = { 0 };
	struct subject *subject = NULL;
	struct cgroup_name name;

	cgroup_name_parse(path, &name);
	if (pods && name.pod_uid[0] && !pods_name(pods, &name, &config->pod_labels, &labels, &info))
		return NULL;
	text_add_valid_utf8(&text, path);
	buffer_text(&text);
	labels_add(&info, "runtime", name.runtime ? name.runtime : "");
	labels_add(&info, "container_id", name.container_id);
	if (!labels_get(&info, "pod_uid"))
		labels_add(&info, "pod_uid", name.pod_uid);
	labels_add(&info, "unit", name.kind == CGROUP_SERVICE ? strrchr(text.data, '/') + 1 : "");
	if (!former || !same_labels(&former->labels, &labels))
		subject = subject_new(SCOPE_CGROUP, text.data, &labels, &info);
	else
		subject = same_labels(&former->info, &info) ? subject_hold(former)
							    : subject_with_info(former, &info);
	labels_free(&labels);
	labels_free(&info);
	buffer_free(&text);
	return subject;
}
