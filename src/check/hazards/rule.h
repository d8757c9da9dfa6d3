/* The shape of the rule table. The rules themselves are in the rules_*.c files.
 *
 * A row says: once a producer has run, no consumer may run until a clock has ticked `need` times,
 * unless something ends the hazard sooner. A rule is one name for one or more rows. */
#ifndef WLS_CHECK_HAZARDS_RULE_H
#define WLS_CHECK_HAZARDS_RULE_H

#include "check/hazards/check_hazards.h"
#include "check/hazards/profile.h"

/* A side of a row is written by position, with its last fields left out where they are empty. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef enum wls_clock {
    WLS_WAIT_STATES,
    WLS_VALUS,
    WLS_SCALAR_WRITES, /* ALU instructions that write a scalar register */
    WLS_NEVER,         /* time does not help; `need` is left out */
    WLS_CLOCK_COUNT,
} wls_clock;

/* Instructions that are in one of the classes `is`, and in none of `is_not`. With `slots`, they
 * must also use a register of `files` in one of those ways. If both sides of a row have `slots`,
 * their registers must overlap. */
typedef struct wls_rule_side {
    wls_classes is;
    wls_slots slots;
    wls_files files;
    wls_classes is_not;
} wls_rule_side;

/* What else must hold between producer and consumer: all the bits that are set. */
enum {
    WLS_SAME_REGISTERS = 1 << 0,
    WLS_OTHER_REGISTERS = 1 << 1, /* they overlap, but are not the same */
    WLS_ALIKE = 1 << 2,           /* by wls_identity_of() */
    WLS_UNLIKE = 1 << 3,
    WLS_SHARED_BITS = 1 << 4, /* unless one uses a low half only, and the other the high half */
};

/* Sets of SGPRs that an earlier read has put at risk; marks.c keeps them. */
typedef enum wls_marking {
    WLS_UNMARKED,
    WLS_MASKS_UNTIL_WRITTEN,
    WLS_LATEST_MASK,
    WLS_PAIRS_READ,
    WLS_MARKING_COUNT,
} wls_marking;

/* Rows that the engine cannot judge from the fields below alone. */
typedef enum wls_own_code {
    WLS_NO_OWN_CODE,
    WLS_OWN_CLAUSE, /* clause.c */
    /* The producer follows one that the row above holds, and the consumer reads both results. */
    WLS_OWN_PAIR,
    /* The same as LLVM sees it: in two operands, and with no other source written since. */
    WLS_OWN_LATEST_PAIR,
    /* The consumer's own va_vdst field may be no more than the clock shows; or must be 0. */
    WLS_OWN_FIELD,
    WLS_OWN_ZERO_FIELD,
    /* layout.c */
    WLS_OWN_LAST_VGPR,
    WLS_OWN_LAST_VGPR_OF_PAIR,
    WLS_OWN_SELF_OVERLAP,
    WLS_OWN_EXPORT_PRIORITY,
    WLS_OWN_BRANCH_OFFSET,
} wls_own_code;

typedef enum wls_start {
    WLS_AT_PRODUCERS,
    WLS_AT_ENTRY_TOO,    /* what ran before the function is unknown, and counts as a producer */
    WLS_AT_KERNEL_ENTRY, /* of a function that has a kernel descriptor */
} wls_start;

/* The need after each shape of matrix instruction. A list of these ends with no families. */
typedef struct wls_state_table {
    wls_families families;
    uint8_t after[WLS_SHAPE_COUNT];
} wls_state_table;

/* A cure whose `count` is the shortfall, and what it does to other hazards. */
typedef struct wls_remedy {
    wls_cure cure;
    bool copies_source;   /* `text` is a v_mov of the consumer's first source onto itself */
    bool needs_free_pair; /* `text` is a format, with the two numbers of a free SGPR pair twice */
    const char *modifier; /* on gfx12, the cure is this field of the consumer instead */
    wls_profile inserts;  /* for WLS_CURE_INSERT */
} wls_remedy;

