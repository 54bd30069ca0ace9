/* The live page and the HTML report have the same style and script. The report carries them and
 * its data; the page asks for all three. */
#include "exporter/report/page.h"

#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "exporter/report/json.h"
#include "support/alloc.h"
#include "support/embedded.h"

#define ASSETS "exporter/report/assets/"
#define DRAWN_DIGITS JSON_REAL_PRECISION(5)

static void add_assets(struct buffer *out, const char *extension)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		if (strncmp(file->path, ASSETS, strlen(ASSETS)) == 0 &&
		    strcmp(strrchr(file->path, '.'), extension) == 0)
			buffer_add(out, file->data, file->end - file->data);
	}
}

static void add_base64(struct buffer *out, void *bytes, size_t count)
{
	gnutls_datum_t plain = { bytes, count }, encoded;

	if (gnutls_base64_encode2(&plain, &encoded) < 0)
		abort(); /* out of memory, as in support/alloc.h */
	buffer_add(out, encoded.data, encoded.size);
	gnutls_free(encoded.data);
}

static void allow_by_hash(struct buffer *policy, const char *kind, const struct buffer *text)
{
	unsigned char digest[32];

	gnutls_hash_fast(GNUTLS_DIG_SHA256, text->data, text->length, digest);
	buffer_printf(policy, "; %s 'sha256-", kind);
	add_base64(policy, digest, sizeof(digest));
	buffer_add_text(policy, "'");
}

#define DOCUMENT_START                                                               \
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"            \
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" \
	"<link rel=\"icon\" href=\"data:,\">\n<title>pmu_exporter</title>\n"
#define BODY_START "<body>\n<div id=\"app\"></div>\n"
#define BASE_POLICY "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:"

/* `data` is base64, so nothing in it can end its element. */
static void write_report(struct buffer *out, const char *data)
{
	struct buffer style = { 0 }, script = { 0 };

	add_assets(&style, ".css");
	add_assets(&script, ".js");
	buffer_add_text(out, DOCUMENT_START
			"<meta http-equiv=\"Content-Security-Policy\" content=\"" BASE_POLICY);
	allow_by_hash(out, "style-src", &style);
	allow_by_hash(out, "script-src", &script);
	buffer_printf(out,
		      "\">\n<style>%s</style>\n" BODY_START
		      "<noscript>This report needs JavaScript; --format text does not.</noscript>\n"
		      "<script id=\"data\" type=\"text/plain\">%s</script>\n<script>%s</script>\n",
		      buffer_text(&style), data, buffer_text(&script));
	buffer_free(&style);
	buffer_free(&script);
}

void report_write_html(struct buffer *out, const struct report *report)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
	struct buffer json = { 0 }, data = { 0 };

	if (!compressor)
		abort();
	json_write(&json, json_of_report(report, true), JSON_COMPACT | DRAWN_DIGITS);
	size_t room = libdeflate_gzip_compress_bound(compressor, json.length);
	void *packed = xcalloc(room, 1);

	add_base64(&data, packed,
		   libdeflate_gzip_compress(compressor, json.data, json.length, packed, room));
	write_report(out, buffer_text(&data));
	libdeflate_free_compressor(compressor);
	free(packed);
	buffer_free(&json);
	buffer_free(&data);
}

#define UNUSED __attribute__((unused))

/* Its links are relative, so that it works behind a proxy's path too. */
static bool write_page(struct buffer *body, const struct snapshot *snapshot UNUSED,
		       const char *subject UNUSED)
{
	buffer_add_text(body, DOCUMENT_START
			"<link rel=\"stylesheet\" href=\"page.css\">\n" BODY_START
			"<noscript>This page needs JavaScript. The values are also at "
			"<a href=\"metrics\">/metrics</a>.</noscript>\n"
			"<script src=\"page.js\"></script>\n");
	return true;
}

static bool write_style(struct buffer *body, const struct snapshot *snapshot UNUSED,
			const char *subject UNUSED)
{
	add_assets(body, ".css");
	return true;
}

static bool write_script(struct buffer *body, const struct snapshot *snapshot UNUSED,
			 const char *subject UNUSED)
{
	add_assets(body, ".js");
	return true;
}

static bool write_data(struct buffer *body, const struct snapshot *snapshot, const char *subject)
{
	json_write(body, json_of_snapshot(snapshot, subject), JSON_COMPACT | DRAWN_DIGITS);
	return true;
}

const struct http_route page_routes[] = {
	{ "/", "text/html; charset=utf-8",
	  BASE_POLICY "; script-src 'self'; style-src 'self'; connect-src 'self'; "
		      "frame-ancestors 'none'",
	  write_page },
	{ "/page.css", "text/css; charset=utf-8", NULL, write_style },
	{ "/page.js", "text/javascript; charset=utf-8", NULL, write_script },
	{ "/page.json", "application/json", NULL, write_data },
	{ 0 },
};
