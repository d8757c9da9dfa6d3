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

/* A sink for a FILE *. */
int stream_sink(void *stream, const char *data, size_t size);

#endif
