#include "compare/pointers.h"

#include "compare/lanes.h"

enum {
    MOST_STEPS = 512, /* of one search */
    MOST_DEPTH = 64,
};

typedef struct carried {
    wls_application *loop;
    const wls_term *argument;
    unsigned half;
} carried;

typedef struct wls_pointer_facts {
    const wls_launch *launch; /* NULL until it is needed */
    WLS_LIST(carried) assumptions;
} wls_pointer_facts;

void wls_start_pointers(wls_proof *proof)
{
    proof->pointers = WLS_NEW(&proof->round, wls_pointer_facts);
}

static bool arrives_in(const wls_proof *proof, wls_entry_value value, uint32_t number)
{
    return proof->entry.sgprs[value].count && proof->entry.sgprs[value].first == number;
}

/* The register in which the pointer high:low arrives, or WLS_NONE. */
static uint32_t entry_pair(const wls_term *low, const wls_term *high)
{
    return low->form.kind == WLS_TERM_ENTRY && high->form.kind == WLS_TERM_ENTRY &&
                   high->form.low == low->form.low + 1
               ? low->form.low
               : WLS_NONE;
}

/* With no descriptor, a kernel's first scalar loads are through pointers that it starts with, which
 * are taken for those to its arguments only if the user has said that arguments do not alias. */
bool wls_reads_arguments(wls_proof *proof, const wls_instance *site, uint32_t *pointer,
                         uint32_t *offset)
{
    const wls_operation *operation = site->operation;
    if (operation->encoding != WLS_SMEM || wls_has(operation, WLS_STORES) ||
        !wls_has(operation, WLS_LOADS) || operation->access_bytes < 4 || operation->modifiers ||
        operation->operands[0].kind != WLS_OPERAND_REGISTERS ||
        !wls_operand_term(site, WLS_ROLE_BASE, 1) || wls_operand_term(site, WLS_ROLE_BASE, 2))
        return false;
    const wls_term *given = wls_scalar_offset(proof, site);
    if (!given || !wls_is_constant_term(given) || given->form.low > INT32_MAX)
        return false;
    *offset = given->form.low + (uint32_t)operation->offset;
    *pointer = entry_pair(wls_operand_term(site, WLS_ROLE_BASE, 0),
                          wls_operand_term(site, WLS_ROLE_BASE, 1));
    if (*pointer == WLS_NONE || *offset % 4 != 0 || proof->functions[0]->callable)
        return false;
    if (proof->entry.is_known)
        return arrives_in(proof, WLS_ENTRY_KERNARG_POINTER, *pointer) ||
               arrives_in(proof, WLS_ENTRY_DISPATCH_POINTER, *pointer);
    if (proof->options->assume_no_alias)
        wls_rely_on(proof, WLS_PREMISE_NO_ALIAS);
    return proof->options->assume_no_alias;
}

static wls_term *argument_term(wls_proof *proof, uint32_t pointer, uint32_t offset)
{
    return wls_result_term(&proof->table,
                           WLS_APPLY(&proof->table, WLS_KEY_ARGUMENT, pointer, offset), 0, false);
}

static const wls_launch *launch_of(wls_proof *proof)
{
    if (!proof->pointers->launch)
        proof->pointers->launch = wls_launch_of(proof->functions[0], &proof->round);
    return proof->pointers->launch;
}

wls_term *wls_argument_value(wls_proof *proof, uint32_t pointer, uint32_t offset)
{
    const wls_launch_options *given = proof->functions[0]->launch_options;
    uint32_t word;
    if (given && given->arguments.count && arrives_in(proof, WLS_ENTRY_KERNARG_POINTER, pointer) &&
        wls_argument_word(launch_of(proof), offset, &word))
        return wls_constant_term(&proof->terms, word);
    return argument_term(proof, pointer, offset);
}

static bool may_be_pointer(wls_proof *proof, uint32_t offset)
{
    const wls_argument *argument = wls_argument_at(launch_of(proof), offset);
    return !argument || argument->size > 8 || argument->kind == WLS_ARGUMENT_POINTER;
}

/* If the term may be that half of a pointer argument, the argument's low word; else NULL. */
static const wls_term *argument_of(wls_proof *proof, const wls_term *term, unsigned half)
{
    const wls_application *source = wls_application_of(&proof->table, term);
    if (source && source->key[0] == WLS_KEY_ARGUMENT) {
        uint32_t offset = source->key[2] - 4 * half;
        return offset % 8 == 0 && may_be_pointer(proof, offset)
                   ? argument_term(proof, source->key[1], offset)
                   : NULL;
    }
    wls_term_form low = term->form;
    if (low.kind != WLS_TERM_ENTRY || low.low % 2 != half)
        return NULL;
    low.low -= half;
    wls_entry_sgprs preloaded = proof->entry.sgprs[WLS_ENTRY_PRELOADED_ARGUMENTS];
    bool is_argument = !proof->entry.is_known || low.low - preloaded.first < preloaded.count;
    return is_argument ? wls_register_term(&proof->terms, low, 0, NULL) : NULL;
}

