/* Turns assembly text into functions that are ready for analysis. Failures fail the test. */
#ifndef TESTS_SUPPORT_LOAD_H
#define TESTS_SUPPORT_LOAD_H

#include "check/check.h"

typedef struct loaded {
    wls_arena arena, scratch;
    wls_loader loader;
    const wls_module *module;
    wls_cfg cfg; /* of the first function; its instructions are cfg.function */
} loaded;

/* `target` is like "gfx942:xnack-" or "gfx1100 wave64", or NULL if the text says. */
loaded *load_assembly(const char *target, const char *text);
/* Another function of the same text. */
wls_cfg load_function(loaded *program, uint32_t index);
/* Runs every check on the first function. */
wls_findings check_loaded(loaded *program, wls_check_options options);
void unload(loaded *program);

/* Checks every function of the text against the marks in its comments. A line that ends with
 * `expect: NAME` must get a finding whose rule or kind is NAME (several: `expect: a, b`), and no
 * other line may get one. Prints what differs. */
#define assert_findings(target, options, text)                                                     \
    check_marked_findings(target, options, text, __FILE__, __LINE__)
void check_marked_findings(const char *target, wls_check_options options, const char *text,
                           const char *file, int line);

#define DEFAULT_OPTIONS ((wls_check_options){0})
#define STRICT_OPTIONS ((wls_check_options){.strict = true})

#endif
