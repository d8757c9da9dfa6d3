/* Stalls that were measured on a GPU, from the code.json of a rocprofv3 thread trace. */
#ifndef WLS_TIMING_MEASURED_H
#define WLS_TIMING_MEASURED_H

#include "ir/function.h"

/* One row of the file. */
typedef struct wls_measurement {
    const char *text;
    uint64_t address;
    uint64_t hits;  /* executions, by all the waves that were traced */
    uint64_t stall; /* clocks, over them all */
} wls_measurement;

/* The rows under one heading, which is a function's name. */
typedef struct wls_measured_function {
    const char *name; /* empty if there is no heading */
    WLS_LIST(wls_measurement) rows;
} wls_measured_function;

/* All zeros is none. */
typedef struct wls_measurements {
    const char *file;
    WLS_LIST(wls_measured_function) functions;
} wls_measurements;

/* The path is a code.json, its folder, or the folder above if that holds only one trace. */
wls_status wls_read_measurements(const char *path, wls_arena *arena, wls_arena *scratch,
                                 wls_measurements *measurements, wls_error *error);

/* For each instruction its row, or NULL. The whole is NULL unless the trace is of this very code.
 */
const wls_measurement **wls_match_measurements(const wls_measurements *measurements,
                                               const wls_function *function, wls_arena *arena);

#endif
