/* The wait check: finds the faults, and turns them into findings.
 *
 * Most functions are solved once. Only one that accesses LDS while a transfer is in flight pays for
 * a second solution, on a graph that knows the addresses. */
#include "waits/check_waits.h"

#include "waits/endings.h"
#include "waits/faults.h"

/* Many findings that each have a long path would take quadratic room. */
enum {
    PATH_EDGES_FOR_EACH_EDGE = 16,
    SPARE_PATH_EDGES = 1 << 20,
};

typedef struct reporter {
    const wls_pass *pass;
    uint64_t path_edges_left;
    uint64_t *unproved; /* instructions that have been counted */
} reporter;

static void add_path(reporter *r, const wls_faults *faults, uint32_t link, wls_finding *finding)
{
    const wls_trail_link *trail = faults->tracker->trail.items;
    if (link == WLS_NONE || trail[link].length > r->path_edges_left)
        return;
    uint32_t length = trail[link].length;
    r->path_edges_left -= length;
    uint32_t *path = WLS_NEW_RAW(r->pass->keep, uint32_t, length);
    for (uint32_t i = length; i-- > 0; link = trail[link].previous)
        path[i] = faults->lds ? faults->lds->original_edges[trail[link].edge] : trail[link].edge;
    finding->path = path;
    finding->path_length = length;
}

static void count_unproved(reporter *r, uint32_t instruction)
{
    if (!r->unproved)
        r->unproved = wls_new_bits(r->pass->scratch, r->pass->cfg->function->instruction_count);
    r->pass->findings->unproved += !wls_has_bit(r->unproved, instruction);
    wls_set_bit(r->unproved, instruction);
}

static void report(reporter *r, const wls_faults *faults, uint32_t block, const wls_fault *fault)
{
    const wls_pass *pass = r->pass;
    const wls_demand *demand = &fault->demand;
    const wls_wait_rule *rule = &wls_wait_rules[demand->rule];
    if (demand->rule == WLS_RULE_TRANSFER_UNPROVED || demand->rule == WLS_RULE_INDEXED)
        count_unproved(r, fault->instruction);
    if (rule->weight == WLS_WEIGHT_STRICT && !pass->options->strict)
        return;

    bool at_entry = demand->rule == WLS_RULE_ENTRY;
    if (faults->lds)
        block = faults->lds->blocks[block].original;
    wls_finding *finding = wls_add_finding(
        pass, &rule->rule, rule->weight == WLS_WEIGHT_ERROR ? WLS_ERROR : WLS_WARNING,
        at_entry ? 0 : block, at_entry ? pass->cfg->blocks[0].first : fault->instruction);
    finding->producer = demand->record.instruction;
    finding->registers = demand->registers;
    finding->cure = (wls_cure){.kind = WLS_CURE_WAIT, .wait = fault->cure};
    if (pass->options->terse)
        return;
    if (!at_entry)
        add_path(r, faults, demand->record.instance, finding);
    wls_explain_fault(pass, faults->tracker, fault, finding);
}

static bool is_about_addresses(const wls_fault *fault)
{
    return fault->demand.rule == WLS_RULE_TRANSFER_OVERLAP ||
           fault->demand.rule == WLS_RULE_TRANSFER_UNPROVED;
}

static void report_all(reporter *r, const wls_faults *faults, bool about_addresses)
{
    for (uint32_t block = 0; faults->in_block && block < faults->cfg->block_count; block++)
        for (const wls_fault *fault = faults->in_block[block]; fault; fault = fault->next)
            if (is_about_addresses(fault) == about_addresses)
                report(r, faults, block, fault);
}

/* For each instruction, the cure of its overlaps; NULL if there is no overlap anywhere. */
static const wls_wait *const *overlap_cures(const wls_faults *faults)
{
    wls_arena *scratch = faults->pass->scratch;
    wls_wait **cures = NULL;
    for (uint32_t block = 0; faults->in_block && block < faults->cfg->block_count; block++) {
        for (const wls_fault *fault = faults->in_block[block]; fault; fault = fault->next) {
            if (fault->demand.rule != WLS_RULE_TRANSFER_OVERLAP)
                continue;
            if (!cures)
                cures =
                    WLS_NEW_ARRAY(scratch, wls_wait *, faults->cfg->function->instruction_count);
            if (!cures[fault->instruction])
                cures[fault->instruction] = WLS_NEW(scratch, wls_wait);
            wls_wait_combine(cures[fault->instruction], &fault->cure);
        }
    }
    return (const wls_wait *const *)cures;
}

static wls_status check_addresses(reporter *r, wls_faults *plain)
{
    const wls_pass *pass = r->pass;
    wls_lds_graph graph;
    if (!wls_build_lds_graph(pass->cfg, plain->notes, pass->options->all_paths, pass->scratch,
                             &graph)) {
        report_all(r, plain, true);
        return WLS_OK;
    }
    wls_faults addressed = {.pass = pass, .cfg = &graph.cfg, .lds = &graph};
    WLS_TRY(wls_find_faults(&addressed));
    report_all(r, &addressed, true);
    /* The wait that an overlap lacks may be the one that some registers lack too. */
    plain->given = overlap_cures(&addressed);
    return plain->given ? wls_find_faults(plain) : WLS_OK;
}

wls_status wls_check_waits(const wls_pass *pass)
{
    wls_faults faults = {.pass = pass, .cfg = pass->cfg};
    WLS_TRY(wls_find_faults(&faults));
    reporter r = {.pass = pass,
                  .path_edges_left = (uint64_t)pass->cfg->edge_count * PATH_EDGES_FOR_EACH_EDGE +
                                     SPARE_PATH_EDGES};
    if (faults.meets_transfer)
        WLS_TRY(check_addresses(&r, &faults));
    report_all(&r, &faults, false);
    wls_check_endings(pass, faults.has_scalar_store);
    return WLS_OK;
}
