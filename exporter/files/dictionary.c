#include "exporter/files/dictionary.h"

#include "support/alloc.h"

/* Its number plus one; or 0, with the key that is free for it. */
static uintptr_t find(const struct dictionary *dictionary, const char *text, size_t length,
		      uint64_t *key)
{
	for (*key = idmap_key(text, length);; ++*key) {
		uintptr_t found = (uintptr_t)idmap_get(&dictionary->numbers, *key);
		const char *known = found ? dictionary->texts.items[found - 1] : NULL;

		if (!known || (strncmp(known, text, length) == 0 && !known[length]))
			return found;
	}
}

size_t dictionary_add(struct dictionary *dictionary, const char *text, size_t length)
{
	struct strings *texts = &dictionary->texts;
	uint64_t key;
	uintptr_t found = find(dictionary, text, length, &key);

	if (found)
		return found - 1;
	*ARRAY_PUSH(texts->items, texts->count) = xstrndup(text, length);
	idmap_put(&dictionary->numbers, key, (void *)(uintptr_t)texts->count);
	return texts->count - 1;
}

bool dictionary_contains(const struct dictionary *dictionary, const char *text, size_t length)
{
	uint64_t key;

	return find(dictionary, text, length, &key);
}

void dictionary_clear(struct dictionary *dictionary)
{
	strings_free(&dictionary->texts);
	idmap_clear(&dictionary->numbers);
}
