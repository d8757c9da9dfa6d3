/* Keeps a command's output from replacing something that it must not: a mistyped or forgotten
 * argument is all that it takes to name a kernel as the file to write. */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include "command.h"

/* From now on, notes every file that the invocation's context, or a copy of it, reads. */
void watch_files(invocation *call);
void stop_watching_files(invocation *call);

/* For a file that the command will open if it holds GPU code. A library or a thin archive that
 * refers to it then leaves it out, so that its code is checked once. */
void note_input(const invocation *call, const char *path);

/* Whether `path` names the invocation's first argument, by any name. */
bool is_first_input(const invocation *call, const char *path);

/* Whether the file at `path`, which may be NULL, may be replaced; both complain if not. Neither
 * may replace a file that was read, except that `fix` may write over its own input. A report may
 * not replace code either. Writing asks again, so calling these first only saves the user time. */
bool may_write_report(const invocation *call, const char *path);
/* Source never replaces machine code, nor an object source. */
bool may_write_code(const invocation *call, const char *path, bool is_object);

#endif