typedef struct wls_hazard_row {
    wls_families families; /* if not all of the rule's */
    const char *processor; /* if just one of a family */
    uint8_t wave_size;     /* if not both */
    wls_hazard_level demand;
    const char *doubt; /* the note of a WLS_DEMAND_USUAL row: why it is only a warning */

    wls_rule_side producer, consumer;
    unsigned relation;
    wls_registers only;  /* the producer must use one of these */
    wls_marking marking; /* the producer must write a register of that set */
    wls_start start;

    wls_clock clock;
    uint8_t need;
    const wls_state_table *needs; /* instead of `need` */

    /* The hazard ends at any of these effects, at an instruction that `ended_by` matches, and when
     * an instruction of `replaced_by` uses the same register in one of the producer's slots. */
    wls_hazard_effects ended_on;
    wls_rule_side ended_by;
    wls_classes replaced_by;
    /* An instruction of these classes hands the hazard on to the next row, with its age. */
    wls_classes passed_on_by;

    bool binds_calls; /* a call or return counts as a consumer */
    wls_own_code own_code;
    const wls_remedy *remedy; /* if not s_nop for wait states, and v_nop for VALUs */
} wls_hazard_row;

typedef struct wls_hazard {
    wls_rule rule;
    const char *message; /* where the two instructions do not tell the story by themselves */
    const char *note;
    const wls_hazard_row *rows;
    size_t row_count;
} wls_hazard;

#define WLS_RULE(name, families, summary, explanation, source)                                     \
    .rule = {name, WLS_KIND_HAZARD, families, summary, explanation, source}

#define WLS_ROWS(...)                                                                              \
    .rows = (const wls_hazard_row[]){__VA_ARGS__},                                                 \
    .row_count = sizeof((const wls_hazard_row[]){__VA_ARGS__}) / sizeof(wls_hazard_row)

#define WLS_WAIT_FOR_ZERO(fields) (&(const wls_remedy){.cure = {WLS_CURE_WAIT, .wait = {fields}}})

/* The two rows for a VALU's scalar result that is needed too soon. A scalar instruction that
 * rewrites the register ends the hazard in Mesa and in AMD's own kernels, but not in LLVM. */
/* clang-format off */
#define WLS_SCALAR_RESULT(targets, files, readers, slots, wait_states)                             \
    {.families = (targets), .producer = {IS_VALU, WRITES, files},                                  \
     .consumer = {readers, slots, files}, .need = (wait_states), .replaced_by = IS_SALU},          \
    {.families = (targets), .producer = {IS_VALU, WRITES, files},                                  \
     .consumer = {readers, slots, files}, .need = (wait_states), .demand = WLS_DEMAND_USUAL,       \
     .doubt = "a scalar instruction has rewritten the register since, which Mesa takes to end "    \
              "the hazard and LLVM does not"}
/* clang-format on */
#define WLS_UNLESS_REWRITTEN                                                                       \
    " If a scalar instruction has rewritten the register in between, this is only a warning."

#define WLS_OWNED_VGPRS                                                                            \
    "A wave owns the VGPRs that its kernel descriptor allocates, and at least those that the "     \
    "code names. In a callable function this is a warning, since the caller may own more."

/* For the `source` of rules. */
#define WLS_LLVM(function) function " in LLVM's GCNHazardRecognizer.cpp"
#define WLS_MESA "Mesa's aco_insert_NOPs.cpp"
#define WLS_GUIDES "the table of required wait states in AMD's CDNA ISA guides"

typedef struct wls_hazard_table {
    const wls_hazard *hazards;
    size_t count;
} wls_hazard_table;

extern const wls_hazard_table wls_gcn_hazards, wls_matrix_hazards, wls_gfx10_hazards,
    wls_gfx11_hazards, wls_gfx12_hazards;
/* Has no rows: under WLS_DEMAND_ANY, it stands for any row that a call or return cuts short. */
extern const wls_hazard wls_hazard_at_call;

/* The rules in order, then NULL. */
const wls_hazard *wls_hazard_at(size_t index);

static inline bool wls_is_pair_row(const wls_hazard_row *row)
{
    return row->own_code == WLS_OWN_PAIR || row->own_code == WLS_OWN_LATEST_PAIR;
}

/* Whether the row is in force for this target. */
static inline bool wls_row_holds(const wls_hazard *hazard, const wls_hazard_row *row,
                                 const wls_target *target)
{
    return wls_target_in(target, row->families ? row->families : hazard->rule.families) &&
           (!row->wave_size || row->wave_size == target->wave_size) &&
           (!row->processor || strcmp(row->processor, target->processor->name) == 0);
}

#endif
