/* The LDS bytes that one run of an instruction touches, and whether two such sets meet. */
#ifndef WLS_VALUES_LDS_FOOTPRINT_H
#define WLS_VALUES_LDS_FOOTPRINT_H

#include "values/lds_machine.h"

/* Equal footprints have equal bytes. */
typedef struct wls_lds_footprint {
    wls_lds_value address; /* of each lane's first byte */
    wls_lds_value exec[2];
    int32_t second;             /* from there to a second address; 0 if there is none */
    uint16_t sure_bytes, bytes; /* the fewest and the most that a lane touches at each */
} wls_lds_footprint;

typedef enum wls_overlap {
    WLS_APART,
    WLS_MAY_OVERLAP,
    WLS_OVERLAPS,
} wls_overlap;

/* The register that the instruction's LDS address comes from; WLS_NONE if we have no formula. */
uint32_t wls_lds_address_register(const wls_operation *operation);
/* Of the machine's instruction, which must have such a register. */
wls_lds_footprint wls_lds_footprint_of(wls_lds_machine *machine);

/* As in wls_lds_symbol: the greatest of its symbols'. */
uint32_t wls_lds_footprint_rank(const wls_lds_values *values, const wls_lds_footprint *footprint);

/* Compares the two within each of the waves whose bit is set. A symbol must stand for the same
 * value in both. */
wls_overlap wls_compare_footprints(const wls_lds_values *values, const wls_lds_footprint *transfer,
                                   const wls_lds_footprint *access, uint32_t waves);

#endif
