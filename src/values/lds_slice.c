/* Backward liveness that starts only from LDS addresses, EXEC and branches on SCC, and goes only
 * through instructions that the machine can run. The sets only grow, so it ends. */
#include "values/lds_slice.h"

#include "ir/dataflow.h"

typedef struct slicer {
    const wls_cfg *cfg;
    const uint8_t *notes;
    wls_lds_slice *slice;
    wls_lds_live *at_bottom;
} slicer;

static unsigned end_of(const wls_operand *operand)
{
    unsigned end = operand->registers.first + operand->registers.count;
    return WLS_MIN(end, WLS_LDS_REGISTERS);
}

/* Takes the operation's results out of the set, and says whether any was in it. */
static bool take_results(uint64_t *live, const wls_operation *operation)
{
    bool any = false;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & WLS_WRITE))
            continue;
        for (unsigned number = operand->registers.first; number < end_of(operand); number++) {
            any |= wls_has_bit(live, number);
            wls_clear_bit(live, number);
        }
    }
    return any;
}

static void add_sources(uint64_t *live, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        /* s_cmov reads its result. */
        if (operand->use & (WLS_READ | WLS_PARTIAL))
            for (unsigned number = operand->registers.first; number < end_of(operand); number++)
                wls_set_bit(live, number);
    }
}

static void step_back(slicer *s, wls_lds_live *live, uint32_t at)
{
    const wls_instruction *instruction = &s->cfg->function->instructions[at];
    const wls_operation *operation = instruction->operation;
    if (wls_lds_clobbers(instruction, s->notes[at]))
        wls_set_bit(s->slice->runs, at);
    if (take_results(live->all, operation)) {
        wls_set_bit(s->slice->runs, at);
        bool for_address = take_results(live->addresses, operation);
        if (wls_lds_can_run(operation)) {
            add_sources(live->all, operation);
            if (for_address)
                add_sources(live->addresses, operation);
        }
        /* EXEC is always followed, but is no reason to repeat a block. */
        for (unsigned number = WLS_EXEC_LO; number <= WLS_EXEC_HI; number++) {
            wls_set_bit(live->all, number);
            wls_clear_bit(live->addresses, number);
        }
    }
    if (wls_branches_on_scc(operation))
        wls_set_bit(live->all, WLS_SCC);
    if (!(s->notes[at] & WLS_LDS_WANTED) && !wls_has(operation, WLS_IS_LDS_DMA))
        return;
    uint32_t address = wls_lds_address_register(operation);
    if (address < WLS_LDS_REGISTERS) {
        wls_set_bit(s->slice->sites, at);
        wls_set_bit(live->addresses, address);
        wls_set_bit(live->all, address);
    }
}

static void transfer(void *context, uint32_t block)
{
    slicer *s = context;
    wls_lds_live *live = &s->slice->at_top[block];
    *live = s->at_bottom[block];
    wls_set_bit(live->all, WLS_EXEC_LO);
    wls_set_bit(live->all, WLS_EXEC_HI);
    for (uint32_t at = s->cfg->blocks[block].end; at-- > s->cfg->blocks[block].first;)
        step_back(s, live, at);
}

static bool join(void *context, const wls_edge *edge)
{
    slicer *s = context;
    const wls_lds_live *top = &s->slice->at_top[edge->to];
    wls_lds_live *bottom = &s->at_bottom[edge->from];
    uint64_t added = 0;
    for (size_t i = 0; i < WLS_COUNT_OF(top->all); i++) {
        added |= (top->all[i] & ~bottom->all[i]) | (top->addresses[i] & ~bottom->addresses[i]);
        bottom->all[i] |= top->all[i];
        bottom->addresses[i] |= top->addresses[i];
    }
    return added != 0;
}

wls_status wls_find_lds_slice(const wls_cfg *cfg, const uint8_t *notes, wls_arena *arena,
                              wls_lds_slice *slice, wls_error *error)
{
    *slice = (wls_lds_slice){WLS_NEW_ARRAY(arena, wls_lds_live, cfg->block_count),
                             wls_new_bits(arena, cfg->function->instruction_count),
                             wls_new_bits(arena, cfg->function->instruction_count)};
    slicer s = {cfg, notes, slice, WLS_NEW_ARRAY(arena, wls_lds_live, cfg->block_count)};
    wls_dataflow problem = {.name = "search for LDS address registers",
                            .context = &s,
                            .backward = true,
                            .transfer = transfer,
                            .join = join};
    return wls_solve(cfg, &problem, arena, error);
}
