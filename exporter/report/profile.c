#include "exporter/report/profile.h"

#include <stdlib.h>
#include <string.h>

#include "support/alloc.h"

static struct function *function_named(struct profile *profile, const char *name, size_t length)
{
	uint64_t key = idmap_key(name, length);
	struct function *function;

	for (; (function = idmap_get(&profile->functions_by_name, key)); key++) {
		if (strncmp(function->name, name, length) == 0 && !function->name[length])
			return function;
	}
	function = xcalloc(1, sizeof(*function));
	function->name = xstrndup(name, length);
	idmap_put(&profile->functions_by_name, key, function);
	return *ARRAY_PUSH(profile->functions, profile->function_count) = function;
}

static struct call *call_of(struct profile *profile, struct call *parent,
			    const struct function *function)
{
	uint64_t key = (uintptr_t)parent * UINT64_C(0x9e3779b97f4a7c15) ^ (uintptr_t)function;
	struct call *call;

	for (; (call = idmap_get(&profile->calls_by_place, key)); key++) {
		if (call->parent == parent && call->function == function)
			return call;
	}
	if (profile->call_count == PROFILE_MAX_CALLS)
		return NULL;
	call = xmemdup(&(struct call){ .function = function, .parent = parent }, sizeof(*call));
	idmap_put(&profile->calls_by_place, key, call);
	return *ARRAY_PUSH(profile->calls, profile->call_count) = call;
}

void profile_add(struct profile *profile, const char *stack, double samples)
{
	struct call *call = &profile->root;

	profile->stack_count++;
	call->samples += samples;
	for (size_t depth = 0;; depth++) {
		size_t length = strcspn(stack, ";");
		struct function *function = function_named(profile, stack, length);

		if (function->last_stack != profile->stack_count)
			function->total += samples;
		function->last_stack = profile->stack_count;
		call = call && depth < PROFILE_MAX_DEPTH ? call_of(profile, call, function) : NULL;
		if (call)
			call->samples += samples;
		if (!stack[length]) {
			function->self += samples;
			return;
		}
		stack += length + 1;
	}
}

static int hottest_first(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;

	if ((*a)->self != (*b)->self)
		return (*a)->self > (*b)->self ? -1 : 1;
	return strcmp((*a)->name, (*b)->name);
}

static int by_falling_name(const void *left, const void *right)
{
	const struct call *const *a = left, *const *b = right;

	return strcmp((*b)->function->name, (*a)->function->name);
}

void profile_finish(struct profile *profile)
{
	if (!profile->stack_count)
		return;
	qsort(profile->functions, profile->function_count, sizeof(*profile->functions),
	      hottest_first);
	qsort(profile->calls, profile->call_count, sizeof(*profile->calls), by_falling_name);
	for (size_t i = 0; i < profile->call_count; i++) {
		struct call *call = profile->calls[i];

		call->sibling = call->parent->child;
		call->parent->child = call;
	}
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->function_count; i++) {
		free(profile->functions[i]->name);
		free(profile->functions[i]);
	}
	for (size_t i = 0; i < profile->call_count; i++)
		free(profile->calls[i]);
	free(profile->functions);
	free(profile->calls);
	idmap_clear(&profile->functions_by_name);
	idmap_clear(&profile->calls_by_place);
}
