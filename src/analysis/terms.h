/* Terms: the one vocabulary for what registers hold, such as "bit 3 of what line 10 loaded".
 *
 * A term is made once (hash-consing), so two registers that hold the same term hold the same value,
 * however it got there. A term has a 32-bit value in each lane. A wide one has 64 bits, such as a
 * wave64's lane mask, and takes only bitwise operations: other 64-bit arithmetic is done in halves.
 */
#ifndef WLS_ANALYSIS_TERMS_H
#define WLS_ANALYSIS_TERMS_H

#include "analysis/range.h"
#include "base/map.h"

/* The primitives. A, B and C are the operands; `low`, `high` and `block` are in the form. */
typedef enum wls_term_kind {
    WLS_TERM_ANYTHING, /* not a name: no two uses of it need be equal */
    WLS_TERM_CONSTANT, /* `low`, in both halves if it is wide */
    WLS_TERM_LANE,     /* the lane's number in its wave */
    WLS_TERM_ENTRY,    /* what register `low` held at the function's entry */
    WLS_TERM_ARGUMENT, /* the word at byte `low` of the wls_argument_source `high` */
    WLS_TERM_RESULT,   /* what instruction `high` of `block` left in register `low`; not modelled */
    WLS_TERM_MERGE,    /* what register `low` held on the way into `block`: a phi */
    WLS_TERM_ADD,
    WLS_TERM_MULTIPLY,
    WLS_TERM_MULTIPLY_HIGH, /* the top half of the unsigned product */
    WLS_TERM_AND,
    WLS_TERM_OR,
    WLS_TERM_XOR,
    WLS_TERM_MINIMUM,        /* unsigned */
    WLS_TERM_SHIFT_RIGHT,    /* logical, by `low` bits */
    WLS_TERM_SHIFT_RIGHT_BY, /* logical, by the low five bits of B */
    WLS_TERM_POWER_OF_TWO,   /* 1, shifted left by the low five bits of A */
    WLS_TERM_COUNT_ONES,
    WLS_TERM_FUNCTION,     /* some function of the operands, the same wherever `low`, `high` are */
    WLS_TERM_SELECT,       /* C ? A : B, where C is 1 or 0 */
    WLS_TERM_WITHIN,       /* 1 if A is in wls_range_between(low, high), else 0 */
    WLS_TERM_ORDER,        /* a wls_order: of A to B, unsigned */
    WLS_TERM_SIGNED_ORDER, /* C is the unsigned order, which agrees on equality */
    WLS_TERM_PAIR,         /* 64 bits: A is the low half and B the high one */
    WLS_TERM_HALF,         /* of the 64 bits of A: the high one if `low` is 1 */
    /* Across lanes. */
    WLS_TERM_BALLOT,     /* the mask of the lanes in which A is 1; A is 1 or 0 */
    WLS_TERM_LANE_BIT,   /* each lane's own bit of the mask A */
    WLS_TERM_READ_LANE,  /* A in lane B */
    WLS_TERM_READ_FIRST, /* A in the first lane of the mask B, or in lane 0 if B is empty */
    WLS_TERM_WRITE_LANE, /* B in lane C, and A in the others */
    /* A in the lanes of the mask B. The others keep what register `low` held before instruction
     * `high` of `block`, which is seldom needed and so is looked up only on request. */
    WLS_TERM_MASKED,
} wls_term_kind;

typedef enum wls_order {
    WLS_BELOW,
    WLS_SAME,
    WLS_ABOVE,
} wls_order;

typedef enum wls_argument_source {
    WLS_KERNEL_ARGUMENTS,
    WLS_DISPATCH_PACKET,
} wls_argument_source;

/* Which lanes of a vector register a merge stands for. */
enum {
    WLS_ALL_LANES,
    WLS_RUNNING_LANES, /* those that run at the top of its block; the others are unspecified */
    WLS_ONE_LANE,      /* plus the lane's number */
};

enum {
    WLS_TERM_OPERANDS = 3,
    WLS_TERM_DEPTH = 8, /* how far down a search for a pattern, or for a conclusion, goes */
};

