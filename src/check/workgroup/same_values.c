/* Each work-item's value is sampled twice over. Its *name* is a hash of how it is computed, so
 * equal names are equal values. Its *number* is what it comes to for one arbitrary input, so
 * unequal numbers are values that can differ. */
#include "check/workgroup/same_values.h"

#include "analysis/primitives.h"
#include "analysis/values.h"
#include "base/bits.h"
#include "base/hash.h"

enum {
    MOST_DEPTH = 24,
    MOST_LOADS = 256, /* whose addresses are followed, to tell what they give */
    MOST_WORK = 1 << 22,
};

typedef struct sample {
    uint64_t name;
    uint32_t number;
    bool is_opaque;    /* the number means nothing */
    bool is_of_a_trip; /* a loop gives it a new value each time round */
} sample;

struct wls_symbol_sample {
    sample value;
    uint32_t item; /* plus 1 */
};

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t both[] = {a, b};
    return wls_hash(both, sizeof both);
}

static sample opaque(uint64_t identity, unsigned item)
{
    return (sample){mix(identity, item), .is_opaque = true};
}

static sample sum_of(sample a, sample b)
{
    return (sample){a.name + b.name, a.number + b.number, a.is_opaque || b.is_opaque,
                    a.is_of_a_trip || b.is_of_a_trip};
}

/* Some function of the two, which gives 0 for two zeros. */
static sample function_of(sample a, sample b)
{
    return (sample){a.name || b.name ? mix(a.name, b.name) : 0,
                    a.number || b.number ? (uint32_t)mix(a.number, b.number) : 0,
                    a.is_opaque || b.is_opaque, a.is_of_a_trip || b.is_of_a_trip};
}

static sample constant(uint32_t number)
{
    return (sample){.name = number, .number = number};
}

static sample sample_value(wls_value_judge *judge, wls_lane_value value, unsigned item,
                           unsigned depth);

static sample sample_operand(wls_value_judge *judge, uint32_t block, uint32_t instruction,
                             const wls_operand *operand, unsigned item, unsigned depth)
{
    if (operand->kind != WLS_OPERAND_REGISTERS)
        return constant(operand->kind == WLS_OPERAND_CONSTANT ? (uint32_t)operand->value : 0);
    sample low = {0}, rest = {0};
    for (unsigned n = 0; n < operand->registers.count; n++) {
        const wls_lane_value *reading =
            wls_reading_at(judge->group, block, instruction, operand->registers.first + n);
        if (!reading && n == 0)
            return opaque(instruction, item);
        if (reading && n == 0)
            low = sample_value(judge, *reading, item, depth);
        else if (reading)
            rest = function_of(rest, sample_value(judge, *reading, item, depth));
    }
    return sum_of(low, rest);
}

/* What a load gives depends only on its kind and its address, which is the sum of its operands. */
static sample sample_load(wls_value_judge *judge, uint32_t block, uint32_t instruction,
                          unsigned item, unsigned depth)
{
    const wls_operation *operation = wls_operation_at(judge->group->function, instruction);
    sample address = constant((uint32_t)operation->offset);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role == WLS_ROLE_ADDRESS || operand->role == WLS_ROLE_BASE ||
            operand->role == WLS_ROLE_OFFSET)
            address =
                sum_of(address, sample_operand(judge, block, instruction, operand, item, depth));
    }
    return function_of(address, constant(operation->mnemonic + 1u));
}

/* Not one of private memory, where equal addresses are different places. */
static bool is_plain_load(const wls_function *function, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    if (operation->encoding == WLS_BUFFER &&
        (function->descriptor.entry_values >> WLS_ENTRY_SCRATCH_BUFFER & 1))
        return false;
    return wls_has(operation, WLS_LOADS) && wls_has(operation, WLS_RETURNS) &&
           !wls_has(operation, WLS_STORES | WLS_IS_SMEM) && operation->encoding != WLS_SCRATCH &&
           operation->encoding != WLS_IMAGE && wls_find_operand(operation, WLS_ROLE_ADDRESS) &&
           wls_find_operand(operation, WLS_ROLE_ADDRESS)->kind == WLS_OPERAND_REGISTERS;
}

