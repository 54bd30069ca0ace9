/* duration.h - lengths of time in a YAML file. config.h has the parser that flags share. */
#pragma once

#include "support/document.h"

bool duration_parse_within(const char *text, double least, double most, double *seconds,
			   struct error *err);
/* Like the functions of document.h. */
bool node_duration(const struct node *node, double least, double most, double *seconds,
		   struct error *err);
