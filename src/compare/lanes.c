#include "compare/lanes.h"

enum {
    MOST_DEPTH = 256
};

/* 32 lanes: one half of a wide term, or all of another. */
typedef struct mask {
    wls_term *term;
    unsigned half;
} mask;

typedef struct assumed {
    wls_application *loop;
    unsigned half;
} assumed;

typedef struct wls_lane_facts {
    wls_map answers;
    WLS_LIST(assumed) assumptions;
} wls_lane_facts;

void wls_start_lanes(wls_proof *proof)
{
    proof->lanes = WLS_NEW(&proof->round, wls_lane_facts);
}

static mask half_of(wls_term *term, unsigned half)
{
    for (;;) {
        if (term->form.kind == WLS_TERM_PAIR) {
            term = term->form.operands[half];
        } else if (term->form.kind == WLS_TERM_HALF) {
            half = term->form.low;
            term = term->form.operands[0];
        } else {
            return (mask){term, term->form.is_wide ? half : 0};
        }
    }
}

static mask part_of(mask whole, unsigned operand)
{
    return half_of(whole.term->form.operands[operand], whole.half);
}

/* The question is about lanes 32 and up if `half` is 1. */
typedef struct question {
    wls_proof *proof;
    unsigned half, depth;
} question;

static bool is_within(question asked, mask inner, mask outer);

static bool loop_is_within(question asked, wls_application *loop, mask outer)
{
    wls_proof *proof = asked.proof;
    wls_loop_class *class = loop->details;
    if (loop->round != proof->table.round || !class || loop->escapes >> asked.half & 1)
        return false;
    mask entry_exec = half_of(class->entry_exec, asked.half);
    if (!is_within(asked, entry_exec, outer) ||
        !is_within(asked, half_of(wls_term_in_key(&proof->table, loop, 2), 0), entry_exec))
        return false;
    if (!(class->assumed_within >> asked.half & 1))
        WLS_PUSH(&proof->round, &proof->lanes->assumptions, (assumed){loop, asked.half});
    class->assumed_within |= (uint8_t)(1u << asked.half);
    return true;
}

/* For a key whose terms start at its third word. */
static bool all_are_within(question asked, const wls_application *values, mask outer)
{
    for (uint32_t i = 2; i < values->key_size; i++)
        if (!is_within(asked, half_of(wls_term_in_key(&asked.proof->table, values, i), 0), outer))
            return false;
    return true;
}

static bool parts_are_within(question asked, mask inner, mask outer)
{
    wls_application *source = wls_application_of(&asked.proof->table, inner.term);
    switch (inner.term->form.kind) {
    case WLS_TERM_AND:
        return is_within(asked, part_of(inner, 0), outer) ||
               is_within(asked, part_of(inner, 1), outer);
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
    case WLS_TERM_SELECT:
        return is_within(asked, part_of(inner, 0), outer) &&
               is_within(asked, part_of(inner, 1), outer);
    case WLS_TERM_RESULT:
        return source->key[0] == WLS_KEY_MERGE  ? all_are_within(asked, source, outer)
               : source->key[0] == WLS_KEY_LOOP ? loop_is_within(asked, source, outer)
                                                : false;
    default:
        return false;
    }
}

static bool is_within(question asked, mask inner, mask outer)
{
    if ((inner.term == outer.term && inner.half == outer.half) || wls_term_is(inner.term, 0) ||
        wls_term_is(outer.term, UINT32_MAX))
        return true;
    if (wls_is_constant_term(inner.term) && wls_is_constant_term(outer.term))
        return !(inner.term->form.low & ~outer.term->form.low);
    wls_proof *proof = asked.proof;
    if (++asked.depth == MOST_DEPTH || !wls_spend(proof, 1))
        return false;
    uint32_t words[] = {inner.term->id, outer.term->id,
                        inner.half | outer.half << 1 | asked.half << 2};
    uint32_t known = wls_map_get(&proof->lanes->answers, (wls_text){(char *)words, sizeof words});
    if (known != WLS_NONE)
        return known;
    bool answer =
        outer.term->form.kind == WLS_TERM_OR &&
        (is_within(asked, inner, part_of(outer, 0)) || is_within(asked, inner, part_of(outer, 1)));
    /* An older term cannot have been cut out of a newer one. */
    answer = answer || (inner.term->id > outer.term->id && parts_are_within(asked, inner, outer));
    wls_text key = {WLS_COPY(&proof->round, char, words, sizeof words), sizeof words};
    *wls_map_at(&proof->round, &proof->lanes->answers, key) = answer;
    return answer;
}

bool wls_is_within(wls_proof *proof, wls_term *inner, wls_term *outer)
{
    for (unsigned half = 0; inner != outer && half <= inner->form.is_wide; half++)
        if (!is_within((question){proof, half, 0}, half_of(inner, half), half_of(outer, half)))
            return false;
    return true;
}

bool wls_confirm_lanes(wls_proof *proof)
{
    bool hold = true;
    /* Checking one may add another. */
    for (uint32_t i = 0; i < proof->lanes->assumptions.count; i++) {
        assumed claim = proof->lanes->assumptions.items[i];
        const wls_loop_class *class = claim.loop->details;
        if (!all_are_within((question){proof, claim.half, 0}, class->back_edges,
                            half_of(class->entry_exec, claim.half))) {
            claim.loop->escapes |= (uint8_t)(1u << claim.half);
            hold = false;
        }
    }
    return hold;
}
