/* recording.h - the format of recordings, which docs/recordings.md describes. Every later release
 * must read what this one writes: add keys and kinds of record freely, and change anything else
 * only with the version. */
#pragma once

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/buffer.h"

#define RECORDING_MAGIC "\x89PMUREC\n"

enum {
	RECORDING_VERSION = 1,
	RECORD_HEAD_BYTES = 5, /* its kind and its payload's length */
	RECORD_TAIL_BYTES = 4, /* a CRC-32 of the head and the payload */
	RECORD_MAX_BYTES = 256 << 20,
	RECORD_MAX_JSON_BYTES = 8 << 20,
	RECORDING_MAX_SLOTS = 1 << 18,
	RECORDING_MAX_STACK_BYTES = 64 << 10,
};

enum record_kind {
	RECORD_HEADER = 'H',
	RECORD_PLAN = 'P',
	RECORD_SUBJECT = 'S',
	RECORD_ADVICE = 'A',
	RECORD_FRAME = 'F',
	RECORD_STACK = 'K',
	RECORD_END = 'E',
};

enum {
	READING_HAS_VALUES = 1,
	READING_HAS_EXTRAPOLATED = 2,
};

static inline void put_varint(struct buffer *out, uint64_t value)
{
	unsigned char *start = (unsigned char *)buffer_reserve(out, 10), *at = start;

	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	out->length += at - start;
}

static inline void put_double(struct buffer *out, double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	bits = htole64(bits);
	buffer_add(out, &bits, sizeof(bits));
}

/* A count is exact. Times and estimates keep the 7 digits of a float. */
static inline void put_number(struct buffer *out, double value)
{
	float rounded = (float)value;
	uint32_t bits;

	memcpy(&bits, &rounded, sizeof(bits));
	if (value >= 0 && value < 0x1p62 && value == (double)(int64_t)value)
		put_varint(out, (uint64_t)(int64_t)value << 1);
	else
		put_varint(out, (uint64_t)bits << 1 | 1);
}

/* Reading past the end gives zeros, and sets `failed`. */
struct cursor {
	const unsigned char *at, *end;
	bool failed;
};

static inline uint64_t take_varint(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; cursor->at < cursor->end && shift < 64; shift += 7) {
		unsigned char byte = *cursor->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->failed = true;
	return 0;
}

static inline double take_double(struct cursor *cursor)
{
	uint64_t bits;
	double value;

	if (cursor->end - cursor->at < (ptrdiff_t)sizeof(bits)) {
		cursor->failed = true;
		return 0;
	}
	memcpy(&bits, cursor->at, sizeof(bits));
	cursor->at += sizeof(bits);
	bits = le64toh(bits);
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline double take_number(struct cursor *cursor)
{
	uint64_t code = take_varint(cursor);
	uint32_t bits = code >> 1;
	float rounded;

	if (!(code & 1))
		return (double)(int64_t)(code >> 1);
	memcpy(&rounded, &bits, sizeof(rounded));
	return isinf(rounded) ? NAN : rounded;
}
