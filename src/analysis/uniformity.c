/* A value is uniform unless it depends on a source of divergence. That is reachability among terms,
 * through merges, the branches that decide them, and the inputs of instructions that are not
 * modelled. */
#include "analysis/uniformity.h"

#include "analysis/conditions.h"
#include "analysis/deciders.h"
#include "analysis/effects.h"
#include "analysis/results.h"

typedef enum uniformity {
    UNDECIDED,
    VISITED, /* by the search at hand */
    UNIFORM,
    DIVERGENT,
} uniformity;

enum {
    MOST_VISITS = 4096,
    MOST_INPUTS = 12,
    MOST_SEEN = 64,
};

typedef struct visit {
    wls_term *term;
    uint32_t user; /* the visit that led here */
} visit;

typedef struct search {
    wls_values *values;
    wls_analyses *analyses;
    WLS_LIST(visit) visits;
    uint32_t at;
} search;

typedef struct seen_terms {
    const wls_term *seen[MOST_SEEN];
    unsigned count;
} seen_terms;

static bool is_new_term(seen_terms *parts, const wls_term *part)
{
    for (unsigned i = 0; i < parts->count; i++)
        if (parts->seen[i] == part)
            return false;
    if (parts->count == MOST_SEEN)
        return false;
    parts->seen[parts->count++] = part;
    return true;
}

/* False if it is known to diverge. */
static bool depend_on(search *s, wls_term *term)
{
    if (term->uniformity == UNDECIDED) {
        WLS_PUSH(s->analyses->arena, &s->visits, (visit){term, s->at});
        term->uniformity = VISITED;
    }
    return term->uniformity != DIVERGENT;
}

static bool is_uniform_at_entry(const wls_arguments *arguments, const wls_term *term)
{
    const wls_entry_state *entry = &arguments->entry;
    unsigned number = term->form.low;
    if (arguments->function->callable || term->varies)
        return false;
    if (number == WLS_EXEC_LO)
        return true;
    if (number == WLS_TTMP0 + 7 || number == WLS_TTMP0 + 9)
        return entry->workgroup_ids_in_ttmps;
    for (unsigned id = WLS_ENTRY_WORKGROUP_X; id <= WLS_ENTRY_WORKGROUP_Z; id++)
        if (entry->sgprs[id].count && number == entry->sgprs[id].first)
            return true;
    /* One that holds nothing is read only on a path that cannot run, or else the lint reports it.
     * A descriptor with no user SGPRs may be a placeholder, and so does not show which those are.
     */
    if (entry->user_sgprs && number >= entry->set_sgprs && number < WLS_VCC_LO)
        return true;
    return number < (entry->is_known ? entry->user_sgprs : WLS_VCC_LO);
}

/* Whether lanes and waves that give it the same registers get the same result. */
static bool is_function_of_inputs(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_ALU))
        return !wls_has(operation, WLS_HAS_SIDE_EFFECTS | WLS_IS_MATRIX | WLS_IS_DPP |
                                       WLS_IS_CONTROL | WLS_IS_PERMLANE | WLS_IS_MESSAGE |
                                       WLS_IS_BARRIER) &&
               operation->encoding != WLS_VINTERP && operation->mnemonic != WLS_OP_S_GETREG_B32 &&
               operation->mnemonic != WLS_OP_S_GET_SHADER_CYCLES_U64 &&
               operation->mnemonic != WLS_OP_V_MBCNT_LO_U32_B32 &&
               operation->mnemonic != WLS_OP_V_MBCNT_HI_U32_B32 &&
               operation->mnemonic != WLS_OP_V_WRITELANE_B32 &&
               !wls_find_operand(operation, WLS_ROLE_MASK);
    /* Buffer, flat and scratch addresses may be those of each lane's private memory. */
    bool is_shared = operation->encoding == WLS_SMEM ||
                     ((operation->encoding == WLS_GLOBAL || operation->encoding == WLS_DS) &&
                      wls_find_operand(operation, WLS_ROLE_ADDRESS));
    return is_shared && (operation->traits & (WLS_LOADS | WLS_STORES)) == WLS_LOADS &&
           !(operation->modifiers & (WLS_MOD_GLC | WLS_MOD_SC1 | WLS_MOD_SCOPED));
}

