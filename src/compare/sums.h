/* Integer arithmetic in a normal form, so that `4 * (a + b)` is seen to be `(a << 2) + 4 * b`. */
#ifndef WLS_COMPARE_SUMS_H
#define WLS_COMPARE_SUMS_H

#include "compare/applications.h"

enum {
    WLS_MOST_ADDENDS = 12
};

typedef struct wls_addend {
    wls_term *atom; /* a term that is no sum itself, or is too long a one */
    uint64_t factor;
} wls_addend;

/* A constant plus multiples of atoms, ordered by id. It wraps at 32 bits, or for an address at 64,
 * where each atom is extended with zeros. */
typedef struct wls_sum {
    uint64_t constant;
    unsigned count;
    wls_addend addends[WLS_MOST_ADDENDS];
} wls_sum;

typedef struct wls_sums {
    wls_applications *table;
    WLS_LIST(struct wls_sum_facts *) by_term; /* NULL where nothing is known yet */
} wls_sums;

wls_sum wls_sum_of(wls_sums *sums, wls_term *term);
/* One term for all that have the same normal form. */
wls_term *wls_term_of_sum(wls_sums *sums, const wls_sum *sum);
wls_term *wls_representative(wls_sums *sums, wls_term *term);

/* Notes that `a + b` is computed with its carry, as the low half of a 64-bit addition is. */
void wls_note_carry(wls_sums *sums, wls_term *a, wls_term *b);
/* The 64 bits high:low, plus `offset` unless that is NULL. False if the sum is too long. */
bool wls_address_sum(wls_sums *sums, wls_term *low, wls_term *high, wls_term *offset,
                     wls_sum *address);
/* Adds it to the key that is being made. */
void wls_add_sum_to_key(wls_applications *table, const wls_sum *sum);

#endif
