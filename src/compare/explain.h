/* Traces a mismatch back to the first value that differs. */
#ifndef WLS_COMPARE_EXPLAIN_H
#define WLS_COMPARE_EXPLAIN_H

#include "compare/proof.h"

/* For the round that has just failed. False if it finds no cause earlier than the mismatch. */
bool wls_find_cause(wls_proof *proof, wls_mismatch *cause);

#endif
