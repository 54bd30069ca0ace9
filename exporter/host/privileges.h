/* privileges.h - gives up the capabilities that a running daemon has no use for. */
#pragma once

#include "exporter/host/host.h"
#include "support/error.h"

/* Capabilities belong to a thread, so this is called before there is a second one. */
bool privileges_drop(const struct host *host, const char *listen_address, struct error *err);
