#include "compare/inductions.h"

enum {
    MOST_CHANGES = 4
};

wls_term *wls_stepped_value(wls_proof *proof, uint32_t loop, wls_term *first, wls_term *step)
{
    wls_terms *terms = &proof->terms;
    wls_term *trips =
        wls_result_term(&proof->table, WLS_APPLY(&proof->table, WLS_KEY_TRIPS, loop), 0, false);
    wls_term *added = wls_binary_term(terms, WLS_TERM_MULTIPLY, trips, step);
    return wls_representative(&proof->sums, wls_binary_term(terms, WLS_TERM_ADD, first, added));
}

/* NULL unless it was there before the loop. */
static wls_term *step_between(wls_proof *proof, uint32_t loop, wls_term *value, wls_term *next)
{
    wls_terms *terms = &proof->terms;
    wls_term *negated =
        wls_binary_term(terms, WLS_TERM_MULTIPLY, value, wls_constant_term(terms, UINT32_MAX));
    wls_sum step = wls_sum_of(&proof->sums, wls_binary_term(terms, WLS_TERM_ADD, next, negated));
    for (unsigned i = 0; i < step.count; i++)
        if (step.addends[i].atom->birth >= wls_birth_at_top(wls_rank_of(proof->pairing, loop)))
            return NULL;
    return wls_term_of_sum(&proof->sums, &step);
}

bool wls_confirm_step(wls_proof *proof, uint32_t loop, wls_induction *known, wls_term *value,
                      wls_term *next)
{
    wls_term *step =
        next && known->changes < MOST_CHANGES ? step_between(proof, loop, value, next) : NULL;
    if (step == known->step)
        return true;
    known->step = step;
    known->changes++;
    return false;
}
