#include "support/embedded.h"

#include <string.h>

const struct embedded_file *embedded_file_among(const struct embedded_file *files, const char *path)
{
	for (const struct embedded_file *file = files; file->path; file++)
		if (strcmp(file->path, path) == 0)
			return file;
	return NULL;
}

const struct embedded_file *embedded_file(const char *path)
{
	return embedded_file_among(embedded_files, path);
}
