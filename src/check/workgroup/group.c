#include "check/workgroup/group.h"

#include "analysis/modes.h"
#include "base/bits.h"
#include "check/workgroup/steps.h"

/* Each takes some 200 bytes. */
enum {
    MOST_SITES = 1 << 17
};

/* A generic address can lead to LDS only if it was made from the aperture. Before gfx9's later
 * compilers, that was read from a hardware register. */
static bool reads_aperture(const wls_operation *operation)
{
    enum {
        SH_MEM_BASES = 15
    };
    if (operation->mnemonic == WLS_OP_S_GETREG_B32)
        return wls_hardware_field_of(operation).id == SH_MEM_BASES;
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].kind == WLS_OPERAND_SPECIAL &&
            operation->operands[i].value == WLS_SPECIAL_SHARED_BASE)
            return true;
    return false;
}

static bool may_point_into_lds(const wls_pass *pass, const wls_lds_census *census)
{
    const wls_function *function = pass->cfg->function;
    if (wls_choose_flat_policy(function, pass->options->flat_is_global) == WLS_FLAT_GLOBAL)
        return false;
    if (!function->descriptor.present)
        return census->accesses != 0;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (reads_aperture(wls_operation_at(function, i)))
            return census->accesses || function->descriptor.lds_bytes;
    return false;
}

wls_lds_census wls_take_lds_census(const wls_pass *pass)
{
    const wls_function *function = pass->cfg->function;
    wls_lds_census census = {0}, flat = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (!wls_has(operation, WLS_IS_DS | WLS_IS_VMEM | WLS_IS_BARRIER))
            continue;
        wls_lds_census *kind = operation->encoding == WLS_FLAT ? &flat : &census;
        unsigned use = wls_lds_use_of(operation);
        kind->accesses += use != 0;
        kind->uses |= use;
        census.has_barrier |= wls_has(operation, WLS_IS_BARRIER);
        census.has_split_barrier |=
            wls_has(operation, WLS_IS_BARRIER) && operation->mnemonic != WLS_OP_S_BARRIER;
    }
    census.counts_flat = flat.accesses && may_point_into_lds(pass, &census);
    census.accesses += census.counts_flat ? flat.accesses : 0;
    census.uses |= census.counts_flat ? flat.uses : 0;
    return census;
}

/* ---- The launch ---- */

static bool has_exact_size(const wls_group *group)
{
    return group->launch.origin >= WLS_SIZE_REQUIRED;
}

void wls_start_group(wls_group *group, const wls_pass *pass, const wls_lds_census *census)
{
    const wls_function *function = pass->cfg->function;
    *group = (wls_group){.pass = pass,
                         .function = function,
                         .analyses = wls_analyses_of(pass->cfg),
                         .arena = pass->scratch,
                         .census = *census,
                         .launch = wls_workgroup_of(function)};
    group->is_launched = !function->callable && !function->executed_order &&
                         (function->descriptor.present || group->launch.origin == WLS_SIZE_GIVEN);
    group->is_whole_kernel = group->is_launched;
    for (uint32_t block = 0; block < pass->cfg->block_count && !function->callable; block++)
        group->is_whole_kernel |=
            wls_has(wls_operation_at(function, pass->cfg->blocks[block].end - 1), WLS_IS_END);
    for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        group->capacities[counter] = (uint8_t)wls_counter_limit(&function->target, counter);
    if (group->launch.origin == WLS_SIZE_UNKNOWN) {
        group->launch.size[0] = group->launch.workitems = WLS_MOST_WORKITEMS;
        group->launch.size[1] = group->launch.size[2] = 1;
        group->launch.maximum_is_default = true;
    }
}

static bool has_busy_step(const wls_group_steps *steps)
{
    for (uint32_t i = 0; i < steps->count; i++)
        if (steps->items[i].kind != WLS_STEP_WAIT && steps->items[i].kind != WLS_STEP_EVENTS)
            return true;
    return false;
}

