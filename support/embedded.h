/* embedded.h - the source tree's data files (tables, the page), compiled into the binary. */
#pragma once

#include <stddef.h>

struct embedded_file {
	const char *path; /* from the root of the source tree */
	const char *data; /* followed by a NUL */
	const char *end;
};

extern const struct embedded_file embedded_files[]; /* sorted; ends with a NULL path */

const struct embedded_file *embedded_file(const char *path); /* or NULL */
/* The same in another such list. */
const struct embedded_file *embedded_file_among(const struct embedded_file *files,
						const char *path);
