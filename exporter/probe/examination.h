/* examination.h - runs the daemon's own collector for a moment under a load, and writes down what
 * it made of this machine. docs/troubleshooting.md describes the result. */
#pragma once

#include <jansson.h>

#include "config/config.h"
#include "exporter/host/host.h"

/* Shortens the configuration's interval and slices. */
json_t *examine_machine(const struct host *host, struct config *config, struct error *err);
