/* Where a command's output goes. A regular file is replaced in one step once all of the new text
 * is safely on disk, and keeps its mode; until then, and on any failure, the old one is intact. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "command.h"

/* Writes all of the output through sink(user, ...). */
typedef waitless_status output_writer(invocation *call, void *subject, waitless_sink *sink,
                                      void *user);

/* To `path`, or standard output if it is NULL or "-". Returns false after complaining. */
bool write_output(invocation *call, const char *path, output_writer *write, void *subject);

/* Whether `path` is one of the invocation's inputs; complains if so. */
bool would_overwrite_input(const invocation *call, const char *path);

/* Flushes what was printed directly. Returns EXIT_CLEAN, or EXIT_TROUBLE after complaining. */
int finish_standard_output(void);

/* A sink for a FILE *. */
int stream_sink(void *stream, const char *data, size_t size);

#endif
