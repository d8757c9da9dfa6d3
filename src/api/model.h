/* What the public functions that take a machine model share. */
#ifndef WLS_API_MODEL_H
#define WLS_API_MODEL_H

#include "api/internal.h"
#include "timing/model_file.h"

struct waitless_model {
    wls_arena arena;
    wls_model_options options;
};

/* The results so far. */
const struct wls_analyses *wls_analyses_of(const waitless_analysis *analysis);

#endif