/* Any copy of the load's block may have given the value. */
static sample sample_result(wls_value_judge *judge, const wls_term_form *result, unsigned item,
                            unsigned depth)
{
    const wls_cfg *cfg = &judge->group->graph.cfg;
    sample all = constant(result->low);
    judge->work += cfg->block_count / 8;
    for (uint32_t block = 0; block < cfg->block_count && judge->work < MOST_WORK; block++)
        if (result->high >= cfg->blocks[block].first && result->high < cfg->blocks[block].end)
            all = function_of(all, sample_load(judge, block, result->high, item, depth));
    return judge->work < MOST_WORK ? all : opaque(result->high, item);
}

static sample sample_recipe(wls_value_judge *judge, const wls_lane_recipe *recipe, unsigned item,
                            unsigned depth)
{
    sample operands[WLS_TERM_OPERANDS], all = constant(recipe->kind);
    all = function_of(function_of(all, constant(recipe->low)), constant(recipe->high));
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++) {
        operands[i] = sample_value(judge, recipe->operands[i], item, depth);
        all = function_of(all, operands[i]);
    }
    wls_term_form form = {.kind = (uint16_t)recipe->kind, .low = recipe->low, .high = recipe->high};
    if (wls_can_fold(recipe->kind))
        all.number = wls_fold(&form, operands[0].number, operands[1].number, operands[2].number);
    return all;
}

static sample work_out_symbol(wls_value_judge *judge, uint32_t number, unsigned item,
                              unsigned depth)
{
    const wls_group *group = judge->group;
    const wls_lane_values *values = group->graph.values;
    const wls_lane_symbol *symbol = &values->symbols.items[number];
    const wls_lane_recipe *recipe = &symbol->recipe;
    uint64_t identity = mix(number, UINT64_MAX);
    if (symbol->is_group_uniform)
        return (sample){.name = identity,
                        .number = (uint32_t)identity & wls_symbol_bits(values, number, item),
                        .is_of_a_trip = wls_is_born_in_loop(group, symbol->birth)};
    if (depth >= MOST_DEPTH || judge->work++ >= MOST_WORK)
        return opaque(identity, item);
    if (wls_can_fold(recipe->kind) || recipe->kind == WLS_TERM_FUNCTION)
        return sample_recipe(judge, recipe, item, depth + 1);
    if (recipe->kind != WLS_TERM_ANYTHING)
        return opaque(identity, item);
    const wls_term_form *leaf =
        &wls_terms_of(wls_values_of(group->analyses))->all.items[recipe->low]->form;
    if (leaf->kind == WLS_TERM_RESULT && wls_has_bit(judge->probed, leaf->high) &&
        is_plain_load(group->function, leaf->high))
        return sample_result(judge, leaf, item, depth + 1);
    return opaque(identity, item);
}

static sample sample_symbol(wls_value_judge *judge, uint32_t number, unsigned item, unsigned depth)
{
    const wls_lane_values *values = judge->group->graph.values;
    if (wls_symbol_bits(values, number, item) == 0)
        return constant(0);
    if (!judge->samples)
        judge->samples =
            WLS_NEW_ARRAY(judge->group->arena, struct wls_symbol_sample, values->symbols.count);
    if (judge->samples[number].item != item + 1) {
        sample found = work_out_symbol(judge, number, item, depth);
        judge->samples[number] = (struct wls_symbol_sample){found, item + 1};
    }
    return judge->samples[number].value;
}

static sample sample_value(wls_value_judge *judge, wls_lane_value value, unsigned item,
                           unsigned depth)
{
    sample known = constant(wls_lane_number(judge->group->graph.values, value, item));
    return sum_of(known, sum_of(sample_symbol(judge, value.base, item, depth),
                                sample_symbol(judge, value.spread, item, depth)));
}

/* One work-item's own bit of a mask. The same register may hold other lanes in another wave. */
static sample sample_lane_bit(wls_value_judge *judge, wls_lane_value mask, unsigned item,
                              unsigned depth)
{
    const wls_lane_values *values = judge->group->graph.values;
    wls_known_bits bits = wls_lane_bits(values, mask, item);
    unsigned place = item % 32;
    if (!(bits.unknown >> place & 1))
        return constant(bits.ones >> place & 1);
    if (wls_is_same_in_group(values, mask))
        return function_of(sample_value(judge, mask, item, depth), constant(place + 1));
    const wls_lane_recipe *recipe = &values->symbols.items[mask.base].recipe;
    bool carries = wls_lane_number(values, mask, item) & wls_symbol_bits(values, mask.base, item);
    if (mask.spread || carries || depth >= MOST_DEPTH || judge->work++ >= MOST_WORK ||
        (recipe->kind != WLS_TERM_BALLOT && !wls_is_bitwise(recipe->kind)))
        return opaque(mix(mask.base, mask.spread), item);
    if (recipe->kind == WLS_TERM_BALLOT)
        return sample_value(judge, recipe->operands[0], item, depth + 1);
    sample all = constant(recipe->kind);
    for (unsigned i = 0; i < 2; i++)
        all = function_of(all, sample_lane_bit(judge, recipe->operands[i], item, depth + 1));
    return all;
}

