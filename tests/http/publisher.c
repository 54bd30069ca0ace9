/* publisher - the real HTTP server, with snapshots on command.
 *
 *   publisher ADDRESS [WEB_CONFIG_FILE]
 *
 * It prints its URL. Each input line "CGROUPS SECONDS" publishes a snapshot that stays fresh for
 * that long, and is answered with the snapshot's number, which is also the node's count of page
 * faults. */
#include <stdio.h>
#include <stdlib.h>

#include "exporter/http/server.h"
#include "exporter/kernel/kernel.h"

static struct subject *container(size_t number)
{
	struct labels labels = { 0 };
	char path[256], pod[64];

	snprintf(path, sizeof(path),
		 "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod%032zx.slice/"
		 "cri-containerd-%064zx.scope",
		 number, number);
	snprintf(pod, sizeof(pod), "checkout-7d9c6b5f4-%05zu", number);
	labels_add(&labels, "namespace", "shop");
	labels_add(&labels, "pod", pod);
	struct subject *subject = subject_new(SCOPE_CGROUP, path, &labels, NULL);

	labels_free(&labels);
	return subject;
}

static struct snapshot *make_snapshot(struct catalog *catalog, size_t cgroups, int number)
{
	struct snapshot *snapshot = snapshot_new(catalog, cgroups + 1);

	snapshot->source = "software";
	for (size_t i = 0; i <= cgroups; i++) {
		struct series *series = &snapshot->series[i];

		series->subject = i ? container(i) : subject_new(SCOPE_NODE, "", NULL, NULL);
		for (size_t m = 0; m < catalog->metric_count; m++)
			if (catalog->metrics[m].domain == SOFTWARE_DOMAIN)
				series->values[m].total = number + 7919.0 * i * (m + 1);
	}
	return snapshot;
}

static bool write_page(struct buffer *body, const struct snapshot *snapshot, const char *subject)
{
	buffer_printf(body, "%zu series, about %s", snapshot->series_count, subject ?: "all");
	return !subject || strcmp(subject, "nobody") != 0;
}

static void obey(struct http_server *server, struct catalog *catalog)
{
	char line[64];

	for (int number = 1; fgets(line, sizeof(line), stdin); number++) {
		char *seconds;
		struct snapshot *snapshot =
			make_snapshot(catalog, strtoul(line, &seconds, 10), number);

		http_server_describe(server, snapshot);
		http_server_publish(server, snapshot, kernel_now() + strtod(seconds, NULL));
		snapshot_release(snapshot);
		printf("%d\n", number);
	}
}

int main(int argc, char **argv)
{
	static const struct http_route routes[] = {
		{ "/", "text/html", "default-src 'self'", write_page },
		{ "/data", "application/json", NULL, write_page },
		{ 0 },
	};
	const struct http_options options = { argv[1], argc > 2 ? argv[2] : NULL, routes };
	struct error err;
	struct catalog *catalog =
		catalog_new(&(struct catalog_options){ .model = "generic" }, &err);
	struct http_server *server = catalog ? http_server_start(&options, &err) : NULL;

	setlinebuf(stdout);
	if (server) {
		puts(http_server_url(server));
		obey(server, catalog);
	} else {
		fprintf(stderr, "%s\n", err.text);
	}
	http_server_stop(server);
	catalog_release(catalog);
	return server ? EXIT_SUCCESS : EXIT_FAILURE;
}
