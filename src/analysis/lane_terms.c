/* A term that depends on no merge is evaluated once for the whole function, so a loop costs only
 * what changes in it. */
#include "analysis/lane_terms.h"

#include "analysis/lane_arithmetic.h"
#include "analysis/modes.h"
#include "analysis/primitives.h"
#include "analysis/uniformity.h"

enum {
    MOST_DEPTH = 200,
    FOREVER = INT32_MAX,
};

typedef struct term_state {
    wls_lane_value halves[2];
    uint32_t rounds[2]; /* for which each holds */
    bool may_be_bound;
} term_state;

struct wls_lane_terms {
    wls_lane_values lanes;
    wls_values *values;
    wls_arguments *arguments;
    uint32_t size[3];
    WLS_LIST(term_state) states; /* by id */
    uint32_t round;              /* of bindings */
    uint32_t variable_reads;     /* of values that hold only for this round */
    unsigned depth;
};

wls_lane_terms *wls_new_lane_terms(wls_values *values, const uint32_t size[3], wls_arena *arena)
{
    wls_lane_terms *e = WLS_NEW(arena, wls_lane_terms);
    e->values = values;
    e->arguments = wls_arguments_behind(values);
    e->round = 1;
    unsigned lanes = e->arguments->function->target.wave_size, items = lanes;
    if (size[0]) {
        for (unsigned i = 0; i < WLS_COUNT_OF(e->size); i++)
            e->size[i] = WLS_MAX(size[i], 1);
        items = e->size[0] * e->size[1] * e->size[2];
    }
    wls_start_lane_values(&e->lanes, arena, lanes, (items + lanes - 1) / lanes);
    return e;
}

wls_lane_values *wls_lane_values_of(wls_lane_terms *evaluator)
{
    return &evaluator->lanes;
}

static void add_states(wls_lane_terms *e)
{
    uint32_t more = wls_terms_of(e->values)->all.count - e->states.count;
    WLS_RESERVE(e->lanes.arena, &e->states, more);
    memset(e->states.items + e->states.count, 0, more * sizeof(term_state));
    e->states.count += more;
}

static inline term_state *state_of(wls_lane_terms *e, const wls_term *term)
{
    if (term->id >= e->states.count)
        add_states(e);
    return &e->states.items[term->id];
}

void wls_allow_binding(wls_lane_terms *evaluator, const wls_term *term)
{
    state_of(evaluator, term)->may_be_bound = true;
}

void wls_clear_bindings(wls_lane_terms *evaluator)
{
    evaluator->round++;
}

void wls_bind_term(wls_lane_terms *evaluator, const wls_term *term, wls_lane_value value)
{
    term_state *state = state_of(evaluator, term);
    state->halves[0] = value;
    state->rounds[0] = evaluator->round;
}

void wls_fix_term(wls_lane_terms *evaluator, const wls_term *term, wls_lane_value value)
{
    wls_bind_term(evaluator, term, value);
    state_of(evaluator, term)->rounds[0] = FOREVER;
}

/* Leaves */

/* A comparison that differs from lane to lane is taken to be of loaded data. */
static bool is_computed(const wls_lane_terms *e, const wls_term *term, bool is_group_uniform)
{
    if (term->form.kind != WLS_TERM_RESULT)
        return false;
    const wls_operation *operation = wls_operation_at(e->arguments->function, term->form.high);
    return wls_has(operation, WLS_IS_ALU) &&
           (is_group_uniform || !wls_has(operation, WLS_IS_COMPARE));
}

static wls_lane_value symbol_within(wls_lane_terms *e, wls_term *term, unsigned half,
                                    wls_range range)
{
    wls_lane_symbol symbol = {.recipe = {.kind = WLS_TERM_ANYTHING, .low = term->id, .high = half},
                              .range = range,
                              .birth = term->birth,
                              .is_group_uniform = wls_is_group_uniform(e->values, term)};
    symbol.is_computed = is_computed(e, term, symbol.is_group_uniform);
    /* No two uses of that one need be equal. */
    if (term->form.kind == WLS_TERM_ANYTHING) {
        symbol.recipe.high = e->lanes.symbols.count;
        symbol.birth = UINT32_MAX;
    }
    return wls_name_lanes(&e->lanes, symbol, !term->varies || symbol.is_group_uniform);
}

static wls_lane_value symbol_of(wls_lane_terms *e, wls_term *term, unsigned half)
{
    return symbol_within(e, term, half, term->form.is_wide ? wls_any_value : *term->range);
}

