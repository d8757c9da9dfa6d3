/* The rule table, cut down to one function and turned into bit masks.
 *
 * The rows that can matter are numbered from 0, so that a set of them is one word. Instructions
 * with the same profile are of one kind, and the table is asked about each kind just once. */
#ifndef WLS_CHECK_HAZARDS_PLAN_H
#define WLS_CHECK_HAZARDS_PLAN_H

#include "check/hazards/rule.h"

typedef uint64_t wls_rows;

enum {
    WLS_MOST_ROWS = 64,
    WLS_MOST_BRIEF_NEED = 5, /* wait states */
    /* Errors and warnings each have their own set of clocks, since the cure of a warning must
     * not count towards an error. Those of warnings come second. */
    WLS_TIMER_COUNT = 2 * WLS_CLOCK_COUNT,
};

typedef struct wls_planned_row {
    const wls_hazard *hazard;
    const wls_hazard_row *row;
    uint8_t need[WLS_SHAPE_COUNT]; /* by the producer's shape */
    uint8_t timer;
} wls_planned_row;

typedef struct wls_kind {
    wls_profile profile;
    wls_rows produces, consumes, ends, passes_on, replaces;
    wls_rows cuts_short; /* by leaving the function */
    uint32_t ticks[WLS_TIMER_COUNT];
    uint8_t reach; /* the most wait states that it needs in any of the plan's `brief` rows */
} wls_kind;

/* Which rows an operand can stand in, on one side. */
typedef struct wls_selector {
    wls_rows by_slot[WLS_SLOT_COUNT], by_file[WLS_FILE_COUNT];
    wls_rows any_registers; /* the rows whose side names no operand */
} wls_selector;

typedef struct wls_hazard_plan {
    wls_planned_row rows[WLS_MOST_ROWS];
    unsigned row_count;
    wls_selector producers, consumers;
    wls_rows on_timer[WLS_TIMER_COUNT];
    wls_rows active; /* the rows with both a producer and a consumer here */
    wls_rows warnings;
    wls_rows at_entry;               /* open when the function starts */
    wls_rows clauses, pairs, layout; /* by `own_code` */
    wls_rows choosy;                 /* with `only` or `marking` */
    wls_rows brief;                  /* do nothing but keep a consumer a few wait states away */
    unsigned markings;               /* bit N: an active row needs that wls_marking */
    wls_kind *kinds;
    uint32_t *kind_of; /* for each instruction */
} wls_hazard_plan;

const wls_hazard_plan *wls_make_plan(const wls_function *function, wls_hazard_level demand,
                                     wls_arena *arena);

/* The rows that an instruction with this profile ends. */
wls_rows wls_rows_ended_by(const wls_hazard_plan *plan, const wls_profile *profile);

static inline const wls_kind *wls_kind_at(const wls_hazard_plan *plan, uint32_t instruction)
{
    return &plan->kinds[plan->kind_of[instruction]];
}

static inline wls_rows wls_row_bit(unsigned row)
{
    return UINT64_C(1) << row;
}

/* `rows` must not be empty. */
static inline unsigned wls_first_row(wls_rows rows)
{
    return (unsigned)__builtin_ctzll(rows);
}

static inline wls_rows wls_rows_for_slots(const wls_selector *selector, wls_slots slots)
{
    wls_rows rows = 0;
    for (unsigned left = slots; left; left &= left - 1)
        rows |= selector->by_slot[__builtin_ctz(left)];
    return rows;
}

/* Those of `rows` that the operand can stand in. */
static inline wls_rows wls_select_rows(const wls_selector *selector, wls_rows rows,
                                       const wls_operation *operation, const wls_operand *operand)
{
    if (operand->kind != WLS_OPERAND_REGISTERS)
        return 0;
    rows &= selector->by_file[__builtin_ctz(wls_file_of(operand->registers))];
    return rows ? rows & wls_rows_for_slots(selector, wls_slots_of(operation, operand)) : 0;
}

#endif