/* The arguments of which one half of an address is a sum. */
typedef struct search {
    wls_proof *proof;
    unsigned half, steps_left;
    const wls_term *wanted; /* NULL: the only one that there is */
} search;

static const wls_term *find_in_sum(search *s, wls_term *term, unsigned depth);

static const wls_term *find_in_all(search *s, const wls_application *values, unsigned depth)
{
    const wls_term *common = NULL;
    for (uint32_t i = 2; i < values->key_size; i++) {
        const wls_term *found = find_in_sum(s, wls_term_in_key(&s->proof->table, values, i), depth);
        if (!found || (common && common != found))
            return NULL;
        common = found;
    }
    return common;
}

static const wls_term *find_in_loop(search *s, wls_application *loop, unsigned depth)
{
    wls_proof *proof = s->proof;
    const wls_term *found = find_in_sum(s, wls_term_in_key(&proof->table, loop, 2), depth);
    if (!found || loop->changes_pointer || loop->round != proof->table.round || !loop->details)
        return NULL;
    for (uint32_t i = 0; i < proof->pointers->assumptions.count; i++) {
        const carried *known = &proof->pointers->assumptions.items[i];
        if (known->loop == loop && known->half == s->half && known->argument == found)
            return found;
    }
    WLS_PUSH(&proof->round, &proof->pointers->assumptions, (carried){loop, found, s->half});
    return found;
}

static const wls_term *find_in_atom(search *s, wls_term *atom, unsigned depth)
{
    wls_term *const *parts = atom->form.operands;
    wls_application *source = wls_application_of(&s->proof->table, atom);
    if (source && source->key[0] == WLS_KEY_MERGE)
        return find_in_all(s, source, depth);
    if (source && source->key[0] == WLS_KEY_LOOP)
        return find_in_loop(s, source, depth);
    /* Aligning a pointer, or putting a stride above it in a buffer's descriptor. */
    if (wls_has_constant(atom, WLS_TERM_AND) || wls_has_constant(atom, WLS_TERM_OR))
        return find_in_sum(s, parts[0], depth);
    if (atom->form.kind == WLS_TERM_SELECT) {
        const wls_term *found = find_in_sum(s, parts[0], depth);
        return found && found == find_in_sum(s, parts[1], depth) ? found : NULL;
    }
    const wls_term *found = argument_of(s->proof, atom, s->half);
    return !s->wanted || found == s->wanted ? found : NULL;
}

static const wls_term *find_in_sum(search *s, wls_term *term, unsigned depth)
{
    if (s->steps_left == 0 || depth == MOST_DEPTH) {
        s->steps_left = 0;
        return NULL;
    }
    s->steps_left--;
    wls_sum sum = wls_sum_of(&s->proof->sums, term);
    const wls_term *only = NULL;
    for (unsigned i = 0; i < sum.count; i++) {
        wls_term *atom = sum.addends[i].atom;
        const wls_term *found =
            sum.addends[i].factor == 1 ? find_in_atom(s, atom, depth + 1) : NULL;
        /* Any other whole word in the high half may be the real pointer. */
        bool is_whole = sum.addends[i].factor == 1 &&
                        wls_range_greatest(atom->range) == UINT32_MAX &&
                        atom->form.kind == WLS_TERM_RESULT;
        if ((found && only) ||
            (!found && is_whole && s->half == 1 &&
             wls_application_of(&s->proof->table, atom)->key[0] == WLS_KEY_OCCURRENCE))
            return NULL;
        only = found ? found : only;
    }
    return only;
}

static const wls_term *find_argument(wls_proof *proof, const wls_application *values,
                                     wls_term *term, unsigned half, const wls_term *wanted)
{
    search s = {proof, half, MOST_STEPS, wanted};
    const wls_term *found = values ? find_in_all(&s, values, 0) : find_in_sum(&s, term, 0);
    wls_spend(proof, MOST_STEPS - s.steps_left);
    return s.steps_left ? found : NULL;
}

/* The high word tells a pointer from a 32-bit number, and the low word confirms it. */
const wls_term *wls_argument_behind(wls_proof *proof, wls_term *low, wls_term *high)
{
    const wls_term *argument = low && high ? find_argument(proof, NULL, high, 1, NULL) : NULL;
    return argument ? find_argument(proof, NULL, low, 0, argument) : NULL;
}

bool wls_confirm_pointers(wls_proof *proof)
{
    bool hold = true;
    for (uint32_t i = 0; i < proof->pointers->assumptions.count; i++) {
        carried claim = proof->pointers->assumptions.items[i];
        const wls_loop_class *class = claim.loop->details;
        const wls_term *wanted = claim.half ? NULL : claim.argument;
        if (find_argument(proof, class->back_edges, NULL, claim.half, wanted) != claim.argument) {
            claim.loop->changes_pointer = true;
            hold = false;
        }
    }
    return hold;
}
