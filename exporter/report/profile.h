/* profile.h - sampled stacks as a tree for the flame graph, and as totals for each function. */
#pragma once

#include "support/idmap.h"

enum {
	/* Past either limit, a stack's inner frames are left out of the tree. The functions' own
	 * figures stay whole. */
	PROFILE_MAX_DEPTH = 256,
	PROFILE_MAX_CALLS = 500000,
};

struct function {
	char *name;
	double self, total; /* samples in it, and in it or below it */
	size_t last_stack;  /* so that recursion counts once */
};

struct call {
	const struct function *function; /* NULL at the root */
	struct call *parent, *child, *sibling;
	double samples;
};

/* A zeroed struct is an empty profile. It must not move. */
struct profile {
	struct call root;
	struct function **functions; /* after profile_finish, by falling self */
	size_t function_count;
	struct call **calls;
	size_t call_count, stack_count;
	struct idmap functions_by_name, calls_by_place;
};

/* `stack` is folded: names from the outermost in, joined by ';'. */
void profile_add(struct profile *profile, const char *stack, double samples);
/* Sorts the functions, and each call's children by name. */
void profile_finish(struct profile *profile);
void profile_free(struct profile *profile);
