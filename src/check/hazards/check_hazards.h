/* The hazard check, and what a rewriter needs to know of its rules.
 *
 * A hazard is a pair of instructions that the hardware does not keep apart by itself. The code
 * must put idle slots (wait states), other work or a wait between them. */
#ifndef WLS_CHECK_HAZARDS_CHECK_HAZARDS_H
#define WLS_CHECK_HAZARDS_CHECK_HAZARDS_H

#include "ir/finding.h"

/* Whose demands count. Each level includes those before it. */
typedef enum wls_hazard_level {
    WLS_DEMAND_AGREED, /* what the sources agree on, or hardware reports prove: errors */
    WLS_DEMAND_USUAL,  /* what is too well founded to pass in silence: warnings, always shown */
    WLS_DEMAND_REPAIR, /* what `fix` cures unasked, though `check` shows it only under --strict */
    WLS_DEMAND_LLVM,   /* what LLVM 22 pads besides */
    WLS_DEMAND_ANY,    /* what any source asks for: --strict */
} wls_hazard_level;

/* Reports each root cause once, and goes on as if its cure had been made. A warning's cure never
 * hides an error. Cures of one kind on one instruction combine by their maximum. */
wls_status wls_check_hazards(const wls_pass *pass);

/* As the check, for a caller that will make every cure, warnings' too: each counts on all those
 * before it. What goes beyond WLS_DEMAND_AGREED comes as a warning. `strict` is ignored. */
wls_status wls_find_hazard_cures(const wls_pass *pass, wls_hazard_level demand);

/* The hazard rules in order, one for each name, then NULL. */
const wls_rule *wls_hazard_rule_at(size_t index);

/* What an instruction is worth between two others: 1, or more for an s_nop. */
unsigned wls_wait_states(const wls_target *target, const wls_operation *operation);
/* The most that one s_nop can be worth. */
unsigned wls_longest_s_nop(const wls_target *target);

/* For each instruction, the wait states that it must keep for no rule of any source to be worse
 * off. Only an s_nop gets fewer than it has, and one that gets 0 can go. All the cuts can be made
 * together. */
wls_status wls_needed_wait_states(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch,
                                  const uint8_t **needed, wls_error *error);

/* Which counters and depctr fields this target's rules rely on, as in wls_wait's `counters`. */
typedef struct wls_hazard_waits {
    /* They stand between an ALU write of an SGPR or VCC and an ALU read of it, call or return. */
    uint32_t for_sgpr_reads;
    uint32_t for_others; /* they end some other hazard, so registers alone do not say if needed */
} wls_hazard_waits;

wls_hazard_waits wls_waits_that_end_hazards(const wls_target *target);

#endif
