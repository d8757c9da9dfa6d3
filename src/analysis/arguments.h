/* Terms for what a launch hands to a kernel: its first registers, and the words that it loads from
 * its arguments and from the dispatch packet. */
#ifndef WLS_ANALYSIS_ARGUMENTS_H
#define WLS_ANALYSIS_ARGUMENTS_H

#include "analysis/lowering.h"
#include "ir/launch.h"

typedef struct wls_arguments {
    const wls_function *function;
    wls_terms *terms;
    wls_entry_state entry;
    const wls_launch *launch; /* NULL until it is needed, since it costs a parse of the metadata */
} wls_arguments;

const wls_launch *wls_launch_behind(wls_arguments *arguments);

wls_term *wls_entry_term(wls_arguments *arguments, unsigned number);
/* What the operation writes to the register, if it loads an argument; else NULL. */
wls_term *wls_loaded_argument(wls_arguments *arguments, const wls_register_reader *reader,
                              const wls_operation *operation, unsigned number);

/* Whether this is a kernel's first EXEC, which has every lane that stands for a work-item. */
static inline bool wls_is_launch_mask(const wls_term *term)
{
    return term->form.kind == WLS_TERM_ENTRY && term->form.low == WLS_EXEC_LO &&
           !wls_range_holds(term->range, 0);
}

#endif
