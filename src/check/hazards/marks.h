/* SGPRs that an earlier VALU read has put at risk, so that a later write of them is a producer.
 *
 * There can be a hundred at once and they last long, so they are bit sets and not tokens. */
#ifndef WLS_CHECK_HAZARDS_MARKS_H
#define WLS_CHECK_HAZARDS_MARKS_H

#include "check/hazards/rule.h"
#include "ir/cfg.h"

/* All zeros marks nothing. */
typedef struct wls_marks {
    uint64_t sets[WLS_MARKING_COUNT - 1][2]; /* a bit for each register below M0 */
} wls_marks;

/* What is marked when the function starts. */
wls_marks wls_marks_at_entry(const wls_function *function);

/* Around the moment when an instruction's writes are looked up. */
void wls_mark_before_writes(wls_marks *marks, const wls_operation *operation);
void wls_mark_after_writes(wls_marks *marks, const wls_cfg *cfg, uint32_t block,
                           uint32_t instruction);

bool wls_is_marked(const wls_marks *marks, wls_marking marking, wls_registers registers);

/* Adds `other`, and says whether that changed anything. */
bool wls_join_marks(wls_marks *marks, const wls_marks *other);

#endif