static bool depend_on_inputs(search *s, const wls_term_form *result)
{
    wls_point point = {result->block, result->high};
    /* Firmware that starts a kernel past its preamble has loaded the same arguments. */
    if (wls_ends_preamble(s->analyses->function, point.instruction))
        return !wls_is_vector(result->low) &&
               depend_on(s, wls_value_at(s->values, point, result->low));
    if (!is_function_of_inputs(wls_operation_at(s->analyses->function, point.instruction)))
        return false;
    wls_effect_list effects;
    wls_effects_at(s->analyses, point.instruction, &effects);
    if (!wls_affects(&effects, WLS_SURELY_WRITES, (wls_registers){(uint16_t)result->low, 1}))
        return false;
    WLS_EACH_EFFECT (effect, &effects, WLS_READS) {
        wls_registers read = effect->registers;
        /* EXEC only picks the lanes that get a vector result. */
        if (read.first == WLS_EXEC_LO && wls_is_vector(result->low))
            continue;
        if (read.count > MOST_INPUTS)
            return false;
        for (unsigned number = read.first; wls_registers_hold(read, number); number++)
            if (!depend_on(s, wls_value_at(s->values, point, number)))
                return false;
    }
    return true;
}

/* What the block's branch tests. Firmware starts all of a group's waves at the same entry. */
static wls_term *tested_by(wls_values *values, uint32_t block)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    if (wls_ends_preamble(cfg->function, cfg->blocks[block].end - 1))
        return wls_constant_term(wls_terms_of(values), 0);
    wls_term *condition = wls_edge_condition(values, wls_outgoing(cfg, block, 0));
    return condition ? condition : wls_terms_of(values)->anything;
}

/* Whether it is worked out from work-item ids and constants alone. */
static bool follows_from_ids(const wls_term *term, unsigned depth)
{
    const wls_term_form *form = &term->form;
    if (form->kind == WLS_TERM_ENTRY)
        return term->varies || wls_is_launch_mask(term) || form->low == WLS_WAVE_NUMBER_REGISTER;
    if (depth == 0 || (!form->operands[0] && !wls_is_constant_term(term)))
        return false;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++)
        if (!follows_from_ids(form->operands[i], depth - 1))
            return false;
    return true;
}

/* Waves that part by their number often have their own copies of a loop, whose counters meet again
 * after it. The copies are taken to make as many trips, or their barriers would not pair up. */
static bool joins_own_loops(wls_values *values, const wls_term *merge, const wls_term *tested)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    uint32_t block = merge->form.block;
    if (!follows_from_ids(tested, WLS_TERM_DEPTH))
        return false;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
        if (!wls_merge_operand(values, merge, wls_incoming(cfg, block, i))->has_merge)
            return false;
    return true;
}

/* In a loop with several entries, even a register that it leaves alone has merges. False if they
 * lead to anything but `*only`, which is NULL at first. */
static bool has_one_source(wls_values *values, const wls_term *term, const wls_term **only,
                           seen_terms *seen)
{
    wls_analyses *analyses = wls_analyses_behind(values);
    const wls_loops *loops = wls_loops_of(analyses);
    uint32_t block = term->form.block;
    uint32_t loop = term->form.kind == WLS_TERM_MERGE ? loops->innermost[block] : WLS_NONE;
    if (term != seen->seen[0] && seen->count &&
        (loop == WLS_NONE || !loops->loops[loop].irreducible)) {
        *only = *only ? *only : term;
        return *only == term;
    }
    if (!is_new_term(seen, term))
        return seen->count < MOST_SEEN;
    for (uint32_t i = 0; i < analyses->cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(analyses->cfg, block, i);
        if (!has_one_source(values, wls_merge_operand(values, term, edge), only, seen))
            return false;
    }
    return block != 0;
}

static bool depend_on_deciders(search *s, const wls_term *merge)
{
    if (has_one_source(s->values, merge, &(const wls_term *){NULL}, &(seen_terms){0}))
        return true;
    const wls_deciders *deciders = wls_deciders_of(s->analyses, merge->form.block);
    for (uint32_t i = 0; i < deciders->blocks.count; i++) {
        wls_term *tested = tested_by(s->values, deciders->blocks.items[i]);
        if (!joins_own_loops(s->values, merge, tested) && !depend_on(s, tested))
            return false;
    }
    return deciders->is_complete;
}

static bool depend_on_edges(search *s, const wls_term *merge)
{
    const wls_cfg *cfg = s->analyses->cfg;
    uint32_t block = merge->form.block;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
        if (!depend_on(s, wls_merge_operand(s->values, merge, wls_incoming(cfg, block, i))))
            return false;
    return block != 0 || depend_on(s, wls_merge_operand(s->values, merge, NULL));
}

