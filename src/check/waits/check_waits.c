/* The wait check: finds the faults, and turns them into findings. */
#include "check/waits/check_waits.h"

#include "check/waits/endings.h"
#include "check/waits/faults.h"

/* Many findings that each have a long path would take quadratic room. */
enum {
    PATH_EDGES_FOR_EACH_EDGE = 16,
    SPARE_PATH_EDGES = 1 << 20,
};

typedef struct reporter {
    const wls_pass *pass;
    uint64_t path_edges_left;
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
        path[i] = trail[link].edge;
    finding->path = path;
    finding->path_length = length;
}

static void report(reporter *r, wls_faults *faults, uint32_t block, const wls_fault *fault)
{
    const wls_pass *pass = r->pass;
    const wls_demand *demand = &fault->demand;
    const wls_wait_rule *rule = &wls_wait_rules[demand->rule];
    if (demand->rule == WLS_RULE_INDEXED)
        wls_count_unproved(faults, fault->instruction);
    if (demand->weight == WLS_WEIGHT_STRICT && !pass->options->strict)
        return;

    bool at_entry = demand->rule == WLS_RULE_ENTRY;
    wls_finding *finding = wls_add_finding(
        pass, &rule->rule, demand->weight == WLS_WEIGHT_ERROR ? WLS_ERROR : WLS_WARNING,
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

wls_status wls_check_waits_given(const wls_pass *pass, const wls_wait *const *given)
{
    wls_faults faults = {.pass = pass, .cfg = pass->cfg, .given = given};
    WLS_TRY(wls_find_faults(&faults));
    reporter r = {.pass = pass,
                  .path_edges_left = (uint64_t)pass->cfg->edge_count * PATH_EDGES_FOR_EACH_EDGE +
                                     SPARE_PATH_EDGES};
    for (uint32_t block = 0; faults.in_block && block < pass->cfg->block_count; block++)
        for (const wls_fault *fault = faults.in_block[block]; fault; fault = fault->next)
            report(&r, &faults, block, fault);
    wls_check_endings(pass, faults.has_scalar_store);
    return WLS_OK;
}

wls_status wls_check_waits(const wls_pass *pass)
{
    return wls_check_waits_given(pass, NULL);
}
