/* idmap.h - a hash table from 64-bit keys to pointers, which it does not own. A zeroed struct is
 * an empty map. Nothing is removed singly: users clear it and put back what lives on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct idmap {
	struct idmap_slot *slots;
	size_t capacity, count;
};

void *idmap_get(const struct idmap *map, uint64_t key);
void idmap_put(struct idmap *map, uint64_t key, void *value); /* value is not NULL */
void idmap_clear(struct idmap *map);			      /* also releases its memory */

/* A key for a text. Two texts may share one, so users compare what they find. */
uint64_t idmap_key(const char *text, size_t length);
