/* Hand-written kernels often give some waves their own copy of a loop. That the copies make the
 * same number of trips is not proved: it is taken from their testing the same registers with the
 * same instructions, since otherwise their barriers would not pair up. */
#include "check/workgroup/choices.h"

#include "analysis/conditions.h"
#include "analysis/effects.h"
#include "base/hash.h"
#include "ir/dataflow.h"

/* ---- What lies ahead ---- */

typedef struct outlook_search {
    const wls_group *group;
    wls_barriers_ahead *at_top, *at_bottom;
    uint32_t block;
} outlook_search;

/* Three bits of 64, so that small sets almost never look alike. */
static uint64_t barrier_bits(uint32_t instruction)
{
    uint64_t hash = wls_hash(&instruction, sizeof instruction);
    return UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 20 & 63) |
           UINT64_C(1) << (hash >> 40 & 63);
}

static void look_through_block(void *context, uint32_t block)
{
    outlook_search *s = context;
    const wls_group_steps *steps = &s->group->steps[block];
    wls_barriers_ahead outlook = s->at_bottom[block];
    outlook.has_access |= steps->access_count != 0;
    for (uint32_t i = 0; i < steps->count; i++) {
        const wls_group_step *step = &steps->items[i];
        const wls_operand *named =
            wls_operation_at(s->group->function, step->instruction)->operands;
        bool is_cluster = (step->kind == WLS_STEP_SIGNAL || step->kind == WLS_STEP_AWAIT) &&
                          s->group->census.has_split_barrier &&
                          named->kind == WLS_OPERAND_CONSTANT && (int16_t)named->value == -3;
        if ((step->kind != WLS_STEP_SIGNAL && step->kind != WLS_STEP_AWAIT) || is_cluster)
            continue;
        const wls_loops *loops = wls_loops_of(s->group->analyses);
        uint32_t loop = loops->innermost[block];
        outlook.barriers = barrier_bits(step->instruction);
        outlook.depth =
            (uint8_t)(loop == WLS_NONE ? 0 : WLS_MIN(loops->loops[loop].depth, UINT8_MAX));
        break;
    }
    s->at_top[block] = outlook;
    s->block = block;
}

static bool join_outlook(void *context, const wls_edge *edge)
{
    outlook_search *s = context;
    const wls_barriers_ahead *ahead = &s->at_top[s->block];
    wls_barriers_ahead *into = &s->at_bottom[edge->from], old = *into;
    *into = (wls_barriers_ahead){old.barriers | ahead->barriers, WLS_MAX(old.depth, ahead->depth),
                                 old.has_access || ahead->has_access};
    return into->barriers != old.barriers || into->depth != old.depth ||
           into->has_access != old.has_access;
}

/* ---- Branches ---- */

static uint64_t hash_operands(const wls_operation *operation, uint64_t hash)
{
    uint64_t words[2] = {hash, operation->mnemonic};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role == WLS_ROLE_TARGET)
            continue;
        words[0] = wls_hash(words, sizeof words);
        words[1] = (uint64_t)operand->kind << 32 | (uint32_t)operand->value;
    }
    return wls_hash(words, sizeof words);
}

/* Of the branch and of the last instruction of its block that writes what it tests. */
static uint64_t spelling_of(const wls_group *group, const wls_block *block)
{
    const wls_operation *branch = wls_operation_at(group->function, block->end - 1);
    for (unsigned i = 0; i < branch->operand_count; i++) {
        const wls_operand *tested = &branch->operands[i];
        for (uint32_t at = block->end - 1; (tested->use & WLS_READ) && at-- > block->first;) {
            const wls_operation *writer = wls_operation_at(group->function, at);
            if (wls_find_use(writer, WLS_WRITE, tested->registers))
                return hash_operands(writer, branch->mnemonic) | 1;
        }
    }
    return 0;
}

/* Whether a branch on EXEC has code that runs only with no lane on, or turns lanes on again there.
 * Mostly it just skips some code, or leaves a loop. */
static bool has_own_code_for_no_lanes(const wls_group *group, uint32_t block, bool is_taken)
{
    const wls_cfg *cfg = group->pass->cfg;
    const wls_loops *loops = wls_loops_of(group->analyses);
    for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(cfg, block, i);
        if ((edge->kind == WLS_EDGE_TAKEN) == is_taken)
            return cfg->blocks[edge->to].incoming_count == 1 &&
                   loops->innermost[edge->to] == loops->innermost[block];
    }
    return false;
}

