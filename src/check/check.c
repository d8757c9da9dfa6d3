/* Checks the plain graph, and only if that finds something, the graph of feasible paths. */
#include "check/check.h"

#include "base/bits.h"
#include "check/suppression.h"
#include "hazards/check_hazards.h"
#include "timing/exposure.h"
#include "values/paths.h"
#include "values/relevance.h"
#include "values/witness.h"
#include "waits/check_waits.h"

#include <stdlib.h>

/* A finding that is pruned can uncover another, near which paths were not yet told apart. */
enum {
    MOST_ROUNDS = 3
};

static wls_status (*const checks[])(const wls_pass *) = {
    [WLS_KIND_WAIT] = wls_check_waits,
    [WLS_KIND_HAZARD] = wls_check_hazards,
};

/* Runs the checks whose kinds have a bit in `kinds`. */
static wls_status run_checks(const wls_pass *pass, unsigned kinds)
{
    for (unsigned kind = 0; kind < WLS_COUNT_OF(checks); kind++) {
        if (!(kinds >> kind & 1))
            continue;
        wls_arena_mark mark = wls_arena_save(pass->scratch);
        wls_status status = checks[kind](pass);
        wls_arena_restore(pass->scratch, mark);
        WLS_TRY(status);
    }
    return WLS_OK;
}

/* Repeats */

/* One wait cures all that an instruction lacks, by whichever rule each path shows it. */
static bool is_missing_wait(const wls_finding *finding)
{
    return finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR &&
           finding->cure.kind == WLS_CURE_WAIT;
}

static int compare_causes(const wls_finding *a, const wls_finding *b)
{
    if (a->consumer != b->consumer)
        return WLS_ORDER(a->consumer, b->consumer);
    if (is_missing_wait(a) || is_missing_wait(b))
        return is_missing_wait(b) - is_missing_wait(a);
    return strcmp(a->rule->name, b->rule->name);
}

static unsigned strictness(const wls_cure *cure)
{
    if (cure->kind != WLS_CURE_WAIT)
        return cure->kind == WLS_CURE_OPERAND ? ~cure->count : cure->count;
    unsigned total = 0;
    for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        if (wls_waits_for(&cure->wait, counter))
            total += UINT8_MAX - cure->wait.count[counter];
    return total;
}

/* Among repeats, the one that explains the cure best comes first. */
static int compare_findings(const void *left, const void *right)
{
    const wls_finding *a = left, *b = right;
    int order = compare_causes(a, b);
    order = order ? order : WLS_ORDER(b->severity, a->severity);
    order = order ? order : WLS_ORDER(strictness(&b->cure), strictness(&a->cure));
    order = order ? order : WLS_ORDER(a->paths_merged, b->paths_merged);
    order = order ? order : WLS_ORDER(a->path_length, b->path_length);
    return order ? order : WLS_ORDER(a->consumer_block, b->consumer_block);
}

static void drop_repeats(wls_findings *findings)
{
    wls_finding *all = findings->list.items;
    if (findings->list.count == 0)
        return;
    qsort(all, findings->list.count, sizeof *all, compare_findings);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < findings->list.count; i++) {
        wls_finding *last = &all[kept - 1];
        if (compare_causes(last, &all[i]) != 0)
            all[kept++] = all[i];
        else if (last->cure.kind == WLS_CURE_WAIT && all[i].cure.kind == WLS_CURE_WAIT)
            wls_wait_combine(&last->cure.wait, &all[i].cure.wait);
    }
    findings->list.count = kept;
}

/* Feasible paths */

static const wls_cfg *keep_graph(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch)
{
    wls_cfg *kept = WLS_COPY(keep, wls_cfg, cfg, 1);
    kept->blocks = WLS_COPY(keep, wls_block, cfg->blocks, cfg->block_count);
    kept->edges = WLS_COPY(keep, wls_edge, cfg->edges, cfg->edge_count);
    wls_link_cfg(kept, keep, scratch);
    return kept;
}

static void mark_merged(wls_findings *findings, const wls_paths *paths)
{
    for (uint32_t i = 0; i < findings->list.count; i++) {
        wls_finding *finding = &findings->list.items[i];
        if (wls_is_within_block(&paths->cfg, finding))
            continue;
        finding->paths_merged = paths->is_merged[finding->consumer_block];
        for (uint32_t k = 0; k < finding->path_length; k++)
            finding->paths_merged |= paths->is_merged[paths->cfg.edges[finding->path[k]].from];
    }
}

/* The findings that paths are told apart for. */
typedef struct suspects {
    const wls_cfg *cfg; /* that their `consumer_block` refers to */
    wls_findings findings;
    uint64_t *consumers; /* a bit for each instruction */
} suspects;

