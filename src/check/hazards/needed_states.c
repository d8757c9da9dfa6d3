/* Finds how much of each s_nop the rules need.
 *
 * It takes every s_nop out, runs the engine, and gives back to those on each finding's path as
 * much as the finding lacks. A finding that they cannot mend was there before, and could hide
 * another, so every s_nop in range of it gets all that it had. Each round gives something back or
 * is the last. */
#include "check/hazards/engine.h"

enum {
    MOST_ROUNDS = 16,  /* after which nothing is cut */
    LONGEST_NEED = 32, /* wait states; more than any row asks for */
};

typedef struct search {
    const wls_cfg *cfg;
    const wls_hazard_plan *plan;
    uint8_t *worth;
    uint8_t *checked;       /* the worths that this round's findings are about */
    uint8_t *kept_from_end; /* for each block: how far back from its end all is already kept */
    bool changed;
} search;

static uint8_t full_worth(const search *run, uint32_t instruction)
{
    return wls_kind_at(run->plan, instruction)->profile.wait_states;
}

static unsigned give_back(search *run, uint32_t instruction, unsigned wanted)
{
    unsigned given =
        WLS_MIN(wanted, (unsigned)(full_worth(run, instruction) - run->worth[instruction]));
    run->worth[instruction] = (uint8_t)(run->worth[instruction] + given);
    run->changed |= given != 0;
    return given;
}

/* Keeps all that lies within `range` wait states before `end`. Each block uses up some of the
 * range, which so bounds the recursion. */
static void keep_all_before(search *run, uint32_t block, uint32_t end, unsigned range)
{
    const wls_cfg *cfg = run->cfg;
    for (uint32_t at = end; at-- > cfg->blocks[block].first;) {
        give_back(run, at, UINT8_MAX);
        if (full_worth(run, at) >= range)
            return;
        range -= full_worth(run, at);
    }
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        uint32_t from = wls_incoming(cfg, block, i)->from;
        if (run->kept_from_end[from] < range) {
            run->kept_from_end[from] = (uint8_t)range;
            keep_all_before(run, from, cfg->blocks[from].end, range);
        }
    }
}

/* Walks back from consumer to producer, and returns what is still lacking. Without `giving`, it
 * only counts what this round has already given back. */
static unsigned walk_path(search *run, const wls_finding *finding, unsigned lacking, bool giving)
{
    const wls_cfg *cfg = run->cfg;
    uint32_t block = finding->consumer_block, end = finding->consumer;
    for (uint32_t edges_left = finding->path_length;; edges_left--) {
        uint32_t first = cfg->blocks[block].first;
        if (edges_left == 0 && finding->producer >= first && finding->producer < end)
            first = finding->producer + 1;
        for (uint32_t at = end; lacking && at-- > first;) {
            unsigned gained = giving ? give_back(run, at, lacking)
                                     : (unsigned)(run->worth[at] - run->checked[at]);
            lacking -= WLS_MIN(gained, lacking);
        }
        if (edges_left == 0 || lacking == 0)
            return lacking;
        block = cfg->edges[finding->path[edges_left - 1]].from;
        end = cfg->blocks[block].end;
    }
}

/* The only producer of a rule about the instruction just before is whatever stands there. */
static void answer_for_neighbour(search *run, const wls_finding *finding)
{
    uint32_t before = finding->consumer - 1;
    if (finding->consumer == run->cfg->blocks[finding->consumer_block].first ||
        give_back(run, before, finding->cure.count) < finding->cure.count)
        keep_all_before(run, finding->consumer_block, finding->consumer, finding->cure.count);
}

static void answer(search *run, const wls_finding *finding)
{
    const wls_cure *cure = &finding->cure;
    if (cure->after) {
        for (uint32_t at = finding->consumer + 1;
             at < run->cfg->function->instruction_count && at - finding->consumer <= LONGEST_NEED;
             at++)
            give_back(run, at, UINT8_MAX);
    } else if (cure->kind == WLS_CURE_S_NOP && finding->producer == WLS_NONE) {
        answer_for_neighbour(run, finding);
    } else if (cure->kind == WLS_CURE_S_NOP) {
        if (walk_path(run, finding, walk_path(run, finding, cure->count, false), true))
            keep_all_before(run, finding->consumer_block, finding->consumer, LONGEST_NEED);
    }
}

static wls_status run_round(search *run, wls_arena *scratch, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_findings findings = {0};
    wls_check_options terse = {.terse = true};
    wls_pass pass = {run->cfg, &terse, scratch, scratch, &findings, error};
    wls_engine_options options = {
        .assumption = WLS_NONE_IS_CURED, .worth = run->checked, .always_trace = true};
    memcpy(run->checked, run->worth, run->cfg->function->instruction_count);
    wls_status status = wls_run_hazard_engine(&pass, run->plan, options);
    run->changed = false;
    for (uint32_t i = 0; i < findings.list.count; i++)
        answer(run, &findings.list.items[i]);
    wls_arena_restore(scratch, mark);
    return status;
}

/* Leaves out the s_nop of code that can run; of the rest, nothing is known. */
static void take_out_nops(search *run)
{
    const wls_cfg *cfg = run->cfg;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *block = &cfg->blocks[cfg->order[rank]];
        for (uint32_t at = block->first; at < block->end; at++) {
            if (wls_kind_at(run->plan, at)->profile.classes & IS_S_NOP) {
                run->worth[at] = 0;
                run->changed = true;
            }
        }
    }
}

static void keep_everything(search *run)
{
    for (uint32_t at = 0; at < run->cfg->function->instruction_count; at++)
        run->worth[at] = full_worth(run, at);
}

wls_status wls_needed_wait_states(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch,
                                  const uint8_t **needed, wls_error *error)
{
    uint32_t count = cfg->function->instruction_count;
    uint8_t *worth = WLS_NEW_RAW(keep, uint8_t, count);
    wls_arena_mark mark = wls_arena_save(scratch);
    search run = {
        .cfg = cfg,
        .plan = wls_make_plan(cfg->function, WLS_DEMAND_ANY, scratch),
        .worth = worth,
        .checked = WLS_NEW_RAW(scratch, uint8_t, count),
        .kept_from_end = WLS_NEW_ARRAY(scratch, uint8_t, cfg->block_count),
    };
    keep_everything(&run);
    take_out_nops(&run);
    wls_status status = WLS_OK;
    for (unsigned round = 0; round < MOST_ROUNDS && run.changed && status == WLS_OK; round++)
        status = run_round(&run, scratch, error);
    if (run.changed)
        keep_everything(&run);
    wls_arena_restore(scratch, mark);
    *needed = worth;
    return status;
}