/* ---- What sites store ---- */

typedef struct stored {
    int64_t start, end;
    sample value;
    sample condition; /* its bit of EXEC */
    uint8_t wave, side;
} stored;

typedef WLS_LIST(stored) stored_list;

static sample sample_stored(wls_value_judge *judge, const wls_site *site, unsigned item,
                            bool second)
{
    const wls_operation *operation = wls_operation_at(judge->group->function, site->instruction);
    const wls_operand *data = wls_find_operand(operation, second ? WLS_ROLE_DATA1 : WLS_ROLE_DATA);
    if (site->use & WLS_LDS_TRANSFER)
        return sample_load(judge, site->block, site->instruction, item, 0);
    if (!data)
        return opaque(site->instruction, item);
    sample value = sample_operand(judge, site->block, site->instruction, data, item, 0);
    if (data->use & WLS_HIGH_HALF) {
        value.name = function_of(value, constant(0)).name;
        value.number >>= 16;
    }
    if (operation->access_bytes < 4)
        value.number &= (1u << 8 * operation->access_bytes) - 1;
    return value;
}

static void list_stored(wls_value_judge *judge, const wls_site *site, unsigned wave, unsigned side,
                        bool with_conditions, stored_list *list)
{
    const wls_lane_values *values = judge->group->graph.values;
    const wls_lds_footprint *footprint = &site->footprint;
    wls_lane_set lanes = wls_lanes_of_mask(values, footprint->exec, wave);
    for (unsigned second = 0; second <= (footprint->second != 0); second++)
        for (uint64_t left = lanes.possible; left; left &= left - 1) {
            unsigned lane = (unsigned)__builtin_ctzll(left), item = wave * values->lanes + lane;
            int64_t start = (int64_t)(int32_t)wls_lane_number(values, footprint->address, item) +
                            (second ? footprint->second : 0);
            uint32_t size = footprint->is_tile
                                ? wls_lane_number(values, footprint->tile_bytes, item)
                                : footprint->bytes;
            stored now = {.start = start,
                          .end = start + size,
                          .value = sample_stored(judge, site, item, second),
                          .wave = (uint8_t)wave,
                          .side = (uint8_t)side};
            if (with_conditions)
                now.condition = sample_lane_bit(judge, footprint->exec[lane / 32], item, 0);
            const stored *last = list->count ? &list->items[list->count - 1] : &now;
            if (!list->count || last->start != start || last->wave != wave || last->side != side ||
                last->value.name != now.value.name || last->condition.name != now.condition.name)
                WLS_PUSH(judge->group->arena, list, now);
        }
    judge->work += values->lanes;
}

static int by_start(const void *left, const void *right)
{
    const stored *a = left, *b = right;
    return WLS_ORDER(a->start, b->start);
}

static bool are_equal(sample a, sample b, bool is_same_trip)
{
    return a.name == b.name && (is_same_trip || !a.is_of_a_trip);
}

static wls_likeness compare_two(const stored *a, const stored *b, bool is_same_trip)
{
    bool in_step = a->start == b->start && a->end == b->end;
    if (are_equal(a->value, b->value, is_same_trip) && (in_step || a->value.name == 0))
        return WLS_SAME_VALUES;
    bool differ = !a->value.is_opaque && !b->value.is_opaque &&
                  (a->value.number != b->value.number || !in_step);
    return differ ? WLS_OTHER_VALUES : WLS_UNKNOWN_VALUES;
}

