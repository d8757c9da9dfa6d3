/* Tells "differs" from "could not prove" by trying terms on sample numbers. No proof rests on it.
 */
#ifndef WLS_COMPARE_SAMPLES_H
#define WLS_COMPARE_SAMPLES_H

#include "compare/proof.h"

/* Whether two different terms agree on every sample. Loop variables all move alike from their first
 * values, unless the trips have told them apart. */
bool wls_seem_equal(wls_proof *proof, wls_term *a, wls_term *b);

#endif
