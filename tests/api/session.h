/* One use of every part of the public API, for the tests that repeat it under stress. */
#ifndef TESTS_API_SESSION_H
#define TESTS_API_SESSION_H

#include <waitless/waitless.h>

/* Two functions with loops, a missing wait and a hazard. */
extern const char session_source[];

/* Checks, fixes, analyses and traces the input, and writes every result. Stops at the first
 * failure, and frees all that it made. `digest` becomes a hash of everything written. */
waitless_status run_session(waitless_context *context, const waitless_input *input,
                            const waitless_module *module, uint64_t *digest);

#endif
