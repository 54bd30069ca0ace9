/* text.h - lists of strings, lists of numbers, and suggestions for misspelt names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/buffer.h"

/* Owns its strings. A zeroed struct is an empty list. */
struct strings {
	char **items;
	size_t count;
};

void strings_add(struct strings *list, const char *text);
void strings_addf(struct strings *list, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
bool strings_contain(const struct strings *list, const char *text);
void strings_free(struct strings *list);

/* Keeps the nearest of the names offered, for "did you mean". Start with { .wanted = name }. */
struct suggestion {
	const char *wanted;
	const char *best; /* borrowed; NULL until a name was offered */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/* A set of CPU or model numbers, written as in sysfs: "0-3,8", also with 0x. */
enum {
	NUMBER_SET_LIMIT = 8192 /* the kernel's largest NR_CPUS */
};

struct number_set {
	uint64_t words[NUMBER_SET_LIMIT / 64];
};

bool number_set_parse(struct number_set *set, const char *text); /* adds to the set */
void number_set_add(struct number_set *set, int number);
bool number_set_has(const struct number_set *set, int number);
int number_set_next(const struct number_set *set, int from); /* -1 when there is no more */
int number_set_count(const struct number_set *set);
void number_set_keep(struct number_set *set, const struct number_set *allowed);

/* Appends `bytes` as valid UTF-8, one to one: a byte that is not part of a valid sequence
 * becomes U+FFFD and two hex digits, and so do the bytes of a U+FFFD that was there. */
void text_add_valid_utf8(struct buffer *out, const char *bytes);
