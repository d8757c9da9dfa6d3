/* What the engine knows at one point: the hazards that may be open there, and how old they are. */
#ifndef WLS_CHECK_HAZARDS_STATE_H
#define WLS_CHECK_HAZARDS_STATE_H

#include "check/hazards/marks.h"
#include "check/hazards/plan.h"

/* One operand of one producer, open for some rows that all go by the same timer. */
typedef struct wls_pending_hazard {
    wls_rows rows;
    wls_registers registers; /* none if the rows name no operand */
    wls_registers partner;   /* WLS_OWN_PAIR: the earlier producer's */
    uint32_t footprint;      /* of `registers` */
    uint32_t born;           /* the timer's reading just after the producer */
    uint32_t assumed_before; /* likewise, of `assumed` */
    uint32_t producer;       /* WLS_NONE for the function's entry */
    uint32_t trail;          /* the last edge that it came along, or WLS_NONE */
    uint16_t identity;
    uint8_t shape, timer;
    uint8_t half, partner_half; /* WLS_LOW_HALF or WLS_HIGH_HALF; 0 for whole registers */
    uint8_t lifetime;           /* the largest need of its rows */
    bool is_new; /* it, or what it stems from, reached the block after the last visit */
} wls_pending_hazard;

typedef WLS_LIST(wls_pending_hazard) wls_tokens;

/* At the top of a block, where all timers read 0. All zeros is a block not yet reached. */
typedef struct wls_saved_state {
    wls_tokens tokens;
    wls_marks marks;
    uint32_t clause_first;
    bool reached;
    bool only_tokens_changed; /* since the block was last visited; false before the first visit */
} wls_saved_state;

/* Within a block. Time passes by moving the timers, and tokens that have outlived their need stay
 * until the list is next swept. */
typedef struct wls_hazard_state {
    wls_tokens tokens;
    wls_rows open; /* holds the rows of every token, and perhaps more */
    wls_marks marks;
    uint32_t clause_first; /* of the soft clause that has run up to here, or WLS_NONE */
    uint32_t now[WLS_TIMER_COUNT];
    uint32_t assumed[WLS_TIMER_COUNT]; /* the part of `now` that is cures taken as made */
} wls_hazard_state;

/* The edges that tokens have come along, as lists that run backwards and share their tails. */
typedef struct wls_trail {
    uint32_t edge, previous, length;
} wls_trail;

typedef WLS_LIST(wls_trail) wls_trails;

/* A bit for every eight registers, wrapped round. Registers that overlap share a bit, and most
 * that do not share none, so one test passes over most tokens. */
static inline uint32_t wls_footprint(wls_registers registers)
{
    unsigned first = registers.first / 8u, last = (registers.first + registers.count - 1u) / 8u;
    uint64_t bits = ((UINT64_C(2) << WLS_MIN(last - first, 31u)) - 1) << first % 32;
    return (uint32_t)(bits | bits >> 32);
}

static inline uint32_t wls_age(const wls_hazard_state *state, const wls_pending_hazard *token)
{
    return state->now[token->timer] - token->born;
}

/* A token is born when its producer ends, so during the producer its age is below zero. */
static inline bool wls_is_spent(const wls_hazard_state *state, const wls_pending_hazard *token)
{
    return (int32_t)wls_age(state, token) >= token->lifetime || !token->rows;
}

/* Whether the two differ only in their rows, their age and where they came from. */
static inline bool wls_same_subject(const wls_pending_hazard *a, const wls_pending_hazard *b)
{
    return a->registers.first == b->registers.first && a->registers.count == b->registers.count &&
           a->partner.first == b->partner.first && a->partner.count == b->partner.count &&
           a->identity == b->identity && a->shape == b->shape && a->timer == b->timer &&
           a->half == b->half && a->partner_half == b->partner_half;
}

/* Drops the tokens that are spent, and makes `open` exact. */
void wls_sweep_tokens(wls_hazard_state *state);
void wls_close_rows(wls_hazard_state *state, wls_rows rows);

/* Begins a visit to the block. */
void wls_load_state(wls_hazard_state *state, wls_saved_state *saved, wls_arena *arena);
/* Whether any new token is still open. */
bool wls_holds_new_token(const wls_hazard_state *state);
/* Merges a swept state that flows along `edge` (WLS_NONE into the function), and says whether that
 * changed anything. */
bool wls_join_state(wls_saved_state *saved, const wls_hazard_state *state, uint32_t edge,
                    wls_trails *trails, wls_arena *arena);

uint32_t wls_extend_trail(wls_trails *trails, uint32_t trail, uint32_t edge, wls_arena *arena);

#endif
