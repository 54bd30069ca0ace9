/* page.h - the live page at "/", and the data that it asks for. */
#pragma once

#include "exporter/http/server.h"

extern const struct http_route page_routes[];
