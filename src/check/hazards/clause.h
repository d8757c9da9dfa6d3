/* Soft clauses: unbroken runs of memory instructions, which the hardware may replay as a whole.
 *
 * A branch ends a run, so its members always lie next to each other, and its first instruction is
 * all that the engine has to carry from block to block. */
#ifndef WLS_CHECK_HAZARDS_CLAUSE_H
#define WLS_CHECK_HAZARDS_CLAUSE_H

#include "base/bits.h"
#include "ir/function.h"

/* What the run that was last asked about reads and writes, so that each member is looked at once.
 * Start with `first` set to WLS_NONE. */
typedef struct wls_clause {
    uint32_t first, end;
    bool has_result, clashes;
    uint64_t read[WLS_WORDS_FOR(WLS_REGISTER_COUNT)], written[WLS_WORDS_FOR(WLS_REGISTER_COUNT)];
} wls_clause;

typedef struct wls_clash {
    uint32_t member;         /* an earlier one that takes part */
    wls_registers registers; /* both read and written in the run; none if a store joins it */
} wls_clash;

/* Whether `next` must not join the run that began at the earlier instruction `first`. */
bool wls_clashes_with_clause(wls_clause *clause, const wls_function *function, uint32_t first,
                             uint32_t next, wls_clash *clash);

#endif
