/* A loop variable to which every trip adds the same step is its first value plus the step times the
 * trips so far. Written so, it is seen to equal one that is stepped elsewhere in the trip, or is
 * worked out from a counter. */
#ifndef WLS_COMPARE_INDUCTIONS_H
#define WLS_COMPARE_INDUCTIONS_H

#include "compare/proof.h"

wls_term *wls_stepped_value(wls_proof *proof, uint32_t loop, wls_term *first, wls_term *step);

/* `value` is what this round took the variable for, and `next` what every trip leaves in it, or
 * NULL if that depends on the path. False if the step had to change, which voids the round. */
bool wls_confirm_step(wls_proof *proof, uint32_t loop, wls_induction *known, wls_term *value,
                      wls_term *next);

#endif