static wls_branch_role role_of(const wls_choices *choices, uint32_t block)
{
    const wls_group *group = choices->group;
    const wls_cfg *cfg = &group->graph.cfg;
    const wls_operation *branch = wls_operation_at(group->function, cfg->blocks[block].end - 1);
    wls_lane_value condition = group->graph.blocks[block].condition;
    bool is_uniform = wls_is_same_in_group(group->graph.values, condition);
    wls_branch_role role = {
        .is_uniform = is_uniform,
        .is_computed = is_uniform && wls_has_computed_symbol(group->graph.values, condition),
        .only_skips = wls_tests_exec(branch) &&
                      !has_own_code_for_no_lanes(group, group->graph.blocks[block].original,
                                                 branch->mnemonic == WLS_OP_S_CBRANCH_EXECZ),
        .waves_testing = group->waves_at[cfg->blocks[block].end - 1],
    };
    uint64_t barriers = wls_barriers_ahead_of(choices, wls_outgoing(cfg, block, 0)->to)->barriers;
    for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
        uint32_t to = wls_outgoing(cfg, block, i)->to;
        role.steers_barriers |= wls_barriers_ahead_of(choices, to)->barriers != barriers;
        role.has_dead_end |= wls_is_dead_end(choices, to);
    }
    if (role.steers_barriers && role.waves_testing != group->waves)
        role.spelling = spelling_of(group, &cfg->blocks[block]);
    return role;
}

static bool has_symbol_to_match(const wls_choices *choices, uint32_t block)
{
    return choices->branches[block].is_uniform &&
           choices->group->graph.blocks[block].condition.base;
}

/* Adds the waves that test the same symbol, or with the same spelling, somewhere else. */
static void find_other_testers(const wls_choices *choices, wls_branch_role *roles)
{
    const wls_group *group = choices->group;
    wls_map testers = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t block = 0; block < group->graph.cfg.block_count; block++) {
            const wls_lane_block *copy = &group->graph.blocks[block];
            wls_text keys[] = {{(const char *)&copy->condition,
                                has_symbol_to_match(choices, block) ? sizeof copy->condition : 0},
                               {(const char *)&roles[block].spelling,
                                roles[block].spelling ? sizeof(uint64_t) : 0}};
            for (unsigned i = 0; i < WLS_COUNT_OF(keys); i++) {
                /* A new key's value is all ones, so the map holds the waves that do not. */
                uint32_t *others =
                    keys[i].size ? wls_map_at(group->arena, &testers, keys[i]) : NULL;
                if (others && pass == 0)
                    *others &= ~copy->waves;
                else if (others)
                    roles[block].waves_testing |= ~*others;
            }
        }
}

bool wls_tests_agree(const wls_choices *choices, const uint32_t blocks[2], const uint32_t waves[2])
{
    const wls_group *group = choices->group;
    uint32_t first = group->graph.cfg.blocks[blocks[0]].end - 1;
    uint32_t second = group->graph.cfg.blocks[blocks[1]].end - 1;
    if (first == second)
        return true;
    if (has_symbol_to_match(choices, blocks[0]) &&
        wls_lane_values_equal(group->graph.blocks[blocks[0]].condition,
                              group->graph.blocks[blocks[1]].condition))
        return true;
    return choices->branches[blocks[0]].spelling &&
           choices->branches[blocks[0]].spelling == choices->branches[blocks[1]].spelling &&
           !(group->waves_at[first] & waves[1]) && !(group->waves_at[second] & waves[0]);
}

bool wls_tests_differ(const wls_choices *choices, const uint32_t blocks[2])
{
    const wls_lane_graph *graph = &choices->group->graph;
    wls_lane_value first = graph->blocks[blocks[0]].condition;
    wls_lane_value second = graph->blocks[blocks[1]].condition;
    return !wls_lane_values_equal(first, second) && !wls_lane_value_birth(graph->values, first) &&
           !wls_lane_value_birth(graph->values, second);
}

static const uint32_t *find_ended_loops(const wls_group *group)
{
    const wls_cfg *cfg = group->pass->cfg;
    const wls_loops *loops = wls_loops_of(group->analyses);
    uint32_t *ended = WLS_NEW_ARRAY(group->arena, uint32_t, cfg->block_count), header = WLS_NONE;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank];
        if (wls_is_loop_header(loops, block))
            header = block;
        if (header != WLS_NONE && !wls_loop_holds(loops, loops->innermost[header], block))
            ended[block] = cfg->blocks[header].rank;
    }
    return ended;
}