/* Adds the findings on instructions that had none, and says whether there were any. `original`
 * maps their blocks to the suspects' graph, or is NULL if that is theirs. */
static bool add_suspects(const wls_pass *pass, suspects *known, const uint32_t *original)
{
    uint32_t old_count = known->findings.list.count;
    for (uint32_t i = 0; i < pass->findings->list.count; i++) {
        wls_finding finding = pass->findings->list.items[i];
        if (original)
            finding.consumer_block = original[finding.consumer_block];
        if (!wls_has_bit(known->consumers, finding.consumer))
            WLS_PUSH(pass->scratch, &known->findings.list, finding);
    }
    for (uint32_t i = old_count; i < known->findings.list.count; i++)
        wls_set_bit(known->consumers, known->findings.list.items[i].consumer);
    return known->findings.list.count > old_count;
}

/* A finding within one block stands as long as that block can run. */
static bool may_prune_finding(const wls_pass *pass, const wls_paths *paths)
{
    const wls_findings *findings = pass->findings;
    uint64_t *can_run = wls_new_bits(pass->scratch, paths->cfg.function->instruction_count);
    for (uint32_t block = 0; block < paths->cfg.block_count; block++)
        wls_set_bit(can_run, paths->cfg.blocks[block].first);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (!wls_is_within_block(findings->paths, finding) ||
            !wls_has_bit(can_run, findings->paths->blocks[finding->consumer_block].first))
            return true;
    }
    return false;
}

/* Replaces the findings with those on the paths. A check that found nothing will not now. */
static wls_status check_again(const wls_pass *plain, unsigned kinds, const wls_paths *paths)
{
    wls_findings *findings = plain->findings;
    wls_pass pass = *plain;
    pass.cfg = keep_graph(&paths->cfg, pass.keep, pass.scratch);
    /* The copies of a block would count an unproved place several times. */
    uint32_t unproved = findings->unproved;
    findings->list.count = 0;
    findings->paths = pass.cfg;
    WLS_TRY(run_checks(&pass, kinds));
    findings->unproved = unproved;
    mark_merged(findings, paths);
    return WLS_OK;
}

static wls_status pair_returns(const wls_pass *pass, unsigned kinds)
{
    wls_arena_mark mark = wls_arena_save(pass->scratch);
    wls_paths paths;
    wls_pair_returns(pass->cfg, pass->scratch, &paths);
    if (paths.is_pruned && may_prune_finding(pass, &paths))
        WLS_TRY(check_again(pass, kinds, &paths));
    wls_arena_restore(pass->scratch, mark);
    return WLS_OK;
}

static wls_status prune(const wls_pass *pass)
{
    wls_findings *findings = pass->findings;
    unsigned kinds = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        kinds |= 1u << findings->list.items[i].rule->kind;
    if (pass->cfg->function->jump_count > 1)
        WLS_TRY(pair_returns(pass, kinds));

    suspects known = {.cfg = findings->paths,
                      .consumers =
                          wls_new_bits(pass->scratch, pass->cfg->function->instruction_count)};
    wls_paths paths = {0};
    for (int round = 0; round < MOST_ROUNDS && add_suspects(pass, &known, paths.original);
         round++) {
        wls_find_feasible_paths(known.cfg, &known.findings, pass->scratch, &paths);
        if (!paths.is_pruned && round == 0)
            mark_merged(findings, &paths);
        if (!paths.is_pruned || !may_prune_finding(pass, &paths))
            break;
        WLS_TRY(check_again(pass, kinds, &paths));
    }
    return WLS_OK;
}

static wls_status check(const wls_pass *pass)
{
    wls_findings *findings = pass->findings;
    WLS_TRY(run_checks(pass, 1u << WLS_KIND_WAIT | 1u << WLS_KIND_HAZARD));
    if (findings->list.count == 0)
        return WLS_OK;
    if (!pass->options->all_paths && pass->cfg->edge_count)
        WLS_TRY(prune(pass));
    drop_repeats(findings);
    wls_silence_findings(pass->cfg->function, findings, pass->scratch);
    if (pass->options->terse)
        return WLS_OK;
    wls_describe_paths(findings->paths, findings->list.items, findings->list.count, pass->keep,
                       pass->scratch);
    for (uint32_t i = 0; i < findings->list.count; i++)
        wls_measure_exposure(findings->paths, &findings->list.items[i]);
    return WLS_OK;
}

wls_status wls_check_function(const wls_cfg *cfg, const wls_check_options *options, wls_arena *keep,
                              wls_arena *scratch, wls_findings *findings, wls_error *error)
{
    *findings = (wls_findings){.paths = cfg};
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_status status = check(&(wls_pass){cfg, options, keep, scratch, findings, error});
    wls_arena_restore(scratch, mark);
    return status;
}