typedef struct wls_term wls_term;

typedef struct wls_term_form {
    wls_term *operands[WLS_TERM_OPERANDS]; /* A, B, C; NULL where there is none */
    uint32_t low, high, block;
    uint16_t kind;
    uint8_t lanes; /* of a merge */
    /* Of a wide value, ranges tell only whether it is 0, all ones (shown as UINT32_MAX), or
     * something else (every value between). */
    bool is_wide;
} wls_term_form;

struct wls_term {
    wls_term_form form;
    const wls_range *range; /* what holds on every path, in every lane */
    uint32_t id;            /* in order of making, so an operand's is the smaller */
    /* When its newest part gets a value; see wls_birth_at_top(). It names a different value each
     * time that control passes there. */
    uint32_t birth;
    bool varies;                  /* its lanes may differ */
    bool has_merge;               /* it may depend on the path */
    uint8_t uniformity;           /* for uniformity.c */
    struct wls_term_facts *facts; /* for facts.c */
    struct wls_term_use *use;     /* for relevance.c */
};

typedef struct wls_terms {
    wls_arena *arena;
    wls_map by_form;
    WLS_LIST(wls_term *) all;
    wls_term *anything; /* an operation on it gives it again */
} wls_terms;

/* Of the merges in the block of that rank. What its instructions make is born one later; constants
 * and the function's arguments are born at 0. */
static inline uint32_t wls_birth_at_top(uint32_t rank)
{
    return 2 * rank + 1;
}

static inline bool wls_is_constant_term(const wls_term *term)
{
    return term->form.kind == WLS_TERM_CONSTANT;
}

static inline bool wls_term_is(const wls_term *term, uint32_t value)
{
    return wls_is_constant_term(term) && term->form.low == value;
}

/* Whether the term is of that kind with a constant B. */
static inline bool wls_has_constant(const wls_term *term, wls_term_kind kind)
{
    return term->form.kind == kind && wls_is_constant_term(term->form.operands[1]);
}

static inline uint32_t wls_constant_in(const wls_term *term)
{
    return term->form.operands[1]->form.low;
}

/* Splits a term into something and a constant that is added to it. */
static inline wls_term *wls_without_offset(wls_term *term, uint32_t *offset)
{
    bool has_offset = wls_has_constant(term, WLS_TERM_ADD);
    *offset = has_offset ? wls_constant_in(term) : 0;
    return has_offset ? term->form.operands[0] : term;
}

static inline bool wls_is_bitwise(unsigned kind)
{
    return kind == WLS_TERM_AND || kind == WLS_TERM_OR || kind == WLS_TERM_XOR;
}

void wls_start_terms(wls_terms *terms, wls_arena *arena);
/* A term about register `form.low`: an entry value, a result, a merge or a masked write. `range`
 * must last; NULL is any value. */
wls_term *wls_register_term(wls_terms *terms, wls_term_form form, uint32_t birth,
                            const wls_range *range);
/* Any other kind of term, simplified. The constant, if there is one, becomes B. The caller sets
 * `is_wide` only for a constant or a ballot. */
wls_term *wls_make_term(wls_terms *terms, wls_term_form form);

wls_term *wls_constant_term(wls_terms *terms, uint32_t value);
/* `b` is NULL for an operation on A alone. */
wls_term *wls_binary_term(wls_terms *terms, wls_term_kind kind, wls_term *a, wls_term *b);
wls_term *wls_select_term(wls_terms *terms, wls_term *condition, wls_term *a, wls_term *b);
wls_term *wls_within_term(wls_terms *terms, wls_term *a, uint32_t low, uint32_t high);
wls_term *wls_inverted_term(wls_terms *terms, wls_term *a);
wls_term *wls_half_term(wls_terms *terms, wls_term *wide, unsigned half);

static inline wls_term *wls_is_zero_term(wls_terms *terms, wls_term *a)
{
    return wls_within_term(terms, a, 0, 0);
}

static inline wls_term *wls_is_not_zero_term(wls_terms *terms, wls_term *a)
{
    return wls_within_term(terms, a, 1, UINT32_MAX);
}

#endif
