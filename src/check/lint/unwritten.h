/* Decides whether a value comes from a register that nothing wrote. */
#ifndef WLS_CHECK_LINT_UNWRITTEN_H
#define WLS_CHECK_LINT_UNWRITTEN_H

#include "analysis/values.h"
#include "isa/register_set.h"

typedef enum wls_paths_wanted {
    WLS_EVERY_PATH,
    WLS_SOME_PATH,
} wls_paths_wanted;

/* The register of `unset` whose value at the function's entry decides some bits of register
 * `number` at that point. WLS_NONE if there is none, or if that cannot be shown. */
uint32_t wls_unwritten_origin(wls_values *values, const wls_register_set *unset, wls_point point,
                              unsigned number, wls_paths_wanted paths);

#endif