/* Those that lead to no access or barrier. */
static const uint64_t *find_idle_blocks(const wls_group *group)
{
    const wls_cfg *cfg = group->pass->cfg;
    uint64_t *idle = wls_new_bits(group->arena, cfg->block_count);
    WLS_LIST(uint32_t) busy = {0};
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (has_busy_step(&group->steps[block]))
            WLS_PUSH(group->arena, &busy, block);
        else
            wls_set_bit(idle, block);
    while (busy.count) {
        uint32_t block = busy.items[--busy.count];
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
            uint32_t from = wls_incoming(cfg, block, i)->from;
            if (wls_has_bit(idle, from))
                WLS_PUSH(group->arena, &busy, from);
            wls_clear_bit(idle, from);
        }
    }
    return idle;
}

static bool follow_lanes(const wls_group *group, const uint32_t size[3], wls_lane_graph *graph)
{
    wls_lane_query query = {.probes = group->probes,
                            .probe_count = group->probe_count,
                            .size = {size[0], size[1], size[2]},
                            .idle_blocks = find_idle_blocks(group),
                            .all_paths = group->pass->options->all_paths && !group->is_launched};
    return wls_follow_lanes(group->analyses, &query, group->arena, graph);
}

static bool are_alike(const wls_lane_graph *a, wls_lane_value in_a, const wls_lane_graph *b,
                      wls_lane_value in_b)
{
    unsigned step = in_a.table || in_b.table || in_a.spread || in_b.spread ? 1 : a->values->items;
    for (unsigned item = 0; item < a->values->items; item += step)
        if (wls_lane_number(a->values, in_a, item) != wls_lane_number(b->values, in_b, item) ||
            wls_symbol_bits(a->values, in_a.spread, item) !=
                wls_symbol_bits(b->values, in_b.spread, item))
            return false;
    return true;
}

/* Whether two groups of as many waves take the same paths to the same addresses. */
static bool run_alike(const wls_lane_graph *a, const wls_lane_graph *b)
{
    if (a->cfg.block_count != b->cfg.block_count)
        return false;
    for (uint32_t number = 0; number < a->cfg.block_count; number++) {
        const wls_lane_block *first = &a->blocks[number], *second = &b->blocks[number];
        if (first->original != second->original || first->waves != second->waves ||
            !are_alike(a, first->condition, b, second->condition))
            return false;
        for (uint32_t i = 0; i < first->probe_count; i++)
            if (!are_alike(a, first->readings[i], b, second->readings[i]))
                return false;
    }
    return true;
}

/* A maximum says nothing of the shape. Many kernels ask for y and z but do not use them for LDS,
 * which a trial with two shapes of four waves shows. */
static bool depends_on_shape(const wls_group *group)
{
    if (has_exact_size(group) || wls_entry_state_of(group->function).workitem_ids < 2)
        return false;
    wls_arena_mark mark = wls_arena_save(group->arena);
    wls_lane_graph cube, square;
    uint32_t lanes = group->function->target.wave_size;
    bool depends = !follow_lanes(group, (uint32_t[]){lanes, 2, 2}, &cube) ||
                   !follow_lanes(group, (uint32_t[]){lanes, 4, 1}, &square) ||
                   !run_alike(&cube, &square);
    wls_arena_restore(group->arena, mark);
    return depends;
}

/* ---- Sites ---- */

static const wls_lane_value *readings_of(const wls_group *group, uint32_t block,
                                         const wls_group_step *step)
{
    const wls_lane_block *copy = &group->graph.blocks[block];
    return copy->probe_count ? copy->readings + (step->first_probe - copy->first_probe) : NULL;
}

bool wls_is_born_in_loop(const wls_group *group, uint32_t birth)
{
    const wls_cfg *cfg = group->pass->cfg;
    uint32_t rank = (birth - 1) / 2;
    return birth && (rank >= cfg->reachable_count ||
                     wls_loops_of(group->analyses)->innermost[cfg->order[rank]] != WLS_NONE);
}

