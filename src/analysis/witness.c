#include "analysis/witness.h"

#include "analysis/semantics.h"

enum {
    LOOK_BACK = 256
}; /* instructions, for the one that set SCC */

/* The instruction that set SCC for the branch that ends the block, if all paths agree on it. */
static const wls_operation *find_scc_writer(const wls_cfg *cfg, uint32_t block)
{
    uint32_t at = cfg->blocks[block].end - 1;
    for (unsigned step = 0; step < LOOK_BACK; step++) {
        if (at == cfg->blocks[block].first) {
            if (block == 0 || cfg->blocks[block].incoming_count == 0)
                return NULL;
            uint32_t from = wls_incoming(cfg, block, 0)->from;
            for (uint32_t i = 1; i < cfg->blocks[block].incoming_count; i++)
                if (cfg->blocks[wls_incoming(cfg, block, i)->from].end != cfg->blocks[from].end)
                    return NULL;
            block = from;
            at = cfg->blocks[block].end;
        }
        const wls_operation *operation = wls_operation_at(cfg->function, --at);
        if (wls_has(operation, WLS_IS_CALL))
            return NULL;
        if (wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_SCC, 1}))
            return operation;
    }
    return NULL;
}

static const char *source_name(wls_arena *arena, const wls_operation *operation,
                               const wls_formula_source *source)
{
    if (source->registers.count)
        return wls_registers_name(arena, source->registers);
    return wls_string(arena, wls_operand_text(operation, source->operand));
}

/* The sign for when the instruction leaves SCC at `is_set`; NULL if it does not compare. */
static const char *comparison_sign(const wls_formula *formula, bool is_set)
{
    switch (formula->first) {
    case WLS_DO_EQUAL:
        return is_set ? "==" : "!=";
    case WLS_DO_UNEQUAL:
        return is_set ? "!=" : "==";
    case WLS_DO_LESS:
        return is_set ? "<" : ">=";
    case WLS_DO_LESS_EQUAL:
        return is_set ? "<=" : ">";
    case WLS_DO_GREATER:
        return is_set ? ">" : "<=";
    case WLS_DO_GREATER_EQUAL:
        return is_set ? ">=" : "<";
    default:
        return NULL;
    }
}

static const char *scc_condition(wls_arena *arena, const wls_cfg *cfg, uint32_t block, bool is_set)
{
    const wls_operation *writer = find_scc_writer(cfg, block);
    wls_formula formula;
    if (writer && wls_find_formula(writer, 0, &formula)) {
        if (formula.flag_effect == WLS_FLAG_COMPARISON) {
            const char *a = source_name(arena, writer, &formula.a);
            const char *b = source_name(arena, writer, &formula.b);
            if (formula.first == WLS_DO_TEST_BIT)
                return wls_format(arena, "bit %s of %s == %d", b, a, formula.amount == is_set);
            return wls_format(arena, "%s %s %s", a, comparison_sign(&formula, is_set), b);
        }
        if (formula.flag_effect == WLS_FLAG_NONZERO && formula.result.count)
            return wls_format(arena, "%s %s 0", wls_registers_name(arena, formula.result),
                              is_set ? "!=" : "==");
    }
    if (!writer)
        return is_set ? "scc == 1" : "scc == 0";
    return wls_format(arena, "scc == %d after `%.*s`", is_set,
                      WLS_SHOW(wls_operation_text(writer)));
}

static const char *edge_condition(wls_arena *arena, const wls_cfg *cfg, const wls_edge *edge)
{
    bool taken = edge->kind != WLS_EDGE_NOT_TAKEN;
    uint16_t mnemonic = wls_operation_at(cfg->function, cfg->blocks[edge->from].end - 1)->mnemonic;
    switch (mnemonic) {
    case WLS_OP_S_CBRANCH_SCC0:
    case WLS_OP_S_CBRANCH_SCC1:
        return scc_condition(arena, cfg, edge->from, taken == (mnemonic == WLS_OP_S_CBRANCH_SCC1));
    case WLS_OP_S_CBRANCH_VCCZ:
    case WLS_OP_S_CBRANCH_VCCNZ:
        return taken == (mnemonic == WLS_OP_S_CBRANCH_VCCZ) ? "vcc == 0" : "vcc != 0";
    case WLS_OP_S_CBRANCH_EXECZ:
    case WLS_OP_S_CBRANCH_EXECNZ:
        return taken == (mnemonic == WLS_OP_S_CBRANCH_EXECZ) ? "exec == 0" : "exec != 0";
    default:
        if (edge->kind != WLS_EDGE_JUMP)
            return NULL;
        return wls_format(arena, "its target to be %s",
                          wls_place_name(arena, cfg->function, cfg->blocks[edge->to].first));
    }
}

/* A conditional branch, or a jump through registers. */
static bool is_choice(const wls_cfg *cfg, const wls_edge *edge)
{
    const wls_instruction *last = &cfg->function->instructions[cfg->blocks[edge->from].end - 1];
    return edge->kind == WLS_EDGE_JUMP ? last->target == WLS_NONE : edge->kind != WLS_EDGE_NEXT;
}

void wls_describe_paths(const wls_cfg *cfg, wls_finding *findings, uint32_t count, wls_arena *keep,
                        wls_arena *scratch)
{
    const char **conditions = WLS_NEW_ARRAY(scratch, const char *, count ? cfg->edge_count : 0);
    for (wls_finding *finding = findings; finding < findings + count; finding++) {
        wls_step *steps = WLS_NEW_RAW(keep, wls_step, finding->path_length);
        finding->steps = steps;
        finding->step_count = 0;
        for (uint32_t i = 0; i < finding->path_length; i++) {
            const wls_edge *edge = &cfg->edges[finding->path[i]];
            if (!is_choice(cfg, edge))
                continue;
            const char **condition = &conditions[finding->path[i]];
            if (!*condition)
                *condition = edge_condition(keep, cfg, edge);
            steps[finding->step_count++] = (wls_step){cfg->blocks[edge->from].end - 1,
                                                      edge->kind != WLS_EDGE_NOT_TAKEN, *condition};
        }
    }
}
