#include "exporter/report/run.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/report/tally.h"
#include "metrics/exposition.h"
#include "support/alloc.h"

/* The stacks follow the last frame, so the range is known by then. */
static void take_stack(void *context, const struct stack_samples *samples)
{
	struct run *run = context;

	if (samples->time >= run->first_time && samples->time <= run->last_time)
		profile_add(&run->profile, samples->stack, samples->count);
}

static void take_frame(struct run *run, const struct frame *frame, double end)
{
	if (!run->view->timeline.count) {
		run->from = run->whole ? 0 : end - frame->seconds;
		run->first_time = frame->time;
	}
	run->to = end;
	run->last_time = frame->time;
	tally_add(run->tally, frame, end);
}

static bool take_frames(struct run *run, struct error *err)
{
	const struct run_options *options = run->options;
	const struct frame *frame;
	size_t frame_count = 0;
	double end = 0;

	for (;; frame_count++) {
		if (!input_next(run->input, &frame, err))
			return false;
		if (!frame)
			break;
		end = frame->time - run->info->start;
		double middle = fmax(end - frame->seconds / 2, 0);

		if (middle >= options->from && middle < options->to)
			take_frame(run, frame, end);
		else
			run->whole = false;
	}
	if (frame_count == 1 && (options->from > 0 || isfinite(options->to)))
		return FAIL(err,
			    "%s has one interval only, so no part of it can be chosen; "
			    "leave out --from and --to, or run perf stat with -I",
			    run->name);
	if (!run->view->timeline.count)
		return FAIL(err, "%s has no interval between --from and --to; it covers 0 to %g s",
			    run->name, end);
	return true;
}

static bool check_selection(const struct run *run, struct error *err)
{
	const struct accounts *cgroups = &run->view->scopes[SCOPE_CGROUP];

	if (!run->options->cgroups.count || run->view->selection)
		return true;
	if (!cgroups->count)
		return FAIL(err, "%s has no cgroups; leave out --cgroup", run->name);
	return FAIL(err,
		    "no cgroup in %s matches --cgroup, which takes a whole path or LABEL=GLOB; "
		    "the busiest of its %zu is %s",
		    run->name, cgroups->count, cgroups->items[0]->subject->name);
}

struct run *run_read(const char *path, const struct run_options *options, struct error *err)
{
	struct run *run = xcalloc(1, sizeof(*run));
	struct input_options reading = { .model = options->model,
					 .on_stack = options->with_profile ? take_stack : NULL,
					 .context = run };
	struct buffer name = { 0 };
	bool ok = false;

	text_add_valid_utf8(&name, strcmp(path, "-") == 0 ? "standard input" : path);
	run->name = buffer_text(&name);
	run->options = options;
	run->whole = true;
	run->input = input_open(path, &reading, err);
	if (run->input) {
		run->info = input_info(run->input);
		run->view = view_new(run->info->catalog);
		run->view->dram_peak = options->dram_peak > 0
					       ? options->dram_peak
					       : run->info->dram_peak_bytes_per_second;
		run->tally = tally_new(run->view, &options->cgroups);
		ok = take_frames(run, err);
	}
	if (ok) {
		run->last = tally_finish(run->tally);
		profile_finish(&run->profile);
	}
	if (ok && check_selection(run, err))
		return run;
	run_free(run);
	return NULL;
}

void run_free(struct run *run)
{
	if (!run)
		return;
	snapshot_release(run->last);
	profile_free(&run->profile);
	view_free(run->view);
	tally_free(run->tally);
	input_close(run->input);
	free(run->name);
	free(run);
}

void run_write_openmetrics(struct buffer *out, const struct run *run)
{
	const struct view *view = run->view;
	const struct accounts *sockets = &view->scopes[SCOPE_SOCKET];
	struct snapshot *whole = snapshot_new(view->catalog, 1 + sockets->count);

	whole->source = "replay";
	whole->cgroup_method = run->last->cgroup_method;
	whole->detail[SCOPE_CPU].enabled = whole->detail[SCOPE_CGROUP].enabled = false;
	for (size_t i = 0; i < whole->series_count; i++) {
		const struct account *account =
			i ? sockets->items[i - 1] : view->scopes[SCOPE_NODE].items[0];
		enum scope scope = account->subject->scope;

		whole->series[i].subject = subject_hold(account->subject);
		for (size_t m = 0; m < view->catalog->metric_count; m++) {
			if (scope_has_metric(scope, &view->catalog->metrics[m]))
				whole->series[i].values[m] = account->values[m];
		}
	}
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		bool per_socket = view->catalog->metrics[m].family->per_socket;

		whole->absences[per_socket ? SCOPE_SOCKET : SCOPE_NODE][m] = view->absences[m];
	}
	exposition_write(out, whole, EXPOSITION_OPENMETRICS);
	snapshot_release(whole);
}
