/* Where a command's output goes. A regular file is replaced in one step once all of the new text
 * is safely on disk, and keeps its mode; until then, and on any failure, the old one is intact.
 * A file with several hard links then has the new text copied into it, so that all names get it. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "guard.h"

/* Writes all of the output through sink(user, ...). */
typedef waitless_status output_writer(invocation *call, void *subject, waitless_sink *sink,
                                      void *user);

/* To `path`, or standard output if it is NULL or "-". Both return false after complaining, as they
 * do if the guard forbids it. The first is for reports, and the second for source or objects. */
bool write_output(invocation *call, const char *path, output_writer *write, void *subject);
bool write_code(invocation *call, const char *path, bool is_object, output_writer *write,
                void *subject);
/* With no guard: for a file that was read, and that the user has asked to have brought up to date.
 */
bool rewrite_file(invocation *call, const char *path, output_writer *write, void *subject);

/* Flushes what was printed directly. Returns EXIT_CLEAN, or EXIT_TROUBLE after complaining. */
int finish_standard_output(void);

/* A sink for a FILE *. */
int stream_sink(void *stream, const char *data, size_t size);

#endif
