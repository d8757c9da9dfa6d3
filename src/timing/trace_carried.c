/* Finds the registers that each loop carries from one trip to the next.
 *
 * State: the registers live at each block's bottom. Joins take the union, so the iteration ends. */
#include "timing/trace_internal.h"

#include "ir/dataflow.h"

typedef struct register_set {
    uint64_t words[WLS_REGISTER_WORDS];
} register_set;

typedef struct block_sets {
    register_set read_first, written, live_below;
} block_sets;

typedef struct liveness {
    block_sets *blocks;
    register_set working;
} liveness;

static void summarise(wls_stretch code, block_sets *sets)
{
    for (uint32_t i = 0; i < code.count; i++) {
        const wls_timed *timed = wls_stretch_at(code, i);
        const wls_access *accesses = wls_inputs(code.program, timed);
        for (unsigned nth = 0; nth < (unsigned)timed->input_count + timed->output_count; nth++) {
            wls_registers registers = accesses[nth].registers;
            for (unsigned number = registers.first; wls_registers_hold(registers, number); number++)
                if (nth >= timed->input_count)
                    wls_set_bit(sets->written.words, number);
                else if (!wls_has_bit(sets->written.words, number))
                    wls_set_bit(sets->read_first.words, number);
        }
    }
}

static void find_live_at_top(void *context, uint32_t block)
{
    liveness *live = context;
    const block_sets *sets = &live->blocks[block];
    for (size_t i = 0; i < WLS_REGISTER_WORDS; i++)
        live->working.words[i] =
            sets->read_first.words[i] | (sets->live_below.words[i] & ~sets->written.words[i]);
}

static bool unite(uint64_t *words, const uint64_t *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < WLS_REGISTER_WORDS; i++) {
        added |= more[i] & ~words[i];
        words[i] |= more[i];
    }
    return added;
}

static bool join_live(void *context, const wls_edge *edge)
{
    liveness *live = context;
    return unite(live->blocks[edge->from].live_below.words, live->working.words);
}

uint64_t *wls_find_carried(const wls_traces *traces, wls_arena *keep, wls_arena *scratch)
{
    const wls_loops *loops = &traces->loops;
    uint64_t *carried = WLS_NEW_ARRAY(keep, uint64_t, loops->count *WLS_REGISTER_WORDS);
    if (loops->count == 0)
        return carried;
    wls_arena_mark mark = wls_arena_save(scratch);
    liveness live = {.blocks = WLS_NEW_ARRAY(scratch, block_sets, traces->cfg->block_count)};
    for (uint32_t block = 0; block < traces->cfg->block_count; block++) {
        summarise(traces->blocks[block].code, &live.blocks[block]);
        if (loops->innermost[block] != WLS_NONE)
            unite(carried + loops->innermost[block] * WLS_REGISTER_WORDS,
                  live.blocks[block].written.words);
    }
    /* Giving up leaves registers out, and the metrics are then still lower bounds. */
    wls_error ignored;
    (void)wls_solve(traces->cfg,
                    &(wls_dataflow){"liveness", &live, true, find_live_at_top, join_live}, scratch,
                    &ignored);
    for (uint32_t loop = loops->count; loop-- > 0;) {
        uint64_t *written = carried + loop * WLS_REGISTER_WORDS;
        if (loops->loops[loop].parent != WLS_NONE)
            unite(carried + loops->loops[loop].parent * WLS_REGISTER_WORDS, written);
        find_live_at_top(&live, loops->loops[loop].header);
        for (size_t i = 0; i < WLS_REGISTER_WORDS; i++)
            written[i] &= live.working.words[i];
    }
    wls_arena_restore(scratch, mark);
    return carried;
}
