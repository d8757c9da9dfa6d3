/* Whether two accesses to memory can touch the same byte, in any two lanes of a wave. */
#ifndef WLS_COMPARE_OVERLAP_H
#define WLS_COMPARE_OVERLAP_H

#include "compare/behaviour.h"
#include "compare/keys.h"

/* Where an access goes. Only the low 32 bits are kept: addresses that differ in those differ. */
typedef struct wls_place_in_memory {
    wls_term *low; /* NULL if it is not known */
    wls_term
        *frame[5]; /* what `low` counts from, such as a buffer's descriptor; unused ones NULL */
    wls_term *pointer[2]; /* the 64 bits that hold a pointer argument, if any does; or NULL */
    uint32_t offsets[2];  /* the same twice, unless it has two addresses */
    uint32_t size;
    uint8_t space;
} wls_place_in_memory;

wls_place_in_memory wls_locate_access(wls_proof *proof, const wls_instance *site);

/* The end of a transfer that is in LDS; the other gives the end that is not. */
wls_place_in_memory wls_locate_transfer(const wls_proof *proof, const wls_instance *site);

typedef enum wls_separation {
    WLS_PROVED_APART,
    WLS_MAY_MEET,
    WLS_SURELY_MEET,
} wls_separation;

wls_separation wls_separation_of(wls_proof *proof, const wls_place_in_memory *a,
                                 const wls_place_in_memory *b);

#endif
