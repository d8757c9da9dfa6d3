/* The state of one proof, for the files of this folder. prove.c explains the method. */
#ifndef WLS_COMPARE_PROOF_H
#define WLS_COMPARE_PROOF_H

#include "compare/segments.h"
#include "compare/sums.h"
#include "ir/launch.h"
#include "isa/register_set.h"

/* State that no operand names, kept in unused register numbers. */
enum {
    WLS_MODE_STATE = WLS_SCALAR_END - 2, /* rounding, denormals, VSKIP, indexing */
    WLS_VCCZ_IS_STALE,                   /* 1 if the flag that a branch tests may lag behind VCC */
};

typedef enum wls_premise {
    WLS_PREMISE_NO_ALIAS,
    WLS_PREMISE_PLAIN_ACCESSES,
    WLS_PREMISE_WAITS_FOR_LOADS,
    WLS_PREMISE_NO_FENCES,
    WLS_PREMISE_BUFFERS,
    WLS_PREMISE_SOME_LANE,
    WLS_PREMISE_CALLS,
    WLS_PREMISE_DATA,
    WLS_PREMISE_NAN_PAYLOAD,
    WLS_PREMISE_UNWRITTEN,
    WLS_PREMISE_FULL_WAVES,
    WLS_PREMISE_COUNT,
} wls_premise;

/* What one attempt at a proof guesses. */
typedef struct wls_guess {
    /* For each register of the new version, the one of the old version that plays its part. It is a
     * permutation, and moves only registers that hold nothing at the start. */
    uint16_t counterpart[WLS_REGISTER_COUNT];
    bool is_local; /* windows are compared, with nothing known of what comes before: see alignment.h
                    */
    bool any_loop_registers; /* a loop may keep a value in any register, not just that one */
    bool finds_steps;        /* see inductions.h */
    bool splits_merges;      /* arithmetic just after a merge is done on each path into it */
    bool waves_are_full;
    bool some_lane_runs; /* wherever v_readfirstlane does */
} wls_guess;

typedef struct wls_induction {
    wls_term *step;   /* that every trip adds; NULL if there is none */
    unsigned changes; /* of the step, which must end */
} wls_induction;

/* What the rounds so far have found of one loop variable. */
typedef struct wls_loop_history {
    uint32_t class; /* WLS_NONE until it has been told apart from another */
    wls_induction induction;
} wls_loop_history;

/* A register that an instruction read. */
typedef struct wls_operand_value {
    struct wls_cell *cell;
    wls_term *term;
    uint16_t number;
} wls_operand_value;

/* What one instruction did, in this round. */
typedef struct wls_visit {
    const wls_operand_value *inputs;
    uint32_t input_count;
    uint32_t place; /* its segment; or if no values were needed, its number among the work */
    bool is_access; /* an action, or a load from memory that can change */
    bool has_partner;
    uint32_t partner; /* the other version's instruction that makes the same access */
    /* Why a load was not taken to give what the same load in the other version does, or NULL. */
    const struct wls_mismatch *crossing;
} wls_visit;

/* Where a round of the proof fails. */
typedef struct wls_mismatch {
    wls_verdict verdict;
    wls_difference difference;
    bool has_cause; /* that comparing the two instructions' inputs may find */
    bool is_at_end; /* or comparing the `endings` */
} wls_mismatch;

typedef struct wls_proof {
    const wls_pairing *pairing;
    const wls_function *functions[WLS_VERSIONS];
    const wls_compare_options *options;
    wls_entry_state entry;
    wls_register_set named; /* by either version */
    wls_arena *arena;       /* lasts for the whole proof */
    wls_terms terms;
    wls_applications table;
    wls_sums sums;
    int64_t budget;                           /* steps left */
    wls_setting counts_from_pc[WLS_VERSIONS]; /* worked out on demand */

    /* Of one attempt. */
    const wls_guess *guess;
    wls_map loop_variables; /* to their histories */
    WLS_LIST(wls_loop_history) loop_histories;

    /* Of one round. */
    wls_arena round;
    uint32_t segment;
    struct wls_machine *machine;
    struct wls_register_flow *registers;
    struct wls_lane_facts *lanes;
    struct wls_memory_history *memory;
    struct wls_pointer_facts *pointers;
    wls_visit *executions[WLS_VERSIONS]; /* for each instruction */
    wls_visit endings[WLS_VERSIONS];     /* the registers where control runs off the end */
    unsigned premises;                   /* a bit for each that was used */
    bool may_read_idle_lane;             /* a v_readfirstlane ran where EXEC may be 0 */
    const wls_mismatch *mismatch;        /* the first */
} wls_proof;

/* False once the budget is spent. Whatever is then skipped cannot make the proof succeed. */
static inline bool wls_spend(wls_proof *proof, uint32_t steps)
{
    return (proof->budget -= steps) >= 0;
}

static inline void wls_rely_on(wls_proof *proof, wls_premise premise)
{
    proof->premises |= 1u << premise;
}

static inline void wls_note_mismatch(wls_proof *proof, wls_mismatch mismatch)
{
    if (!proof->mismatch)
        proof->mismatch = WLS_COPY(&proof->round, wls_mismatch, &mismatch, 1);
}

/* "line 12" or "0x1a40"; in the old version, "old line 12". */
static inline const char *wls_name_place(wls_proof *proof, unsigned version, uint32_t instruction)
{
    return wls_format(&proof->round, "%s%s", version == WLS_ORIGINAL ? "old " : "",
                      wls_place_name(&proof->round, proof->functions[version], instruction));
}

#endif
