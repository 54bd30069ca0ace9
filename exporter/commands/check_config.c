/* check-config: loads the configuration files as the daemon would, and counts nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "exporter/commands/commands.h"
#include "exporter/commands/options.h"
#include "exporter/counting/encoding.h"
#include "exporter/host/log.h"
#include "exporter/http/guard.h"
#include "support/alloc.h"

static const char usage[] =
	"Usage: pmu_exporter check-config [FILE] [--web.config.file FILE]\n"
	"Exits with 0, or names the first fault with its file, line and column.\n"
	"\n"
	"  --web.config.file FILE  check this file too, with its certificates\n"
	"  --path.sysfs DIR        whose PMUs the event codes are checked against (/sys)\n"
	"  --path.procfs DIR       whose CPU picks the table (/proc)\n";

/* The first PMU that would count the event, for the caller to free; NULL when there is none. */
static char *pmu_for(const struct host *host, const struct catalog *catalog,
		     const struct event *event)
{
	const struct strings *core_globs = &catalog->domains[event->domain].pmus;
	char *glob = event_code_pmu(event->code);
	struct strings found = { 0 };

	if (glob)
		pmus_matching(host, glob, &found);
	for (size_t i = 0; !glob && i < core_globs->count; i++)
		pmus_matching(host, core_globs->items[i], &found);
	char *pmu = found.count ? xstrdup(found.items[0]) : NULL;

	free(glob);
	strings_free(&found);
	return pmu;
}

/* A file may be meant for other machines, so what only this one lacks is no fault. */
static bool check_event(const struct host *host, const struct catalog *catalog,
			const struct event *event, const struct node *place, struct error *err)
{
	char *pmu = pmu_for(host, catalog, event);
	struct perf_event_attr attr = { 0 };
	struct error cause;
	enum reason reason = event_encode(host, pmu ?: "cpu", event->code, &attr, &cause);

	if (reason != REASON_NONE)
		node_error(place, err, "event %s: %s", event->name,
			   pmu || reason == REASON_ERROR
				   ? cause.text
				   : "this machine lacks its PMU, so only its form was checked");
	if (reason != REASON_NONE && reason != REASON_ERROR)
		log_warn("%s", err->text);
	free(pmu);
	return reason != REASON_ERROR;
}

static bool check_events(const struct host *host, const struct catalog *catalog, const char *name,
			 const char *text, struct error *err)
{
	struct node *document = text ? document_parse(name, text, strlen(text), err) : NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < catalog->event_count; i++) {
		const struct event *event = &catalog->events[i];
		const struct node *place = node_get(node_get(document, "events"), event->name);

		ok = !place || check_event(host, catalog, event, place, err);
	}
	document_free(document);
	return ok;
}

static bool check_settings(const char *path, const struct host_paths *paths, struct error *err)
{
	struct config *config = config_load(path, err);
	struct host host;

	host_inspect(&host, paths);
	struct catalog *catalog = config ? config_catalog(config, &host.identity, err) : NULL;
	bool ok = catalog && check_events(&host, catalog, config->name, config->text, err) &&
		  check_events(&host, catalog, config->table_name, config->table_text, err);

	if (ok)
		printf("%s is valid, with the CPU table %s\n", path, catalog->model);
	catalog_release(catalog);
	config_free(config);
	return ok;
}

static bool check_web_settings(const char *path, struct error *err)
{
	struct guard *guard = guard_new(path, -1, err);

	if (!guard)
		return false;
	printf("%s is valid\n", path);
	guard_free(guard);
	return true;
}

int command_check_config(int argc, char **argv)
{
	static const struct option options[] = {
		{ "web.config.file", required_argument, NULL, OPTION_FIRST_FREE },
		{ "path.sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "path.procfs", required_argument, NULL, OPTION_PROCFS },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct counting_options taken = { .paths = HOST_PATHS_DEFAULT };
	const char *web_path = NULL;
	struct error err;

	for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option == OPTION_FIRST_FREE)
			web_path = optarg;
		else if (!counting_options_take(&taken, option, optarg))
			return EXIT_USAGE;
	}
	const char *path = argv[optind];

	if (argc - optind > 1 || (!path && !web_path)) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if ((!path || check_settings(path, &taken.paths, &err)) &&
	    (!web_path || check_web_settings(web_path, &err)))
		return EXIT_SUCCESS;
	log_error("%s", err.text);
	return EXIT_FAILURE;
}
