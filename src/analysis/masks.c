#include "analysis/masks.h"

enum {
    MOST_COVER_STEPS = 64,
    MOST_INPUTS = 6, /* so that a truth table fits in 64 bits */
    MOST_GATES = 12,
};

static bool covers(const wls_term *outer, const wls_term *inner, unsigned *steps_left)
{
    if (outer->form.kind == WLS_TERM_ANYTHING)
        return false;
    if (outer == inner || wls_term_is(outer, UINT32_MAX) || wls_term_is(inner, 0))
        return true;
    if (*steps_left == 0)
        return false;
    --*steps_left;
    wls_term *const *in = inner->form.operands, *const *out = outer->form.operands;
    if (inner->form.kind == WLS_TERM_AND &&
        (covers(outer, in[0], steps_left) || covers(outer, in[1], steps_left)))
        return true;
    if ((inner->form.kind == WLS_TERM_OR || inner->form.kind == WLS_TERM_XOR) &&
        covers(outer, in[0], steps_left) && covers(outer, in[1], steps_left))
        return true;
    return outer->form.kind == WLS_TERM_OR &&
           (covers(out[0], inner, steps_left) || covers(out[1], inner, steps_left));
}

bool wls_covers(const wls_term *outer, const wls_term *inner)
{
    unsigned steps_left = MOST_COVER_STEPS;
    return covers(outer, inner, &steps_left);
}

/* The top of a term, seen as gates over a few inputs, each with its truth table. */
typedef struct circuit {
    wls_term *gates[MOST_GATES]; /* newest first, so the output is the first */
    wls_term *inputs[MOST_INPUTS + 1];
    uint64_t gate_tables[MOST_GATES];
    unsigned gate_count, input_count;
} circuit;

static const uint64_t input_tables[MOST_INPUTS] = {
    0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
    0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000,
};

static void add_input(circuit *c, wls_term *term)
{
    for (unsigned i = 0; i < c->input_count; i++)
        if (c->inputs[i] == term)
            return;
    if (!wls_term_is(term, 0) && !wls_term_is(term, UINT32_MAX))
        c->inputs[c->input_count++] = term;
}

/* Turns the newest input that is bitwise into a gate. Going by age, no gate is also an input. */
static bool grow(circuit *c)
{
    unsigned newest = MOST_INPUTS;
    for (unsigned i = 0; i < c->input_count; i++)
        if (wls_is_bitwise(c->inputs[i]->form.kind) &&
            (newest == MOST_INPUTS || c->inputs[i]->id > c->inputs[newest]->id))
            newest = i;
    if (newest == MOST_INPUTS || c->gate_count == MOST_GATES)
        return false;
    wls_term *gate = c->gates[c->gate_count++] = c->inputs[newest];
    c->inputs[newest] = c->inputs[--c->input_count];
    add_input(c, gate->form.operands[0]);
    add_input(c, gate->form.operands[1]);
    return c->input_count <= MOST_INPUTS;
}

static uint64_t table_of(const circuit *c, const wls_term *term)
{
    for (unsigned i = 0; i < c->input_count; i++)
        if (c->inputs[i] == term)
            return input_tables[i];
    for (unsigned i = 0; i < c->gate_count; i++)
        if (c->gates[i] == term)
            return c->gate_tables[i];
    return term->form.low ? UINT64_MAX : 0;
}

static void fill_tables(circuit *c)
{
    for (unsigned i = c->gate_count; i-- > 0;) {
        const wls_term_form *form = &c->gates[i]->form;
        uint64_t a = table_of(c, form->operands[0]), b = table_of(c, form->operands[1]);
        c->gate_tables[i] = form->kind == WLS_TERM_AND  ? a & b
                            : form->kind == WLS_TERM_OR ? a | b
                                                        : a ^ b;
    }
}

/* A constant, or a part of the circuit, that equals its output; or NULL. */
static wls_term *find_equal_part(wls_terms *terms, const circuit *c)
{
    uint64_t output = c->gate_tables[0];
    if (output == 0 || output == UINT64_MAX)
        return wls_make_term(terms, (wls_term_form){.kind = WLS_TERM_CONSTANT,
                                                    .low = (uint32_t)output,
                                                    .is_wide = c->gates[0]->form.is_wide});
    for (unsigned i = 0; i < c->input_count; i++)
        if (input_tables[i] == output)
            return c->inputs[i];
    for (unsigned i = c->gate_count; i-- > 1;)
        if (c->gate_tables[i] == output)
            return c->gates[i];
    return NULL;
}

/* The union of two inputs, if that is the output and the others cancel; or NULL. A divergent loop
 * ends so: the lanes that are left, and those that have finished. */
static wls_term *find_equal_union(wls_terms *terms, const circuit *c)
{
    for (unsigned i = 0; c->input_count > 2 && i < c->input_count; i++)
        for (unsigned k = 0; k < i; k++)
            if ((input_tables[i] | input_tables[k]) == c->gate_tables[0])
                return wls_binary_term(terms, WLS_TERM_OR, c->inputs[i], c->inputs[k]);
    return NULL;
}

wls_term *wls_simplify_mask(wls_terms *terms, wls_term *mask)
{
    circuit c = {.inputs = {mask}, .input_count = 1};
    for (unsigned before = 1; grow(&c); before = c.input_count) {
        /* A gate over two new inputs is as free as the input that it was, so nothing cancels. */
        if (c.gate_count == 1 || c.input_count > before)
            continue;
        fill_tables(&c);
        wls_term *simpler = find_equal_part(terms, &c);
        simpler = simpler ? simpler : find_equal_union(terms, &c);
        if (simpler)
            return simpler;
    }
    return mask;
}
