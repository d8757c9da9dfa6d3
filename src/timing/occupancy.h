/* Occupancy: how many waves of a kernel fit on one SIMD, and what keeps that from being more. */
#ifndef WLS_TIMING_OCCUPANCY_H
#define WLS_TIMING_OCCUPANCY_H

#include "ir/function.h"
#include "timing/model.h"

typedef enum wls_occupancy_limit {
    WLS_LIMITED_BY_HARDWARE,
    WLS_LIMITED_BY_VGPRS,
    WLS_LIMITED_BY_SGPRS,
    WLS_LIMITED_BY_LDS,
    WLS_LIMITED_BY_WORKGROUPS, /* they come whole, and only so many have a barrier */
} wls_occupancy_limit;

typedef struct wls_occupancy {
    uint32_t waves;
    wls_occupancy_limit limit;
    uint32_t vgprs, sgprs, lds_bytes;
    /* The VGPRs, SGPRs or bytes of LDS, whichever is the limit, to give up for more waves. 0 if
     * that alone would not do. */
    uint32_t to_free;
    bool counted;         /* no descriptor gives the registers, so they were counted in the code */
    uint32_t group_waves; /* of one workgroup that share a SIMD */
    bool knows_group;     /* or else that is for the usual size, of 256 work-items */
} wls_occupancy;

wls_occupancy wls_occupancy_of(const wls_function *function, const wls_model *model);

/* "hardware", "vgprs", "sgprs", "lds", "workgroups" */
const char *wls_occupancy_limit_name(wls_occupancy_limit limit);

#endif
