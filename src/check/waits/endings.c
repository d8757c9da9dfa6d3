#include "check/waits/endings.h"

#include "check/waits/rules.h"

static bool ends_program(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_END) && operation->mnemonic != WLS_OP_S_CODE_END;
}

static wls_finding *add_warning(const wls_pass *pass, wls_wait_rule_id rule, uint32_t block,
                                uint32_t producer)
{
    wls_finding *finding = wls_add_finding(pass, &wls_wait_rules[rule].rule, WLS_WARNING, block,
                                           pass->cfg->blocks[block].end - 1);
    finding->producer = producer;
    finding->message = finding->rule->summary;
    return finding;
}

static void check_wave_sync(const wls_pass *pass, uint32_t block)
{
    const wls_block *span = &pass->cfg->blocks[block];
    if (span->end - span->first < 3)
        return;
    const wls_operation *sync = wls_operation_at(pass->cfg->function, span->end - 3);
    if ((wls_has(sync, WLS_IS_GWS) || sync->mnemonic == WLS_OP_DS_ORDERED_COUNT) &&
        wls_has(wls_operation_at(pass->cfg->function, span->end - 2), WLS_IS_WAIT))
        add_warning(pass, WLS_RULE_SYNC_AT_END, block, span->end - 3)->cure =
            (wls_cure){.kind = WLS_CURE_S_NOP, .count = 1};
}

/* A backward search from one end of the program, for a scalar store that nothing writes back. */
typedef struct store_search {
    const wls_pass *pass;
    uint32_t *toward_end; /* for each block: 1 + the edge that the search came along, or 0 */
    WLS_LIST(uint32_t) queue;
} store_search;

/* The block's last write-back or cached scalar store, or WLS_NONE. With glc, a store writes
 * through. */
static uint32_t last_scalar_write(const wls_cfg *cfg, uint32_t block)
{
    for (uint32_t at = cfg->blocks[block].end; at-- > cfg->blocks[block].first;) {
        const wls_operation *operation = wls_operation_at(cfg->function, at);
        if (wls_has(operation, WLS_IS_SMEM) &&
            (operation->mnemonic == WLS_OP_S_DCACHE_WB ||
             (wls_has(operation, WLS_STORES) && !wls_has(operation, WLS_IS_ATOMIC) &&
              !(operation->modifiers & WLS_MOD_GLC))))
            return at;
    }
    return WLS_NONE;
}

static void report_store(const store_search *search, uint32_t from, uint32_t end, uint32_t store)
{
    const wls_pass *pass = search->pass;
    WLS_LIST(uint32_t) path = {0};
    for (uint32_t block = from; block != end;
         block = pass->cfg->edges[path.items[path.count - 1]].to)
        WLS_PUSH(pass->keep, &path, search->toward_end[block] - 1);
    wls_finding *finding = add_warning(pass, WLS_RULE_SCALAR_STORE, end, store);
    finding->cure = (wls_cure){.kind = WLS_CURE_INSERT, .text = "s_dcache_wb"};
    finding->producer_note = "this stays in the scalar cache";
    finding->path = path.items;
    finding->path_length = path.count;
}

/* No block is searched twice, so a store before several ends is reported at the first. */
static void check_scalar_stores(store_search *search, uint32_t end)
{
    const wls_cfg *cfg = search->pass->cfg;
    search->queue.count = 0;
    WLS_PUSH(search->pass->scratch, &search->queue, end);
    for (uint32_t next = 0; next < search->queue.count; next++) {
        uint32_t block = search->queue.items[next];
        uint32_t write = last_scalar_write(cfg, block);
        if (write != WLS_NONE) {
            if (wls_operation_at(cfg->function, write)->mnemonic == WLS_OP_S_DCACHE_WB)
                continue;
            report_store(search, block, end, write);
            return;
        }
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
            const wls_edge *edge = wls_incoming(cfg, block, i);
            if (search->toward_end[edge->from])
                continue;
            search->toward_end[edge->from] = (uint32_t)(edge - cfg->edges) + 1;
            WLS_PUSH(search->pass->scratch, &search->queue, edge->from);
        }
    }
}

void wls_check_endings(const wls_pass *pass, bool has_scalar_store)
{
    const wls_cfg *cfg = pass->cfg;
    store_search search = {.pass = pass};
    if (has_scalar_store)
        search.toward_end = WLS_NEW_ARRAY(pass->scratch, uint32_t, cfg->block_count);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank];
        if (!ends_program(wls_operation_at(cfg->function, cfg->blocks[block].end - 1)))
            continue;
        check_wave_sync(pass, block);
        if (has_scalar_store)
            check_scalar_stores(&search, block);
    }
}
