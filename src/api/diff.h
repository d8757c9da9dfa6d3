/* What a diff holds, for the public functions that show one. */
#ifndef WLS_API_DIFF_H
#define WLS_API_DIFF_H

#include "api/internal.h"
#include "report/comparison.h"

struct waitless_diff {
    waitless_report report; /* its arena is the diff's */
    wls_comparisons all;
};

#endif
