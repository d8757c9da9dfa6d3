/* The hazard engine's own parts. check_hazards.c explains the model. */
#ifndef WLS_CHECK_HAZARDS_ENGINE_H
#define WLS_CHECK_HAZARDS_ENGINE_H

#include "check/hazards/clause.h"
#include "check/hazards/state.h"

/* What the engine takes for granted after a fault. */
typedef enum wls_assumption {
    WLS_ERRORS_ARE_CURED, /* and warnings too, but only as far as other warnings go */
    WLS_ALL_ARE_CURED,
    WLS_NONE_IS_CURED,
} wls_assumption;

typedef struct wls_engine_options {
    wls_assumption assumption;
    /* If not NULL, what each instruction is worth in wait states; 0 takes it out of the code. */
    const uint8_t *worth;
    bool always_trace; /* give findings their paths even under `terse` */
} wls_engine_options;

/* Something that delays instructions, and so can make up for wait states that the code lacks. */
typedef struct wls_stall {
    const char *note;
    bool is_certain; /* it follows from how the chip is built, so only --strict reports the pair */
} wls_stall;

/* A consumer that comes too soon, by one row. */
typedef struct wls_hit {
    unsigned row;
    bool at_call;     /* the consumer is a call or return that cuts the row short */
    unsigned need;    /* in ticks of the row's clock; the consumer's field under WLS_OWN_FIELD */
    unsigned age;     /* the ticks that there are */
    unsigned assumed; /* how many of those are cures taken as made */
    uint32_t producer, trail;
    wls_registers registers;
    const wls_stall *stall; /* that makes up for it on every path, or NULL */
} wls_hit;

typedef struct wls_engine {
    const wls_pass *pass;
    const wls_function *function;
    const wls_hazard_plan *plan;
    wls_engine_options options;
    wls_hazard_state state;
    wls_trails trails;
    wls_clause clause;
    const wls_rows
        *wanted_after; /* for each block, the rows consumed within a brief reach of its end */
    uint32_t block;
    bool reporting;       /* the states are final, so hits become findings */
    bool has_hit;         /* in this block */
    uint64_t path_budget; /* edges that findings may still take up */
    wls_rows hit_rows;    /* at the instruction in hand */
    wls_hit hits[WLS_MOST_ROWS];
} wls_engine;

/* check_hazards.c */
wls_status wls_run_hazard_engine(const wls_pass *pass, const wls_hazard_plan *plan,
                                 wls_engine_options options);

/* step.c: sets `wanted_after`. */
void wls_find_wanted_rows(wls_engine *engine);
/* Opens the rows that hold from the function's entry. */
void wls_enter_function(wls_engine *engine);
/* Applies a block to the state. With `only_new_tokens` it stops, and returns false, once those have
 * expired without a hit, since the rest would go as it did on the last visit. */
bool wls_step_through_block(wls_engine *engine, uint32_t block, bool only_new_tokens);

/* cure.c: picks the fewest cures for the hits, reports them, and takes them as made. */
void wls_cure_hits(wls_engine *engine, uint32_t consumer);

/* stalls.c: what keeps every producer of the row far enough from the consumer, or NULL. */
const wls_stall *wls_find_stall(const wls_engine *engine, unsigned row, uint32_t consumer);

/* describe.c: fills in a finding's path and its words. */
void wls_trace_hit(wls_engine *engine, const wls_hit *hit, wls_finding *finding);
void wls_describe_hit(const wls_engine *engine, const wls_hit *hit, wls_finding *finding);

/* layout.c: checks the rows that need no dataflow. */
void wls_check_layout(const wls_engine *engine);

static inline unsigned wls_worth(const wls_engine *engine, uint32_t instruction)
{
    const uint8_t *worth = engine->options.worth;
    return worth ? worth[instruction] : wls_kind_at(engine->plan, instruction)->profile.wait_states;
}

#endif