/* A known field, and a symbol for the other bits. */
static wls_lane_value with_field(wls_lane_terms *e, wls_term *term, uint32_t field,
                                 wls_lane_value known)
{
    return wls_combine_lanes(&e->lanes, WLS_TERM_ADD,
                             symbol_within(e, term, 0, wls_range_with_bits(field, 0)), known);
}

static uint32_t workitem_count(const wls_lane_terms *e)
{
    return e->size[0] ? e->size[0] * e->size[1] * e->size[2] : e->lanes.items;
}

static wls_lane_value launch_mask(wls_lane_terms *e, unsigned half)
{
    uint32_t masks[WLS_MOST_WAVES] = {0};
    for (unsigned wave = 0; wave < e->lanes.waves; wave++) {
        uint32_t count = WLS_MIN(workitem_count(e) - wave * e->lanes.lanes, 64);
        masks[wave] = (uint32_t)(UINT64_MAX >> (64 - count) >> 32 * half);
    }
    return wls_tabulate(&e->lanes, masks, true);
}

/* Waves are filled in order of x, then y, then z. */
static wls_lane_value workitem_ids(wls_lane_terms *e, unsigned first, unsigned end)
{
    if (first == 0 && e->size[1] * e->size[2] == 1)
        return e->lanes.item;
    uint32_t numbers[WLS_MOST_ITEMS] = {0};
    for (unsigned item = 0; item < e->lanes.items; item++) {
        uint32_t ids[] = {item % e->size[0], item / e->size[0] % e->size[1],
                          item / e->size[0] / e->size[1]};
        for (unsigned i = first; i < WLS_MIN(end, WLS_COUNT_OF(ids)); i++)
            numbers[item] |= ids[i] << WLS_PACKED_ID_BITS * (i - first);
    }
    return wls_tabulate(&e->lanes, numbers, false);
}

static wls_lane_value entry_value(wls_lane_terms *e, wls_term *term, unsigned half)
{
    const wls_entry_state *entry = &e->arguments->entry;
    const wls_function *function = e->arguments->function;
    if (wls_is_launch_mask(term))
        return launch_mask(e, half);
    if (function->callable || !e->size[0])
        return symbol_of(e, term, half);
    unsigned id = term->form.low - WLS_VGPR0, count = WLS_MAX(entry->workitem_ids, 1);
    if (id < (entry->ids_are_packed ? 1 : count))
        return workitem_ids(e, id, entry->ids_are_packed ? count : id + 1);
    if (term->form.low != WLS_WAVE_NUMBER_REGISTER || !entry->workgroup_ids_in_ttmps)
        return symbol_of(e, term, half);
    uint32_t numbers[WLS_MOST_WAVES] = {0};
    for (unsigned wave = 0; wave < e->lanes.waves; wave++)
        numbers[wave] = wave << WLS_WAVE_NUMBER_SHIFT;
    return with_field(e, term, (WLS_MOST_WAVES - 1) << WLS_WAVE_NUMBER_SHIFT,
                      wls_tabulate(&e->lanes, numbers, true));
}

/* The dimension whose size the two bytes at that offset hold; 3 or more if they hold none. */
static unsigned dimension_at(wls_lane_terms *e, wls_argument_source source, uint32_t offset)
{
    if (source == WLS_DISPATCH_PACKET)
        return (offset - WLS_DISPATCH_SIZE_OFFSET) / 2;
    const wls_argument *argument = wls_argument_at(wls_launch_behind(e->arguments), offset);
    return argument && argument->kind == WLS_ARGUMENT_GROUP_SIZE && argument->offset == offset
               ? argument->dimension
               : WLS_NONE;
}

static wls_lane_value argument_value(wls_lane_terms *e, wls_term *term)
{
    uint32_t field = 0, known = 0;
    for (unsigned shift = 0; e->size[0] && shift < 32; shift += 16) {
        unsigned dimension = dimension_at(e, term->form.high, term->form.low + shift / 8);
        if (dimension >= WLS_COUNT_OF(e->size))
            continue;
        field |= UINT32_C(0xffff) << shift;
        known |= e->size[dimension] << shift;
    }
    return with_field(e, term, field, wls_lane_constant(known));
}

/* Operations */

