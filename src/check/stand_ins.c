/* An unknown instruction may be a wait, an access, a branch or a cure. So a missing wait or a
 * hazard is kept only if no stand-in lies on any way from its producer to its consumer. One for a
 * vector instruction is none of the first three, and does not hide a missing wait for a register.
 * Other findings rest on what registers hold, so they are kept only if no stand-in comes before
 * them. */
#include "check/stand_ins.h"

enum {
    MOST_STEPS = 1 << 26 /* of all searches; the findings that are left over are dropped */
};

typedef struct search {
    const wls_cfg *cfg;
    wls_arena *arena;
    bool passes_vector; /* such a stand-in does not count */
    uint32_t start, goal;
    uint32_t
        *seen; /* for each block, without and with a stand-in behind: the search that was there */
    uint32_t number;
    WLS_LIST(uint32_t) pending; /* twice the block, and 1 if a stand-in is behind */
    uint64_t steps;
} search;

static bool counts(const search *state, uint32_t index)
{
    const wls_instruction *instruction = &state->cfg->function->instructions[index];
    return (instruction->origin & WLS_STAND_IN) &&
           !(state->passes_vector && wls_has(instruction->operation, WLS_IS_VALU));
}

/* Runs to the end of the block, and says whether it met the goal with a stand-in behind. */
static bool walk_block(search *state, uint32_t block, uint32_t from, bool is_behind)
{
    const wls_block *walked = &state->cfg->blocks[block];
    for (uint32_t i = from; i < walked->end; i++, state->steps++) {
        is_behind |= counts(state, i);
        if (i == state->goal && (is_behind || state->start != WLS_NONE))
            return is_behind;
        if (i == state->start) /* the way from here is searched already */
            return false;
    }
    for (uint32_t i = 0; i < walked->edge_count; i++) {
        uint32_t next = 2 * wls_outgoing(state->cfg, block, i)->to + is_behind;
        if (state->seen[next] != state->number)
            WLS_PUSH(state->arena, &state->pending, next);
        state->seen[next] = state->number;
    }
    return false;
}

/* A `start` of WLS_NONE is the function's entry. */
static bool may_pass_stand_in(search *state, uint32_t start, uint32_t goal)
{
    state->start = start;
    state->goal = goal;
    state->number++;
    state->pending.count = 0;
    bool found =
        state->steps > MOST_STEPS ||
        (start == WLS_NONE ? walk_block(state, 0, 0, false)
                           : walk_block(state, wls_block_of(state->cfg, start), start + 1, false));
    while (!found && state->pending.count) {
        uint32_t next = state->pending.items[--state->pending.count];
        found = walk_block(state, next / 2, state->cfg->blocks[next / 2].first, next % 2);
    }
    return found;
}

static bool is_stand_in(const wls_function *function, uint32_t index)
{
    return index != WLS_NONE && (function->instructions[index].origin & WLS_STAND_IN);
}

static bool is_dependent(search *state, const wls_finding *finding)
{
    const wls_function *function = state->cfg->function;
    wls_finding_kind kind = finding->rule->kind;
    if (is_stand_in(function, finding->consumer) || is_stand_in(function, finding->producer))
        return true;
    state->passes_vector = kind == WLS_KIND_WAIT && finding->registers.count;
    if (finding->producer != WLS_NONE && (state->passes_vector || kind == WLS_KIND_HAZARD))
        return may_pass_stand_in(state, finding->producer, finding->consumer);
    /* A cure that goes after the consumer may be what the next line was meant to be. */
    return may_pass_stand_in(state, WLS_NONE, finding->consumer) ||
           (finding->producer != WLS_NONE &&
            may_pass_stand_in(state, WLS_NONE, finding->producer)) ||
           (finding->cure.after && finding->consumer + 1 < function->instruction_count &&
            is_stand_in(function, finding->consumer + 1));
}

void wls_drop_dependent_findings(const wls_cfg *cfg, wls_findings *findings, wls_arena *scratch)
{
    search state = {.cfg = cfg,
                    .arena = scratch,
                    .seen = WLS_NEW_ARRAY(scratch, uint32_t, 2 * (size_t)cfg->block_count)};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (!is_dependent(&state, &findings->list.items[i]))
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
}
