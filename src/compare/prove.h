/* The proof that two functions with matching graphs do the same. */
#ifndef WLS_COMPARE_PROVE_H
#define WLS_COMPARE_PROVE_H

#include "compare/proof.h"

/* Sets the verdict, and adds the differences or the assumptions. Gives the proof, which is in
 * `scratch`, or NULL if there is none. */
const wls_proof *wls_prove(const wls_pairing *pairing, const wls_compare_options *options,
                           wls_arena *keep, wls_arena *scratch, wls_comparison *result);

#endif
