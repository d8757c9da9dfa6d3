#include "check/refine.h"

#include "analysis/paths.h"
#include "analysis/relevance.h"
#include "analysis/signed_counts.h"
#include "base/bits.h"
#include "check/passes.h"

/* A finding that is pruned can uncover another, near which paths were not yet told apart. */
enum {
    MOST_ROUNDS = 3
};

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
    WLS_TRY(wls_run_checks(&pass, kinds));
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

/* Huge counts */

static bool is_wait_error(const wls_finding *finding)
{
    return finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR;
}

static uint64_t *consumers_of_wait_errors(const wls_pass *pass)
{
    uint64_t *consumers = wls_new_bits(pass->scratch, pass->cfg->function->instruction_count);
    for (uint32_t i = 0; i < pass->findings->list.count; i++)
        if (is_wait_error(&pass->findings->list.items[i]))
            wls_set_bit(consumers, pass->findings->list.items[i].consumer);
    return consumers;
}

static bool has_wait_error_across_blocks(const wls_findings *findings)
{
    for (uint32_t i = 0; i < findings->list.count; i++)
        if (is_wait_error(&findings->list.items[i]) &&
            !wls_is_within_block(findings->paths, &findings->list.items[i]))
            return true;
    return false;
}

/* A missing wait that only a count of 2^31 or more leads to is a warning. */
static wls_status lower_huge_counts(const wls_pass *pass, const suspects *known)
{
    if (pass->options->repairing || !has_wait_error_across_blocks(pass->findings))
        return WLS_OK;
    wls_term **counts = wls_find_signed_counts(wls_analyses_of(known->cfg), pass->scratch);
    wls_paths paths = {0};
    if (counts)
        wls_find_feasible_paths(known->cfg, &known->findings, counts, pass->scratch, &paths);
    if (!paths.is_pruned)
        return WLS_OK;
    wls_check_options options = *pass->options;
    options.terse = true;
    wls_findings usual = {.lds_search = pass->findings->lds_search};
    wls_pass small = {&paths.cfg, &options, pass->keep, pass->scratch, &usual, pass->error};
    WLS_TRY(wls_run_checks(&small, 1u << WLS_KIND_WAIT));
    const uint64_t *reported = consumers_of_wait_errors(pass),
                   *left = consumers_of_wait_errors(&small);
    /* The check goes on as if each error were cured, so one that is lowered may hide another. */
    for (size_t i = 0; i < WLS_WORDS_FOR(pass->cfg->function->instruction_count); i++)
        if (left[i] & ~reported[i])
            return WLS_OK;
    for (uint32_t i = 0; i < pass->findings->list.count; i++) {
        wls_finding *finding = &pass->findings->list.items[i];
        if (!is_wait_error(finding) || wls_has_bit(left, finding->consumer))
            continue;
        finding->severity = WLS_WARNING;
        finding->note = "this needs a loop's count to be negative, or 2^31 or more";
    }
    return WLS_OK;
}

wls_status wls_refine_findings(const wls_pass *pass)
{
    wls_findings *findings = pass->findings;
    unsigned kinds = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        kinds |= 1u << (findings->list.items[i].rule->kind == WLS_KIND_HAZARD ? WLS_KIND_HAZARD
                                                                              : WLS_KIND_WAIT);
    if (pass->cfg->function->jump_count > 1)
        WLS_TRY(pair_returns(pass, kinds));

    suspects known = {.cfg = findings->paths,
                      .consumers =
                          wls_new_bits(pass->scratch, pass->cfg->function->instruction_count)};
    wls_paths paths = {0};
    for (int round = 0; round < MOST_ROUNDS && add_suspects(pass, &known, paths.original);
         round++) {
        wls_find_feasible_paths(known.cfg, &known.findings, NULL, pass->scratch, &paths);
        if (!paths.is_pruned && round == 0)
            mark_merged(findings, &paths);
        if (!paths.is_pruned || !may_prune_finding(pass, &paths))
            break;
        WLS_TRY(check_again(pass, kinds, &paths));
    }
    return lower_huge_counts(pass, &known);
}
