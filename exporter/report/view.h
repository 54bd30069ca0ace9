/* view.h - the values of every subject over one period: the live window, or a file's run. It is
 * what verdicts, comparisons, the page and the reports work from. */
#pragma once

#include "exporter/report/caption.h"
#include "exporter/report/timeline.h"
#include "metrics/snapshot.h"

struct account {
	struct subject *subject;
	/* For each metric. A mere counter's gauge is its rate per second. The node also has the
	 * sum of the sockets' rates. A live view's totals go back to the exporter's start. */
	struct value *values;
	double user_seconds, system_seconds, online_seconds; /* a CPU's; all 0 when unknown */
	struct track track;
	struct account *older;
};

struct accounts {
	struct account **items;
	size_t count;
};

struct view {
	struct catalog *catalog;
	struct caption *captions; /* for each metric */
	struct absence *absences; /* for each metric: why the node, or the sockets, lack it */
	int busy, cycles;	  /* those metrics, or NO_INDEX */
	double seconds;		  /* 0 when unknown */
	double dram_peak;	  /* a socket's, in bytes per second; 0 when unknown */
	bool live, busy_time_in_ticks;
	struct accounts scopes[SCOPE_COUNT]; /* cgroups, busiest first; others, by number */
	struct account *selection;	     /* the sum of the cgroups asked for, or NULL */
	struct account *newest;	  /* of all accounts, which are chained through `older` */
	struct timeline timeline; /* empty in a live view */
};

struct view *view_new(struct catalog *catalog);
struct view *view_of_snapshot(const struct snapshot *snapshot);
void view_free(struct view *view); /* accepts NULL */

/* With every value absent. It holds `subject`, and the view owns it. */
struct account *account_new(struct view *view, struct subject *subject);
/* Lists it under its subject's scope. */
void view_add(struct view *view, struct account *account);
/* Once the accounts have their values: takes the absences from `latest`, and sorts. */
void view_finish(struct view *view, const struct snapshot *latest);

/* What a report is about: the selection, or else the node. */
const struct account *view_focus(const struct view *view);
/* The gauge, or for a mere counter the rate, of a count made over `seconds`. */
double view_gauge(const struct view *view, size_t metric, double total, double basis,
		  double seconds);
/* Whether the node has the sum of this metric over the sockets. */
bool view_sums_sockets(const struct view *view, size_t metric);
/* Of a socket, the share of its peak bandwidth in use; of others, the highest such. Or NaN. */
double view_dram_utilisation(const struct view *view, const struct account *account);
/* The share of a domain's slots that went to the sibling thread; 0 when the CPU does not say. */
double view_sibling_share(const struct view *view, const struct account *account, int domain);
/* The metric with this id, of the core domain's own type or of no type; or NO_INDEX. */
int view_find(const struct view *view, const char *id, int domain);
/* The root counts all slots, and is not shown. */
bool view_is_tree_root(const struct view *view, size_t metric);
/* Whether to tell a person that the metric is absent. What a CPU never has is no news. */
bool view_misses(const struct view *view, size_t metric);

/* Shares of the time that a CPU was online. */
struct cpu_times {
	double user, system, idle;
};

struct cpu_times account_times(const struct account *cpu); /* NaN when unknown */