static void place_site(wls_group *group, wls_site *site, uint32_t block, const wls_group_step *step)
{
    wls_lane_values *values = group->graph.values;
    *site = (wls_site){
        .use = (uint8_t)wls_lds_use_of(wls_operation_at(group->function, step->instruction)),
        .counter = step->counter,
        .order = step->order,
        .may_be_skipped = wls_modes_of(group->analyses)[step->instruction] & WLS_MAY_SKIP,
        .instruction = step->instruction,
        .block = block,
        .step = step,
        .footprint = wls_footprint_from(group->function, step->instruction, values,
                                        readings_of(group, block, step)),
    };
    uint32_t birth = wls_lane_value_birth(values, site->footprint.address);
    if (wls_is_born_in_loop(group, birth))
        site->birth = birth;
    group->has_changing_symbols |= site->birth != 0;
    const wls_operand *result =
        wls_find_operand(wls_operation_at(group->function, step->instruction), WLS_ROLE_DST);
    if (site->use == WLS_READS_LDS && result && (result->use & WLS_WRITE))
        site->result = result->registers;
    site->bytes = wls_place_footprint(&group->sets, &site->footprint);
    wls_number_set(&group->sets, &site->bytes);
}

static bool list_sites(wls_group *group)
{
    const wls_cfg *cfg = &group->graph.cfg;
    uint32_t *first_site = WLS_NEW_ARRAY(group->arena, uint32_t, cfg->block_count);
    uint32_t *waves_at = WLS_NEW_ARRAY(group->arena, uint32_t, group->function->instruction_count);
    group->site_count = 0;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        first_site[block] = group->site_count;
        group->site_count += wls_steps_in(group, block)->access_count;
        if (group->site_count > MOST_SITES)
            return false;
    }
    group->sites = WLS_NEW_RAW(group->arena, wls_site, group->site_count);
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        const wls_group_steps *steps = wls_steps_in(group, block);
        uint32_t waves = group->graph.blocks[block].waves;
        waves_at[cfg->blocks[block].end - 1] |= waves;
        for (uint32_t i = 0; i < steps->count; i++) {
            const wls_group_step *step = &steps->items[i];
            waves_at[step->instruction] |= waves;
            if (step->kind == WLS_STEP_ACCESS)
                place_site(group, &group->sites[first_site[block] + step->access], block, step);
        }
    }
    group->first_site = first_site;
    group->waves_at = waves_at;
    return true;
}