bool wls_may_test_remainder(const wls_choices *choices, uint32_t block, const wls_site *site)
{
    if (!choices->branches[block].is_computed)
        return false;
    const wls_group *group = choices->group;
    const wls_loops *loops = wls_loops_of(group->analyses);
    uint32_t branch = group->graph.blocks[block].original;
    uint32_t access = group->graph.blocks[site->block].original, loop = loops->innermost[access];
    return group->pass->cfg->blocks[access].rank < choices->ended_loops[branch] ||
           (loop != WLS_NONE && !wls_loop_holds(loops, loop, branch));
}

/* ---- Barriers ---- */

static void note_barrier_step(wls_choices *choices, uint32_t block, const wls_group_step *step,
                              uint32_t waves, unsigned *members)
{
    wls_barrier_name name = wls_barrier_of(choices->group, block, step, wls_first_wave(waves));
    choices->has_unknown_barrier |= name.number == WLS_UNKNOWN_BARRIER;
    if (name.number == WLS_GROUP_BARRIER || name.number > WLS_MOST_NAMED_BARRIERS)
        return;
    choices->signallers[name.number] |= step->kind == WLS_STEP_SIGNAL ? waves : 0;
    choices->waiters[name.number] |= step->kind == WLS_STEP_JOIN ? waves : 0;
    choices->has_unknown_barrier |=
        name.members && members[name.number] && name.members != members[name.number];
    members[name.number] = WLS_MAX(members[name.number], name.members);
}

static void find_named_barriers(wls_choices *choices)
{
    const wls_group *group = choices->group;
    unsigned members[WLS_MOST_NAMED_BARRIERS + 1] = {0};
    for (uint32_t block = 0; block < group->graph.cfg.block_count; block++) {
        const wls_group_steps *steps = wls_steps_in(group, block);
        for (uint32_t i = 0; i < steps->count; i++) {
            unsigned kind = steps->items[i].kind;
            if (kind != WLS_STEP_SIGNAL && kind != WLS_STEP_JOIN && kind != WLS_STEP_INIT)
                continue;
            for (unsigned c = 0; c < group->class_count; c++)
                if (group->classes[c] & group->graph.blocks[block].waves)
                    note_barrier_step(choices, block, &steps->items[i], group->classes[c], members);
        }
    }
    for (unsigned number = 1; number <= WLS_MOST_NAMED_BARRIERS; number++)
        choices->has_unknown_barrier |=
            choices->signallers[number] &&
            members[number] != (unsigned)__builtin_popcount(choices->signallers[number]);
}

/* The waves that wait for a named barrier which one of these signals. */
static uint32_t woken_by(const wls_choices *choices, uint32_t waves)
{
    uint32_t woken = 0;
    for (unsigned number = 1; number <= WLS_MOST_NAMED_BARRIERS; number++)
        woken |= choices->signallers[number] & waves ? choices->waiters[number] : 0;
    return woken;
}

bool wls_are_linked_indirectly(const wls_choices *choices, const uint32_t waves[2])
{
    for (unsigned side = 0; side < 2; side++) {
        uint32_t directly = woken_by(choices, waves[side]), reached = directly;
        for (uint32_t before = 0; reached != before; reached |= woken_by(choices, reached))
            before = reached;
        if (reached & ~directly & waves[!side])
            return true;
    }
    return false;
}

wls_status wls_find_choices(const wls_group *group, wls_choices *choices)
{
    const wls_cfg *cfg = group->pass->cfg, *copies = &group->graph.cfg;
    outlook_search search = {
        .group = group,
        .at_top = WLS_NEW_ARRAY(group->arena, wls_barriers_ahead, cfg->block_count),
        .at_bottom = WLS_NEW_ARRAY(group->arena, wls_barriers_ahead, cfg->block_count)};
    wls_dataflow problem = {.name = "search for barriers",
                            .context = &search,
                            .backward = true,
                            .transfer = look_through_block,
                            .join = join_outlook};
    WLS_TRY(wls_solve(cfg, &problem, group->arena, group->pass->error));

    wls_branch_role *roles = WLS_NEW_ARRAY(group->arena, wls_branch_role, copies->block_count);
    *choices = (wls_choices){.group = group,
                             .outlooks = search.at_top,
                             .branches = roles,
                             .ended_loops = find_ended_loops(group),
                             .signallers = {group->waves},
                             .waiters = {group->waves}};
    for (uint32_t block = 0; block < copies->block_count; block++)
        if (copies->blocks[block].edge_count > 1)
            roles[block] = role_of(choices, block);
    if (group->class_count > 1)
        find_other_testers(choices, roles);
    if (group->census.has_split_barrier)
        find_named_barriers(choices);
    return WLS_OK;
}
