#include "exporter/files/event_name.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "exporter/files/span.h"
#include "support/alloc.h"

#define MODIFIERS "ukhpPGHSDIWebRX"

static bool are_modifiers(const char *text)
{
	return !text[strspn(text, MODIFIERS)];
}

/* Moves ":u" and the like from the end of `text` to `letters`. */
static void cut_modifiers(char *text, struct buffer *letters)
{
	for (char *colon; (colon = strrchr(text, ':')) && are_modifiers(colon + 1); *colon = '\0')
		buffer_add_text(letters, colon + 1);
}

static unsigned mode_of(const char *letters)
{
	unsigned mode =
		(strchr(letters, 'u') ? MODE_USER : 0) | (strchr(letters, 'k') ? MODE_KERNEL : 0);

	if (mode == (MODE_USER | MODE_KERNEL))
		mode = 0;
	else if (!mode && strchr(letters, 'h'))
		mode = MODE_HYPERVISOR;
	return mode | (strchr(letters, 'G') && !strchr(letters, 'H') ? MODE_GUEST : 0);
}

const char *mode_modifier(unsigned mode)
{
	static const char *const modifiers[] = { "uG", "kG", "hG", "G", "u", "k", "h", "" };
	int level = mode & MODE_USER ? 0 : mode & MODE_KERNEL ? 1 : mode & MODE_HYPERVISOR ? 2 : 3;

	return modifiers[level + (mode & MODE_GUEST ? 0 : 4)];
}

void event_name_parse(const char *text, struct event_name *out)
{
	struct buffer letters = { 0 };
	char *bare = xstrdup(text);

	cut_modifiers(bare, &letters);
	char *first = strchr(bare, '/'), *last = strrchr(bare, '/'), *tag = strstr(bare, " [");

	if (first != last && are_modifiers(last + 1)) {
		buffer_add_text(&letters, last + 1);
		last[1] = '\0';
		out->pmu = xstrndup(bare, first - bare);
		out->body = xstrndup(first + 1, last - first - 1);
	} else {
		out->pmu = tag ? xstrndup(tag + 2, strcspn(tag + 2, "]")) : xstrdup("");
		out->body = xstrndup(bare, tag ? (size_t)(tag - bare) : strlen(bare));
	}
	cut_modifiers(out->body, &letters);
	out->bare = bare;
	out->mode = mode_of(buffer_text(&letters));
	buffer_free(&letters);
}

void event_name_free(struct event_name *name)
{
	free(name->bare);
	free(name->pmu);
	free(name->body);
}

void pmu_stem(struct buffer *out, const char *pmu)
{
	size_t length = strcspn(pmu, "*?[");
	const char *last = memrchr(pmu, '_', length);

	if (last && (last + 1 == pmu + length || is_digit(last[1])))
		length = last - pmu;
	buffer_add(out, pmu, length);
}

bool domain_is_x86(const struct domain *domain)
{
	return domain->pmus.count && after_prefix(domain->pmus.items[0], "cpu");
}

static void add_term(struct strings *terms, const char *key, uint64_t value)
{
	if (value)
		*ARRAY_PUSH(terms->items, terms->count) = xasprintf("%s=%" PRIx64, key, value);
}

static void add_raw_terms(struct strings *terms, uint64_t code, bool x86)
{
	if (!x86 || code >> 36) {
		add_term(terms, x86 ? "config" : "event", code);
		return;
	}
	add_term(terms, "event", (code & 0xff) | code >> 32 << 8);
	add_term(terms, "umask", code >> 8 & 0xff);
	add_term(terms, "edge", code >> 18 & 1);
	add_term(terms, "any", code >> 21 & 1);
	add_term(terms, "inv", code >> 23 & 1);
	add_term(terms, "cmask", code >> 24 & 0xff);
}

static bool parse_whole(const char *text, int base, uint64_t *value)
{
	char *end;

	*value = strtoull(text, &end, base);
	return end > text && !*end;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *event_terms_canonical(const char *body, bool x86)
{
	struct strings terms = { 0 };
	struct buffer text = { 0 };
	char *copy = xstrdup(body), *rest = copy;

	for (char *c = copy; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	for (char *value; (value = strsep(&rest, ","));) {
		const char *key = strsep(&value, "=");
		uint64_t number = 1;

		if (!value && *key == 'r' && parse_whole(key + 1, 16, &number))
			add_raw_terms(&terms, number, x86);
		else if (!value ||
			 !parse_whole(value, after_prefix(value, "0x") ? 16 : 10, &number))
			add_term(&terms, key, 1);
		else if (strcmp(key, "period") != 0)
			add_term(&terms, key, number);
	}
	if (terms.count)
		qsort(terms.items, terms.count, sizeof(*terms.items), compare_texts);
	for (size_t i = 0; i < terms.count; i++)
		buffer_printf(&text, "%s,", terms.items[i]);
	strings_free(&terms);
	free(copy);
	return buffer_text(&text);
}