static void evaluate_mask(wls_lane_terms *e, wls_term *term, wls_lane_value mask[2])
{
    mask[0] = wls_evaluate_lanes(e, term, 0);
    mask[1] = term->form.is_wide ? wls_evaluate_lanes(e, term, 1) : wls_lane_constant(0);
}

static wls_lane_value own_bits(wls_lane_terms *e, wls_term *term)
{
    wls_lane_value mask[2];
    evaluate_mask(e, term, mask);
    return wls_lane_bits_of_mask(&e->lanes, mask);
}

static wls_lane_value choose(wls_lane_terms *e, wls_lane_value flag, wls_term *a, wls_term *b,
                             unsigned half)
{
    if (wls_is_lane_constant(flag))
        return wls_evaluate_lanes(e, flag.constant ? a : b, half);
    wls_lane_recipe recipe = {.kind = WLS_TERM_SELECT, .operands[2] = flag};
    recipe.operands[0] = wls_evaluate_lanes(e, a, half);
    recipe.operands[1] = wls_evaluate_lanes(e, b, half);
    return wls_compute_lanes(&e->lanes, &recipe);
}

static wls_lane_value masked_value(wls_lane_terms *e, wls_term *term)
{
    wls_term *written = term->form.operands[0], *exec = term->form.operands[1];
    wls_lane_value flag = wls_is_launch_mask(exec) ? wls_lane_constant(1) : own_bits(e, exec);
    if (wls_lane_values_equal(flag, wls_lane_constant(1)))
        return wls_evaluate_lanes(e, written, 0);
    return choose(e, flag, written, wls_masked_off(e->values, term), 0);
}

/* A wide value is only ever tested for being 0, or for being all ones. */
static wls_lane_value test_wide(wls_lane_terms *e, const wls_term_form *form)
{
    wls_lane_value mask[2];
    evaluate_mask(e, form->operands[0], mask);
    bool tests_zero = wls_fold(form, 0, 0, 0) != wls_fold(form, 1, 0, 0);
    wls_lane_value both =
        wls_combine_lanes(&e->lanes, tests_zero ? WLS_TERM_OR : WLS_TERM_AND, mask[0], mask[1]);
    return wls_compute_lanes(&e->lanes,
                             &(wls_lane_recipe){form->kind, form->low, form->high, {both}});
}

static wls_lane_value cross_lanes(wls_lane_terms *e, wls_term *term, unsigned half)
{
    wls_term *const *operands = term->form.operands;
    wls_lane_value mask[2];
    switch (term->form.kind) {
    case WLS_TERM_BALLOT:
        return wls_ballot_lanes(&e->lanes, wls_evaluate_lanes(e, operands[0], 0), half);
    case WLS_TERM_LANE_BIT:
        return own_bits(e, operands[0]);
    case WLS_TERM_READ_LANE:
        mask[0] = wls_evaluate_lanes(e, operands[1], 0);
        return wls_read_one_lane(&e->lanes, wls_evaluate_lanes(e, operands[0], 0), mask[0]);
    case WLS_TERM_READ_FIRST:
        evaluate_mask(e, operands[1], mask);
        return wls_read_first_lane(&e->lanes, wls_evaluate_lanes(e, operands[0], 0), mask);
    case WLS_TERM_WRITE_LANE: {
        wls_lane_value distance = wls_combine_lanes(&e->lanes, WLS_TERM_XOR, e->lanes.lane,
                                                    wls_evaluate_lanes(e, operands[2], 0));
        wls_lane_recipe is_zero = {.kind = WLS_TERM_WITHIN, .operands = {distance}};
        return choose(e, wls_compute_lanes(&e->lanes, &is_zero), operands[1], operands[0], 0);
    }
    default:
        return masked_value(e, term);
    }
}

/* The odd rows of 16 or 32 lanes in the first register change places with the even rows in the
 * second (CDNA4 ISA guide, V_PERMLANE16_SWAP_B32). Swizzled addresses are made so. No merge is kept
 * for the inputs of such an instruction, so only those that have none are followed. */
