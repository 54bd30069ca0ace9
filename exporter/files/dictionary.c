#include "exporter/files/dictionary.h"

#include "support/alloc.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t hash_text(const char *text, size_t length)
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

/* Its number plus one; or 0, with the key that is free for it. */
static uintptr_t find(const struct dictionary *dictionary, const char *text, size_t length,
		      uint64_t *key)
{
	for (*key = hash_text(text, length);; ++*key) {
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