/* Whether every way to it has all the lanes on that the wave was launched with. */
static bool is_full(search *s, wls_term *mask, seen_terms *parts)
{
    const wls_cfg *cfg = s->analyses->cfg;
    const wls_term_form *form = &mask->form;
    if (!is_new_term(parts, mask))
        return parts->count < MOST_SEEN;
    if (form->kind == WLS_TERM_HALF || form->kind == WLS_TERM_PAIR)
        return is_full(s, form->operands[0], parts) &&
               (!form->operands[1] || is_full(s, form->operands[1], parts));
    if (form->kind != WLS_TERM_MERGE)
        return wls_term_is(mask, UINT32_MAX) ||
               (form->kind == WLS_TERM_ENTRY && !s->analyses->function->callable &&
                (form->low == WLS_EXEC_LO || form->low == WLS_EXEC_HI));
    for (uint32_t i = 0; i < cfg->blocks[form->block].incoming_count; i++)
        if (!is_full(s, wls_merge_operand(s->values, mask, wls_incoming(cfg, form->block, i)),
                     parts))
            return false;
    return form->block != 0;
}

/* False unless the mask has all of its lanes or none, as a comparison of uniform values gives. Code
 * for a chip with no scalar floats divides so. */
static bool depend_on_switch(search *s, wls_term *mask, unsigned depth)
{
    wls_term *const *operands = mask->form.operands;
    if (mask->form.kind == WLS_TERM_BALLOT)
        return depend_on(s, operands[0]);
    if (depth && wls_is_bitwise(mask->form.kind))
        return depend_on_switch(s, operands[0], depth - 1) &&
               depend_on_switch(s, operands[1], depth - 1);
    return is_full(s, mask, &(seen_terms){0});
}

/* False if the term itself diverges, or a part of it is known to. */
static bool depend_on_parts(search *s, const wls_term *term)
{
    const wls_term_form *form = &term->form;
    switch (form->kind) {
    case WLS_TERM_ANYTHING:
    case WLS_TERM_LANE:
    case WLS_TERM_WRITE_LANE:
        return false;
    case WLS_TERM_LANE_BIT:
        return depend_on_switch(s, form->operands[0], WLS_TERM_DEPTH);
    case WLS_TERM_ENTRY:
        return is_uniform_at_entry(wls_arguments_behind(s->values), term);
    case WLS_TERM_RESULT:
        return depend_on_inputs(s, form);
    case WLS_TERM_MERGE:
        return depend_on_deciders(s, term) && depend_on_edges(s, term);
    case WLS_TERM_MASKED:
        return depend_on(s, form->operands[0]) &&
               (wls_is_launch_mask(form->operands[1]) ||
                is_full(s, form->operands[1], &(seen_terms){0}) ||
                (depend_on_switch(s, form->operands[1], WLS_TERM_DEPTH) &&
                 depend_on(s, wls_masked_off(s->values, term))));
    case WLS_TERM_READ_FIRST:
    case WLS_TERM_READ_LANE:
        return depend_on(s, form->operands[0]);
    default:
        for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++)
            if (!depend_on(s, form->operands[i]))
                return false;
        return true;
    }
}

bool wls_is_group_uniform(wls_values *values, wls_term *term)
{
    if (term->uniformity != UNDECIDED)
        return term->uniformity == UNIFORM;
    enum {
        USUAL_VISITS = 256
    };
    visit usual[USUAL_VISITS];
    search s = {values, wls_analyses_behind(values), {usual, 0, USUAL_VISITS}, .at = WLS_NONE};
    depend_on(&s, term);
    for (s.at = 0; s.at < s.visits.count; s.at++)
        if (s.at == MOST_VISITS || !depend_on_parts(&s, s.visits.items[s.at].term))
            break;
    bool is_uniform = s.at == s.visits.count;
    for (uint32_t i = 0; i < s.visits.count; i++)
        s.visits.items[i].term->uniformity = is_uniform ? UNIFORM : UNDECIDED;
    for (uint32_t i = s.at; !is_uniform && i != WLS_NONE; i = s.visits.items[i].user)
        s.visits.items[i].term->uniformity = DIVERGENT;
    return is_uniform;
}

bool wls_waves_choose_alike(wls_values *values, const wls_term *merge)
{
    const wls_deciders *deciders = wls_deciders_of(wls_analyses_behind(values), merge->form.block);
    for (uint32_t i = 0; i < deciders->blocks.count; i++) {
        wls_term *tested = tested_by(values, deciders->blocks.items[i]);
        if (!wls_is_group_uniform(values, tested) && !joins_own_loops(values, merge, tested))
            return false;
    }
    return deciders->is_complete;
}
