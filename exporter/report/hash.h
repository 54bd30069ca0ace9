/* hash.h - keys for support/idmap.h. Users compare what they find, and on a collision try the next
 * key. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* FNV-1a. */
static inline uint64_t hash_bytes(const void *bytes, size_t count)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < count; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
	return hash;
}
