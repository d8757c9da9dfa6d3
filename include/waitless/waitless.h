/* libwaitless: checks, repairs and times the waits and hazards of AMD GPU machine code.
 *
 * An input (a file or a buffer) holds modules, and a module holds functions for one target. Work
 * is done a function at a time, through a context that holds the options and working memory:
 *
 *     waitless_context *context = waitless_context_new();
 *     waitless_open_memory(context, "kernel.s", text, size, &input);
 *     waitless_report_new(context, &report);
 *     waitless_check_input(context, input, report);
 *     waitless_report_write(context, report, WAITLESS_FORMAT_TEXT, sink, user);
 *
 * Errors.  The library never prints or exits. A call that can fail returns a status, and
 *          waitless_error() says why. After any failure, running out of memory included, every
 *          object can still be used and freed.
 * Threads. A context, and any object that a call changes, belongs to one thread at a time. Inputs
 *          and modules never change once open, and threads may share them.
 * Memory.  Every _free function accepts NULL. A string or structure that the library returns
 *          lasts as long as the object it came from. Later versions may add members at the end of
 *          a structure, so use the library's pointers and never make arrays of your own.
 */
#ifndef WAITLESS_WAITLESS_H
#define WAITLESS_WAITLESS_H

#include "base.h"
#include "buffer.h"
#include "check.h"
#include "context.h"
#include "diff.h"
#include "disassemble.h"
#include "fix.h"
#include "input.h"
#include "page.h"
#include "settings.h"
#include "timing.h"
#include "trace.h"

#endif