static wls_lane_value result_value(wls_lane_terms *e, wls_term *term, unsigned half)
{
    wls_point point = {term->form.block, term->form.high};
    const wls_operation *operation = wls_operation_at(e->arguments->function, point.instruction);
    unsigned row = operation->mnemonic == WLS_OP_V_PERMLANE16_SWAP_B32   ? 16
                   : operation->mnemonic == WLS_OP_V_PERMLANE32_SWAP_B32 ? 32
                                                                         : 0;
    if (!row || row >= e->lanes.lanes || workitem_count(e) != e->lanes.items ||
        (wls_modes_of(wls_analyses_behind(e->values))[point.instruction] &
         (WLS_MAY_SKIP | WLS_MAY_INDEX)))
        return symbol_of(e, term, half);
    const wls_term *exec = wls_exec_at(e->values, point);
    wls_lane_value inputs[2];
    for (unsigned i = 0; i < 2; i++) {
        wls_term *input = wls_value_at(e->values, point, operation->operands[i].registers.first);
        if (input->has_merge || !(wls_is_launch_mask(exec) || wls_term_is(exec, UINT32_MAX)))
            return symbol_of(e, term, half);
        inputs[i] = wls_evaluate_lanes(e, input, 0);
        if (!wls_lanes_are_known(inputs[i]))
            return symbol_of(e, term, half);
    }
    bool is_first = term->form.low == operation->operands[0].registers.first;
    uint32_t numbers[WLS_MOST_ITEMS];
    for (unsigned item = 0; item < e->lanes.items; item++) {
        bool moves = is_first == ((item & row) != 0);
        numbers[item] =
            wls_lane_number(&e->lanes, inputs[is_first == moves], moves ? item ^ row : item);
    }
    return wls_tabulate(&e->lanes, numbers, false);
}

static wls_lane_value compute(wls_lane_terms *e, wls_term *term, unsigned half)
{
    const wls_term_form *form = &term->form;
    switch (form->kind) {
    case WLS_TERM_LANE:
        return e->lanes.lane;
    case WLS_TERM_ENTRY:
        return entry_value(e, term, half);
    case WLS_TERM_ARGUMENT:
        return argument_value(e, term);
    case WLS_TERM_RESULT:
        return result_value(e, term, half);
    case WLS_TERM_ANYTHING:
    case WLS_TERM_MERGE:
        return symbol_of(e, term, half);
    case WLS_TERM_PAIR:
        return wls_evaluate_lanes(e, form->operands[half], 0);
    case WLS_TERM_HALF:
        return wls_evaluate_lanes(e, form->operands[0], form->low);
    case WLS_TERM_SELECT:
        return choose(e, wls_evaluate_lanes(e, form->operands[2], 0), form->operands[0],
                      form->operands[1], half);
    default:
        break;
    }
    if (form->kind >= WLS_TERM_BALLOT) {
        /* Lane by lane, it does not show that a mask which is not known has all its lanes or none.
         */
        wls_lane_value value = cross_lanes(e, term, half);
        bool is_vague = value.spread || !e->lanes.symbols.items[value.base].is_group_uniform;
        return is_vague && form->kind != WLS_TERM_BALLOT && wls_is_group_uniform(e->values, term)
                   ? symbol_of(e, term, half)
                   : value;
    }
    if (form->kind == WLS_TERM_WITHIN && form->operands[0]->form.is_wide)
        return test_wide(e, form);
    wls_lane_recipe recipe = {.kind = form->kind, .low = form->low, .high = form->high};
    unsigned count = form->kind == WLS_TERM_SIGNED_ORDER ? 2 : WLS_TERM_OPERANDS;
    for (unsigned i = 0; i < count && form->operands[i]; i++)
        recipe.operands[i] = wls_evaluate_lanes(e, form->operands[i], half);
    return wls_compute_lanes(&e->lanes, &recipe);
}

wls_lane_value wls_evaluate_lanes(wls_lane_terms *evaluator, wls_term *term, unsigned half)
{
    wls_lane_terms *e = evaluator;
    if (wls_is_constant_term(term))
        return wls_lane_constant(term->form.low);
    term_state *state = state_of(e, term);
    if (state->rounds[half] >= e->round) {
        e->variable_reads += state->rounds[half] != FOREVER;
        return state->halves[half];
    }
    if (e->depth == MOST_DEPTH || term->form.kind == WLS_TERM_ANYTHING)
        return symbol_of(e, term, half);
    uint32_t reads_before = e->variable_reads;
    e->variable_reads += state->may_be_bound || term->form.kind == WLS_TERM_MERGE;
    e->lanes.work += 4;
    e->depth++;
    wls_lane_value value = compute(e, term, half);
    e->depth--;
    state = state_of(e, term);
    state->halves[half] = value;
    state->rounds[half] = e->variable_reads == reads_before ? FOREVER : e->round;
    return value;
}
