/* Terms: names for scalar values, such as "bit 3 of what line 10 loaded".
 *
 * A term is made once, so two registers that hold the same term hold the same value, however it
 * got there. What a path has shown is then a fact about terms, and outlives the registers. */
#ifndef WLS_VALUES_TERMS_H
#define WLS_VALUES_TERMS_H

#include "base/map.h"
#include "values/range.h"

typedef enum wls_term_kind {
    WLS_TERM_ANYTHING, /* not a name: no two uses of it need be equal */
    WLS_TERM_CONSTANT, /* `low` */
    WLS_TERM_OPAQUE,   /* an argument, a loaded value, or another result that is not modelled */
    WLS_TERM_MERGE,    /* what slot `low` held on the way into a block: a phi */
    WLS_TERM_ADD,
    WLS_TERM_MULTIPLY,
    WLS_TERM_AND,
    WLS_TERM_OR,
    WLS_TERM_XOR,
    WLS_TERM_MINIMUM,      /* unsigned */
    WLS_TERM_SHIFT_RIGHT,  /* logical, by `low` bits */
    WLS_TERM_FUNCTION,     /* some function of A and B, the same one wherever `low` is the same */
    WLS_TERM_SELECT,       /* C ? A : B */
    WLS_TERM_WITHIN,       /* 1 if A is in wls_range_between(low, high), else 0 */
    WLS_TERM_ORDER,        /* a wls_order: of A to B, unsigned */
    WLS_TERM_SIGNED_ORDER, /* C is the unsigned order, which agrees on equality */
    WLS_TERM_PAIR,         /* 64 bits: A is the low half and B the high one */
    WLS_TERM_HALF,         /* of the 64 bits of A: the high one if `low` is 1 */
} wls_term_kind;

typedef enum wls_order {
    WLS_BELOW,
    WLS_SAME,
    WLS_ABOVE,
} wls_order;

enum {
    WLS_TERM_OPERANDS = 3,
    WLS_TERM_DEPTH = 8, /* how far down any walk of a term goes */
};

typedef struct wls_term wls_term;

typedef struct wls_term_form {
    wls_term *operands[WLS_TERM_OPERANDS]; /* A, B, C; NULL where there is none */
    uint32_t kind, low, high;
    /* Of a 64-bit value, such as a lane mask, ranges tell only whether it is 0, all ones (shown as
     * UINT32_MAX), or something else (every value between). */
    uint32_t is_wide;
} wls_term_form;

struct wls_term {
    wls_term_form form;
    const wls_range *range; /* what holds on every path */
    uint32_t id;            /* in order of making */
    /* When its newest part gets a value; see wls_birth_at_top(). It names a different value each
     * time that control passes there. */
    uint32_t birth;
    struct wls_term_facts *facts; /* for facts.c */
    struct wls_term_use *use;     /* for relevance.c */
};

typedef struct wls_terms {
    wls_arena *arena;
    wls_map by_form;
    WLS_LIST(wls_term *) all;
    wls_term *anything;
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

/* Whether the term is of that kind with a constant B. */
static inline bool wls_has_constant(const wls_term *term, wls_term_kind kind)
{
    return term->form.kind == kind && wls_is_constant_term(term->form.operands[1]);
}

static inline uint32_t wls_constant_in(const wls_term *term)
{
    return term->form.operands[1]->form.low;
}

void wls_start_terms(wls_terms *terms, wls_arena *arena);
/* A new WLS_TERM_OPAQUE or WLS_TERM_MERGE, unlike any other. `range` must last. */
wls_term *wls_new_leaf(wls_terms *terms, wls_term_form form, uint32_t birth,
                       const wls_range *range);
/* Any other kind of term, simplified. The constant, if there is one, becomes B. */
wls_term *wls_make_term(wls_terms *terms, wls_term_form form);

wls_term *wls_constant_term(wls_terms *terms, uint32_t value);
wls_term *wls_binary_term(wls_terms *terms, wls_term_kind kind, wls_term *a, wls_term *b);
wls_term *wls_within_term(wls_terms *terms, wls_term *a, uint32_t low, uint32_t high);
wls_term *wls_inverted_term(wls_terms *terms, wls_term *a);

/* The values that a term of this form can have, given those of its operands. */
wls_range wls_compute_range(const wls_term_form *form, const wls_range *operands);
/* Rounds a set up to what can be said of a 64-bit value. */
wls_range wls_wide_range(wls_range range);

/* Adding the sign bit turns the signed order into the unsigned one, and back. */
static inline wls_range wls_flip_sign(wls_range range)
{
    return wls_range_add(range, wls_range_of(WLS_SIGN_BIT));
}

#endif
