#include "support/idmap.h"

#include <stdlib.h>
#include <string.h>

#include "support/alloc.h"

struct idmap_slot {
	uint64_t key;
	void *value;
};

static struct idmap_slot *find_slot(const struct idmap *map, uint64_t key)
{
	size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;

	for (;; at++) {
		struct idmap_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->value || slot->key == key)
			return slot;
	}
}

void *idmap_get(const struct idmap *map, uint64_t key)
{
	return map->capacity ? find_slot(map, key)->value : NULL;
}

void idmap_put(struct idmap *map, uint64_t key, void *value)
{
	if (2 * map->count >= map->capacity) {
		struct idmap old = *map;

		map->capacity = old.capacity ? 2 * old.capacity : 64;
		map->slots = xcalloc(map->capacity, sizeof(*map->slots));
		for (size_t i = 0; i < old.capacity; i++)
			if (old.slots[i].value)
				*find_slot(map, old.slots[i].key) = old.slots[i];
		free(old.slots);
	}
	struct idmap_slot *slot = find_slot(map, key);

	map->count += !slot->value;
	*slot = (struct idmap_slot){ key, value };
}

void idmap_clear(struct idmap *map)
{
	free(map->slots);
	*map = (struct idmap){ 0 };
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

uint64_t idmap_key(const char *text, size_t length)
{
	uint64_t hash = length, word = 0;

	for (; length >= sizeof(word); text += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; length--;)
		word = word << 8 | (unsigned char)text[length];
	return mix(hash, word);
}
