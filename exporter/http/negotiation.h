/* negotiation.h - what a client's Accept and Accept-Encoding headers ask for. Either may be NULL.
 * Unknown types and parameters are skipped, so every client gets something. */
#pragma once

#include "metrics/exposition.h"

/* OpenMetrics only for a client that names it, and likes it no less than plain text. */
enum exposition_format negotiate_format(const char *accept);
bool negotiate_gzip(const char *accept_encoding);

const char *format_content_type(enum exposition_format format);
