/* Terms and lane values, written out for people. */
#ifndef WLS_REPORT_TERM_TEXT_H
#define WLS_REPORT_TERM_TEXT_H

#include "analysis/lane_values.h"
#include "ir/function.h"

/* "((v0@entry * 4) + 0x400)". Deep parts are shown by their ids, as "t17". */
const char *wls_term_text(wls_arena *arena, const wls_function *function, const wls_term *term);
/* "x3 + [0, 4, 8, ..., 1020]" */
const char *wls_lane_value_text(wls_arena *arena, const wls_lane_values *values,
                                wls_lane_value value);

#endif
