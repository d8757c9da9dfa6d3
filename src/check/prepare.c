#include "check/check.h"

#include "ir/vgpr_msb.h"
#include "values/jumps.h"

/* The graph has no edge for such a branch, so going on would call unseen code clean. */
static wls_status refuse_open_branches(const wls_cfg *cfg, wls_error *error)
{
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        uint32_t last = cfg->blocks[block].end - 1;
        const wls_instruction *branch = &cfg->function->instructions[last];
        if (cfg->blocks[block].rank == WLS_NONE || !wls_has(branch->operation, WLS_IS_BRANCH) ||
            branch->target != WLS_NONE || branch->flow != WLS_FLOW_OPEN)
            continue;
        wls_set_error(error, "`%.*s` goes to no place in this function",
                      WLS_SHOW(wls_operation_text(branch->operation)));
        wls_locate_error(error, cfg->function, last);
        return WLS_ERR_MALFORMED;
    }
    return WLS_OK;
}

static wls_status build_graph(wls_function *function, wls_arena *keep, wls_arena *scratch,
                              wls_cfg *cfg, wls_error *error)
{
    if (function->executed_order) {
        wls_build_cfg(function, keep, scratch, cfg);
    } else {
        WLS_TRY(wls_resolve_jumps(function, keep, scratch, cfg, error));
        WLS_TRY(refuse_open_branches(cfg, error));
    }
    return wls_resolve_vgpr_msb(function, cfg, keep, scratch, error);
}

wls_status wls_prepare_function(const wls_module *module, uint32_t index, wls_loader *loader,
                                wls_arena *keep, wls_arena *scratch, wls_cfg *cfg, wls_error *error)
{
    wls_function *function = WLS_NEW(keep, wls_function);
    WLS_TRY(module->load(module, index, loader, keep, function, error));
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_status status = build_graph(function, keep, scratch, cfg, error);
    wls_arena_restore(scratch, mark);
    return status;
}
