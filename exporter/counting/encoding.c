#include "exporter/counting/encoding.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "exporter/counting/symbolic.h"
#include "support/alloc.h"
#include "support/file.h"

#define PMU_FOLDER "%s/bus/event_source/devices"

struct encoder {
	const struct host *host;
	const char *pmu;
	struct perf_event_attr *attr;
	struct error *err;
};

void pmus_matching(const struct host *host, const char *glob, struct strings *out)
{
	char *folder = xasprintf(PMU_FOLDER, host->paths.sysfs);
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		if (fnmatch(glob, entries[i]->d_name, FNM_PERIOD) == 0 &&
		    entries[i]->d_name[0] != '.')
			strings_add(out, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(folder);
}

static char *read_pmu_file(const struct host *host, const char *pmu, const char *folder,
			   const char *name)
{
	return file_read_text(PMU_FOLDER "/%s/%s%s", host->paths.sysfs, pmu, folder, name);
}

bool pmu_cpus(const struct host *host, const char *pmu, struct number_set *out)
{
	char *list = read_pmu_file(host, pmu, "", "cpumask");

	if (!list)
		list = read_pmu_file(host, pmu, "", "cpus");
	*out = (struct number_set){ 0 };
	bool found = list && number_set_parse(out, list);

	free(list);
	return found;
}

bool pmu_has_generic_driver(const struct host *host, const char *pmu)
{
	char *name = read_pmu_file(host, pmu, "caps/", "pmu_name");
	bool generic = name && strstr(name, "generic_arch");

	free(name);
	return generic;
}

static __u64 *config_field(struct perf_event_attr *attr, const char *name, size_t length)
{
	static const char *const names[] = { "config", "config1", "config2" };
	__u64 *fields[] = { &attr->config, &attr->config1, &attr->config2 };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (strlen(names[i]) == length && strncmp(names[i], name, length) == 0)
			return fields[i];
	return NULL;
}

/* `format` is as "config:0-7,32-35": the value's low bits go to the first range. */
static bool place_bits(struct perf_event_attr *attr, const char *format, uint64_t value)
{
	size_t length = strcspn(format, ":");
	__u64 *field = config_field(attr, format, length);
	struct number_set bits = { 0 };

	if (!field || !format[length] || !number_set_parse(&bits, format + length + 1))
		return false;
	for (int bit = 0; bit < 64; bit++) {
		if (!number_set_has(&bits, bit))
			continue;
		*field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
	}
	return value == 0;
}

static enum reason refuse(const struct encoder *encoder, const char *term, const char *complaint)
{
	error_set(encoder->err, "\"%s\" %s", term, complaint);
	return REASON_ERROR;
}

static bool is_raw_code(const char *text)
{
	size_t digits = *text == 'r' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;

	return digits && digits <= 16 && !text[1 + digits];
}

static enum reason apply_terms(const struct encoder *encoder, char *terms, bool named_events);

static enum reason apply_term(const struct encoder *encoder, char *term, bool named_events)
{
	char *text = term, *name = strsep(&text, "="), *end = NULL;
	size_t length = strlen(name);
	uint64_t value = 1;

	if (!length || *name == '.' ||
	    strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") !=
		    length)
		return refuse(encoder, name,
			      "is no term's name; write terms such as event=0xc0,umask=0x01");
	if (text && strcmp(name, "name") == 0)
		return REASON_NONE;
	if (text) {
		errno = 0;
		value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
		if (!isdigit((unsigned char)*text) || *end || errno)
			return refuse(encoder, text, "is no 64-bit number; write it as 12 or 0x0c");
	}
	__u64 *field = config_field(encoder->attr, name, length);

	if (field || (!text && is_raw_code(name))) {
		*(field ? field : &encoder->attr->config) =
			field ? value : strtoull(name + 1, NULL, 16);
		return REASON_NONE;
	}
	char *format = read_pmu_file(encoder->host, encoder->pmu, "format/", name);
	char *event = !format && !text && named_events
			      ? read_pmu_file(encoder->host, encoder->pmu, "events/", name)
			      : NULL;
	enum reason reason = REASON_NOT_SUPPORTED;

	if (event)
		reason = apply_terms(encoder, event, false);
	else if (!format)
		error_set(encoder->err,
			  "the PMU %s has no term or event \"%s\"; see its format and events in "
			  "sysfs",
			  encoder->pmu, name);
	else if (place_bits(encoder->attr, format, value))
		reason = REASON_NONE;
	else
		error_set(encoder->err, "%s=%s does not fit %s on the PMU %s; check the value",
			  name, text ? text : "1", format, encoder->pmu);
	free(format);
	free(event);
	return reason;
}

static enum reason apply_terms(const struct encoder *encoder, char *terms, bool named_events)
{
	enum reason reason = REASON_NONE;

	for (char *term; reason != REASON_ERROR && (term = strsep(&terms, ","));) {
		term += strspn(term, " ");
		/* In sysfs, "?" leaves the value to the user's own terms. */
		enum reason own = !named_events && strstr(term, "=?")
					  ? REASON_NONE
					  : apply_term(encoder, term, named_events);

		reason = own == REASON_NONE ? reason : own;
	}
	return reason;
}

static bool apply_modifiers(struct perf_event_attr *attr, const char *modifiers)
{
	if (!*modifiers || strspn(modifiers, "uk") != strlen(modifiers))
		return false;
	attr->exclude_user = !strchr(modifiers, 'u');
	attr->exclude_kernel = !strchr(modifiers, 'k');
	attr->exclude_hv = 1;
	return true;
}

static enum reason set_type(const struct encoder *encoder, const char *prefix)
{
	bool cache = strcmp(prefix, "hw_cache") == 0,
	     portable = cache || strcmp(prefix, "hardware") == 0;
	char *type = read_pmu_file(encoder->host, encoder->pmu, "", "type");
	__u64 number = type ? strtoul(type, NULL, 10) : PERF_TYPE_SOFTWARE;
	bool found = type || strcmp(encoder->pmu, "software") == 0;

	free(type);
	encoder->attr->type = !portable ? (__u32)number
			      : cache	? PERF_TYPE_HW_CACHE
					: PERF_TYPE_HARDWARE;
	/* A hybrid's portable events go to the performance cores unless they name their PMU. */
	if (portable && strncmp(encoder->pmu, "cpu_", 4) == 0)
		encoder->attr->config |= number << PERF_PMU_TYPE_SHIFT;
	if (!found)
		error_set(encoder->err, "this machine has no PMU %s", encoder->pmu);
	return found ? REASON_NONE : REASON_NOT_SUPPORTED;
}

static enum reason encode(const struct encoder *encoder, char *code)
{
	char *colon = strrchr(code, ':'), *terms = strchr(code, '/');
	const char *prefix = terms ? code : "";

	if (colon && apply_modifiers(encoder->attr, colon + 1))
		*colon = '\0';
	if (terms) {
		char *end = strchr(terms + 1, '/');

		if (terms == code || !end || (end[1] && !apply_modifiers(encoder->attr, end + 1)))
			return refuse(
				encoder, code,
				"is not of the form pmu/terms/, with at most u or k after it");
		*terms++ = *end = '\0';
	} else if (*code && !strpbrk(code, "=,") && !is_raw_code(code)) {
		char *event = *code != '.'
				      ? read_pmu_file(encoder->host, encoder->pmu, "events/", code)
				      : NULL;
		bool in_sysfs = event;

		free(event);
		if (!in_sysfs)
			return symbolic_encode(code, encoder->attr, encoder->err);
	} else if (!strchr(code, ',') && strchr(code, ':')) {
		return symbolic_encode(code, encoder->attr, encoder->err);
	}
	enum reason reason = apply_terms(encoder, terms ? terms : code, true);

	return reason == REASON_NONE ? set_type(encoder, prefix) : reason;
}

enum reason event_encode(const struct host *host, const char *pmu, const char *code,
			 struct perf_event_attr *attr, struct error *err)
{
	const struct encoder encoder = { host, pmu, attr, err };

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	if (strnlen(code, EVENT_CODE_MAX_LENGTH + 1) > EVENT_CODE_MAX_LENGTH) {
		error_set(err, "the code is longer than %d characters; shorten it",
			  EVENT_CODE_MAX_LENGTH);
		return REASON_ERROR;
	}
	char *copy = xstrdup(code);
	enum reason reason = encode(&encoder, copy);

	free(copy);
	return reason;
}