const wls_lane_value *wls_reading_at(const wls_group *group, uint32_t block, uint32_t instruction,
                                     unsigned number)
{
    const wls_lane_block *copy = &group->graph.blocks[block];
    uint32_t low = 0;
    for (uint32_t high = copy->probe_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (group->probes[copy->first_probe + middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < copy->probe_count &&
           group->probes[copy->first_probe + low].instruction == instruction;
         low++)
        if (group->probes[copy->first_probe + low].number == number)
            return &copy->readings[low];
    return NULL;
}

/* ---- Barriers ---- */

/* M0 has the barrier's number in bits 5:0, and may have its members in bits 22:16 (LLVM
 * SIISelLowering.cpp, s_barrier_init and s_barrier_signal_var). */
wls_barrier_name wls_barrier_of(const wls_group *group, uint32_t block, const wls_group_step *step,
                                unsigned wave)
{
    const wls_operation *operation = wls_operation_at(group->function, step->instruction);
    if (operation->mnemonic == WLS_OP_S_BARRIER)
        return (wls_barrier_name){WLS_GROUP_BARRIER, 0};
    const wls_operand *operand = &operation->operands[0];
    const wls_lane_values *values = group->graph.values;
    const wls_lane_value *m0 = wls_reading_at(group, block, step->instruction, WLS_M0);
    wls_known_bits word = {0, UINT32_MAX};
    if (m0)
        word = wls_lane_bits(values, *m0, wave * values->lanes);
    int number = (int)(word.ones & 31) - (int)(word.ones & 32);
    if (operand->kind == WLS_OPERAND_CONSTANT)
        number = (int16_t)operand->value;
    else if (word.unknown & 63)
        return (wls_barrier_name){WLS_UNKNOWN_BARRIER, 0};
    if (number >= 1 && number <= WLS_MOST_NAMED_BARRIERS)
        return (wls_barrier_name){(unsigned)number,
                                  word.unknown >> 16 & 127 ? 0 : word.ones >> 16 & 127};
    return (wls_barrier_name){number == -1   ? WLS_GROUP_BARRIER
                              : number == -3 ? WLS_CLUSTER_BARRIER
                                             : WLS_OTHER_BARRIER,
                              0};
}

/* ---- Classes of waves ---- */

/* 1 or 0 if the wave's way at the block's branch is known, else WLS_NONE. */
static uint32_t known_way(const wls_group *group, uint32_t block, unsigned wave)
{
    const wls_lane_values *values = group->graph.values;
    wls_lane_value condition = group->graph.blocks[block].condition;
    unsigned item = wave * values->lanes;
    return wls_lane_is_known(values, condition, item)
               ? wls_lane_number(values, condition, item) != 0
               : WLS_NONE;
}

bool wls_may_follow(const wls_group *group, const wls_edge *edge, uint32_t waves)
{
    if (!(group->graph.blocks[edge->to].waves & waves))
        return false;
    if ((edge->kind != WLS_EDGE_TAKEN && edge->kind != WLS_EDGE_NOT_TAKEN) ||
        (group->pass->options->all_paths && !group->is_launched))
        return true;
    return known_way(group, edge->from, wls_first_wave(waves)) != (edge->kind != WLS_EDGE_TAKEN);
}

static void split_classes(wls_group *group, uint32_t waves)
{
    for (unsigned i = 0, count = group->class_count; i < count; i++) {
        uint32_t inside = group->classes[i] & waves, outside = group->classes[i] & ~waves;
        if (!inside || !outside)
            continue;
        /* The class with the lowest wave stays first, so that findings show the first waves. */
        bool inside_first = wls_first_wave(inside) < wls_first_wave(outside);
        group->classes[i] = inside_first ? inside : outside;
        group->classes[group->class_count++] = inside_first ? outside : inside;
    }
}

static void split_by_branch(wls_group *group, uint32_t block)
{
    uint32_t by_way[2] = {0};
    for (uint32_t left = group->graph.blocks[block].waves; left; left &= left - 1) {
        uint32_t way = known_way(group, block, wls_first_wave(left));
        if (way != WLS_NONE)
            by_way[way] |= left & -left;
    }
    split_classes(group, by_way[0]);
    split_classes(group, by_way[1]);
}

static void split_by_barriers(wls_group *group, uint32_t block)
{
    const wls_group_steps *steps = wls_steps_in(group, block);
    for (uint32_t i = 0; i < steps->count; i++) {
        const wls_group_step *step = &steps->items[i];
        if (step->kind != WLS_STEP_SIGNAL && step->kind != WLS_STEP_JOIN)
            continue;
        uint32_t by_number[WLS_UNKNOWN_BARRIER + 1] = {0};
        for (uint32_t left = group->graph.blocks[block].waves; left; left &= left - 1)
            by_number[wls_barrier_of(group, block, step, wls_first_wave(left)).number] |=
                left & -left;
        for (unsigned number = 0; number < WLS_COUNT_OF(by_number); number++)
            if (by_number[number])
                split_classes(group, by_number[number]);
    }
}

static void find_classes(wls_group *group)
{
    group->classes[0] = group->waves;
    group->class_count = 1;
    for (uint32_t block = 0; block < group->graph.cfg.block_count; block++) {
        split_classes(group, group->graph.blocks[block].waves);
        if (group->graph.cfg.blocks[block].edge_count > 1)
            split_by_branch(group, block);
        if (group->census.has_split_barrier)
            split_by_barriers(group, block);
    }
}

bool wls_follow_group(wls_group *group, const uint64_t *sources)
{
    group->is_followed = false;
    wls_list_steps(group, sources);
    /* A second pass, for sources, keeps the answer of the first. */
    if (!sources)
        group->has_shape = !group->function->callable && !depends_on_shape(group);
    if (!follow_lanes(group, group->has_shape ? group->launch.size : (uint32_t[3]){0},
                      &group->graph))
        return false;
    const wls_lane_values *values = group->graph.values;
    group->waves = UINT32_MAX >> (WLS_MOST_WAVES - values->waves);
    group->sure_waves = has_exact_size(group) ? group->waves : 1;
    uint32_t most = wls_most_lds_bytes(&group->function->target);
    group->sets = (wls_byte_sets){
        .arena = group->arena,
        .values = values,
        .items = group->has_shape ? group->launch.workitems : values->items,
        .limit = group->launch.lds_is_known ? WLS_MIN(group->launch.lds_bytes, most) : most};
    if (!list_sites(group))
        return false;
    find_classes(group);
    group->is_followed = true;
    return true;
}
