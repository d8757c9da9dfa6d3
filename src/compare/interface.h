/* What lies outside a function's instructions, and yet decides what they compute: the chip, the
 * kernel descriptor and the arguments. */
#ifndef WLS_COMPARE_INTERFACE_H
#define WLS_COMPARE_INTERFACE_H

#include "compare/compare.h"

/* False if they do not agree: the result then has its verdict and a difference. Otherwise this adds
 * the assumptions, if any, under which they do. */
bool wls_compare_interfaces(const wls_function *old, const wls_function *new, wls_arena *keep,
                            wls_comparison *result);

#endif