static wls_likeness compare_all(wls_value_judge *judge, const wls_site *const sites[2],
                                const uint32_t waves[2], bool is_same_trip)
{
    stored_list all = {0};
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t left = waves[side]; left; left &= left - 1)
            list_stored(judge, sites[side], wls_first_wave(left), side, false, &all);
    WLS_SORT(&all, by_start);
    wls_likeness worst = WLS_SAME_VALUES;
    for (uint32_t i = 0; i < all.count && worst != WLS_OTHER_VALUES; i++) {
        const stored *a = &all.items[i];
        for (const stored *b = a + 1; b < all.items + all.count && b->start < a->end; b++) {
            if (judge->work++ >= MOST_WORK)
                return WLS_MAX(worst, WLS_UNKNOWN_VALUES);
            if (a->side != b->side && a->wave != b->wave)
                worst = WLS_MAX(worst, compare_two(a, b, is_same_trip));
        }
    }
    return worst;
}

static wls_likeness compare_as_copy(const stored *a, const stored *copy, bool is_same_trip)
{
    bool runs_too =
        copy->condition.name == 1 || are_equal(a->condition, copy->condition, is_same_trip);
    return a->start == copy->start && a->end == copy->end && runs_too
               ? compare_two(a, copy, is_same_trip)
               : WLS_OTHER_VALUES;
}

static wls_likeness compare_copies(wls_value_judge *judge, const wls_site *const sites[2],
                                   const uint32_t waves[2], bool is_same_trip)
{
    stored_list lists[2] = {0};
    for (unsigned side = 0; side < 2; side++)
        list_stored(judge, sites[side], wls_first_wave(waves[side]), side, true, &lists[side]);
    wls_likeness worst = WLS_SAME_VALUES;
    for (uint32_t i = 0; i < lists[0].count && worst != WLS_OTHER_VALUES; i++) {
        wls_likeness best = WLS_OTHER_VALUES;
        /* The copy is mostly in the same lane. */
        for (uint32_t n = 0; n < lists[1].count && best != WLS_SAME_VALUES; n++) {
            wls_likeness likeness = compare_as_copy(
                &lists[0].items[i], &lists[1].items[(i + n) % lists[1].count], is_same_trip);
            best = WLS_MIN(best, likeness);
        }
        worst = WLS_MAX(worst, best);
    }
    return worst;
}

/* ---- Asking ---- */

static void want(wls_value_judge *judge, const wls_site *site)
{
    const wls_function *function = judge->group->function;
    if (!judge->wanted)
        judge->wanted = wls_new_bits(judge->group->arena, function->instruction_count);
    if (wls_has_bit(judge->wanted, site->instruction))
        return;
    wls_set_bit(judge->wanted, site->instruction);
    if (site->use & WLS_LDS_TRANSFER)
        return;
    for (uint32_t i = site->instruction, loads = 0; i-- > 0 && loads < MOST_LOADS;)
        if (is_plain_load(function, i)) {
            wls_set_bit(judge->wanted, i);
            loads++;
        }
}

static wls_likeness ask(wls_value_judge *judge, const wls_site *const sites[2],
                        const uint32_t waves[2], bool is_same_trip, bool for_cover)
{
    if (!judge->probed) {
        want(judge, sites[0]);
        want(judge, sites[1]);
        return WLS_SAME_VALUES;
    }
    const wls_site *first = judge->group->sites;
    uint32_t asked[] = {(uint32_t)(sites[0] - first),
                        (uint32_t)(sites[1] - first),
                        waves[0],
                        waves[1],
                        is_same_trip,
                        for_cover};
    uint32_t answer = wls_map_get(&judge->answers, (wls_text){(const char *)asked, sizeof asked});
    if (answer != WLS_NONE || judge->work >= MOST_WORK)
        return answer == WLS_NONE ? WLS_UNKNOWN_VALUES : answer;
    answer = for_cover ? compare_copies(judge, sites, waves, is_same_trip)
                       : compare_all(judge, sites, waves, is_same_trip);
    wls_text key = {wls_duplicate(judge->group->arena, asked, 1, sizeof asked), sizeof asked};
    return *wls_map_at(judge->group->arena, &judge->answers, key) = answer;
}

wls_likeness wls_compare_stored(wls_value_judge *judge, const wls_site *const sites[2],
                                const uint32_t waves[2], bool is_same_trip)
{
    return ask(judge, sites, waves, is_same_trip, false);
}

wls_likeness wls_stores_it_too(wls_value_judge *judge, const wls_site *const sites[2],
                               const unsigned waves[2], bool is_same_trip)
{
    uint32_t bits[] = {UINT32_C(1) << waves[0], UINT32_C(1) << waves[1]};
    return ask(judge, sites, bits, is_same_trip, true);
}
