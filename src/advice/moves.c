#include "advice/moves.h"

#include "analysis/effects.h"
#include "ir/pc_sums.h"
#include "ir/source_lines.h"

/* ---- What a line can be moved past ------------------------------------------------------- */

/* A line that a macro or a repeat has made into several instructions stands for all of them. */
static bool has_own_line(const wls_function *function, uint32_t index)
{
    const wls_instruction *at = &function->instructions[index];
    if (!at->line || (at->origin & WLS_OWN_LINE))
        return !(at->origin & WLS_BORROWED);
    bool shares = (index > 0 && at[-1].line == at->line) ||
                  (index + 1 < function->instruction_count && at[1].line == at->line);
    return !shares && at->source == 0 &&
           !(at->origin & (WLS_EXPANDED | WLS_IN_MACRO | WLS_BORROWED));
}

/* A line put in front of this one would be in front of its label too. */
static bool starts_with_label(wls_source_lines *lines, uint32_t index)
{
    wls_text line = wls_text_trim(wls_source_line_of(lines, index));
    size_t size = 0;
    while (size < line.size && !strchr(" \t:", line.data[size]))
        size++;
    return size < line.size && line.data[size] == ':' &&
           !(lines->function->instructions[index].origin & WLS_DECODED);
}

/* s_clause counts the accesses that follow it, so none may join or leave them. */
static bool follows_clause(const wls_function *function, uint32_t first, uint32_t index)
{
    if (!wls_has(wls_operation_at(function, index), WLS_IS_MEMORY))
        return false;
    while (index > first && wls_has(wls_operation_at(function, index - 1), WLS_IS_MEMORY))
        index--;
    return index > first && wls_operation_at(function, index - 1)->mnemonic == WLS_OP_S_CLAUSE;
}

/* A sum on the program counter holds the distances between its own instructions. */
static bool may_be_in_pc_sum(const wls_function *function, uint32_t index)
{
    for (uint32_t i = index - WLS_MIN(index, WLS_PC_SUM_REACH); i <= index; i++)
        if (wls_reads_pc(wls_operation_at(function, i)))
            return true;
    return false;
}

static wls_registers common_part(wls_registers a, wls_registers b)
{
    unsigned first = WLS_MAX(a.first, b.first);
    unsigned end = (unsigned)WLS_MIN(a.first + a.count, b.first + b.count);
    return (wls_registers){(uint16_t)first, (uint16_t)(end > first ? end - first : 0)};
}

/* What the instruction does that the load cannot pass, or NULL. */
static const char *find_obstacle(wls_analyses *analyses, const wls_effect_list *load,
                                 uint32_t index, wls_arena *arena)
{
    if (wls_has(wls_operation_at(analyses->function, index), WLS_IS_CONTROL))
        return "branches";
    if (wls_operation_at(analyses->function, index)->mnemonic == WLS_OP_S_SLEEP)
        return "is there to delay it";
    if (may_be_in_pc_sum(analyses->function, index))
        return "may be adding to the program counter";
    wls_effect_list effects;
    wls_effects_at(analyses, index, &effects);
    WLS_EACH_EFFECT (ours, load, WLS_READS | WLS_MAY_WRITE) {
        WLS_EACH_EFFECT (theirs, &effects, WLS_READS | WLS_MAY_WRITE) {
            wls_registers both = common_part(ours->registers, theirs->registers);
            if (both.count && ((ours->how | theirs->how) & WLS_MAY_WRITE))
                return wls_format(arena, "%s %s", theirs->how & WLS_MAY_WRITE ? "writes" : "reads",
                                  wls_registers_name(arena, both));
        }
    }
    return NULL;
}

wls_places wls_find_places(wls_analyses *analyses, uint32_t load, wls_arena *arena)
{
    const wls_function *function = analyses->function;
    uint32_t top = analyses->cfg->blocks[wls_block_of(analyses->cfg, load)].first;
    wls_places places = {.limit = "that is the top of its block"};
    if (!has_own_line(function, load) || follows_clause(function, top, load))
        return places;
    wls_effect_list effects;
    wls_effects_at(analyses, load, &effects);
    uint32_t first = load;
    for (; first > top; first--) {
        const char *obstacle = find_obstacle(analyses, &effects, first - 1, arena);
        if (obstacle) {
            places.limit =
                wls_format(arena, "%s %s", wls_place_name(arena, function, first - 1), obstacle);
            break;
        }
    }
    wls_source_lines lines = {.function = function, .arena = arena};
    for (uint32_t i = first; i < load; i++)
        if (has_own_line(function, i) && !follows_clause(function, top, i) &&
            !(i == top && starts_with_label(&lines, i)))
            WLS_PUSH(arena, &places.before, i);
    if (places.before.count && places.before.items[0] != first)
        places.limit = "no line can be put just above it";
    return places;
}

/* ---- Moving it --------------------------------------------------------------------------- */

const wls_cfg *wls_move_load(const wls_function *function, uint32_t load, uint32_t before,
                             wls_arena *keep, wls_arena *scratch)
{
    wls_function *moved = WLS_COPY(keep, wls_function, function, 1);
    moved->instructions =
        WLS_COPY(keep, wls_instruction, function->instructions, function->instruction_count);
    for (uint32_t i = before; i <= load; i++) {
        const wls_instruction *from = &function->instructions[i == before ? load : i - 1];
        wls_instruction *to = &moved->instructions[i];
        to->operation = from->operation;
        to->size = from->size;
        to->written = NULL;
        if (i > before && to->address != WLS_NO_ADDRESS)
            to->address = to[-1].address + to[-1].size;
    }
    wls_cfg *cfg = WLS_NEW(keep, wls_cfg);
    wls_build_cfg(moved, keep, scratch, cfg);
    return cfg;
}
