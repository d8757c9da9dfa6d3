/* Text shows the uses of labels, wherever they are written. Machine code shows what numbers and
 * macros lead to. Assembly that went through llvm-mc has both. */
#include "analysis/entries.h"

#include "analysis/jumps.h"
#include "base/bits.h"
#include "input/binary/code_object.h"
#include "input/text/placement.h"

static wls_status add_sums(wls_module_map *map, uint32_t index, wls_loader *loader, wls_arena *keep,
                           wls_arena *scratch, wls_error *error)
{
    const wls_code_object *object = map->module->object;
    const wls_code_range *range = &object->ranges.items[index];
    wls_function function;
    wls_status status = map->module->load(map->module, index, loader, scratch, &function, error);
    if (status != WLS_OK) {
        map->is_unbounded = true;
        return status == WLS_ERR_NO_MEMORY ? status : WLS_OK;
    }
    wls_address_survey survey = wls_survey_addresses(&function, scratch);
    map->is_unbounded |= survey.unbounded != WLS_NONE;
    for (uint32_t i = 0; i < survey.taken.count; i++) {
        const wls_taken_address *taken = &survey.taken.items[i];
        uint64_t from =
            function.instructions[taken->instruction].address - function.instructions[0].address;
        WLS_PUSH(keep, &map->references,
                 (wls_reference){range->section, WLS_REFERENCE_SUM, range->start + from,
                                 range->start + (uint64_t)taken->offset});
    }
    return WLS_OK;
}

/* A number in an arm that is not assembled counts the bytes of code that we never see. */
static bool counts_in_other_arm(const wls_module_map *map, wls_arena *scratch)
{
    const unsigned both = WLS_LINE_IS_IN_ARM | WLS_LINE_COUNTS;
    wls_arena_mark mark = wls_arena_save(scratch);
    uint64_t *is_assembled = NULL;
    bool found = false;
    for (uint32_t line = 1; line <= map->outline.line_count && !found; line++) {
        if ((map->outline.facts[line] & both) != both)
            continue;
        if (!is_assembled) {
            is_assembled = wls_new_bits(scratch, (size_t)map->outline.line_count + 2);
            wls_placements placed = wls_list_placements(scratch, map->module);
            for (uint32_t i = 0; i < placed.count; i++)
                wls_set_bit(is_assembled,
                            WLS_MIN(placed.items[i].line, map->outline.line_count + 1));
        }
        found = !wls_has_bit(is_assembled, line);
    }
    wls_arena_restore(scratch, mark);
    return found;
}

wls_status wls_map_module(const wls_module *module, wls_loader *loader, wls_arena *keep,
                          wls_arena *scratch, wls_module_map *map, wls_error *error)
{
    *map = (wls_module_map){.module = module};
    if (module->form == WLS_FORM_ASSEMBLY || module->form == WLS_FORM_MACROS)
        wls_outline_sources(keep, scratch, module->source, WLS_MAX(module->source_count, 1),
                            &map->outline);
    map->is_unbounded =
        map->outline.unbounded_line || (!module->object && map->outline.counting_line);
    if (!module->object)
        return WLS_OK;
    map->is_unbounded |= counts_in_other_arm(map, scratch);
    const uint64_t *reads_pc;
    WLS_TRY(wls_find_references(keep, module->object, &map->references, &reads_pc, error));
    for (uint32_t i = 0; (i = wls_next_bit(reads_pc, module->function_count, i)) != WLS_NONE; i++) {
        wls_arena_mark mark = wls_arena_save(scratch);
        wls_status status = add_sums(map, i, loader, keep, scratch, error);
        wls_arena_restore(scratch, mark);
        WLS_TRY(status);
    }
    wls_sort_references(&map->references, WLS_BY_DESTINATION);
    return WLS_OK;
}

/* ---- One function ------------------------------------------------------------------------ */

typedef struct search {
    const wls_cfg *cfg;
    uint32_t count; /* of its own instructions */
    uint64_t *entered;
    bool start_is_open;
} search;

/* A launch is the only way in that a kernel's declarations stand for. */
static void enter(search *found, uint32_t instruction, bool is_declaration)
{
    if (instruction > 0)
        wls_set_bit(found->entered, instruction);
    else if (!is_declaration || !found->cfg->function->descriptor.present)
        found->start_is_open = true;
}

/* An address that the function takes of its own code is accounted for if its graph leads there. */
static bool is_reached(const search *found, uint32_t instruction)
{
    return found->cfg->blocks[wls_block_of(found->cfg, instruction)].rank != WLS_NONE;
}

static void follow_references(const wls_module_map *map, uint32_t index, search *found)
{
    const wls_code_range *range = &map->module->object->ranges.items[index];
    const wls_instruction *code = found->cfg->function->instructions;
    uint64_t base = map->module->object->elf.sections[range->section].header.sh_addr;
    const wls_reference *end = map->references.items + map->references.count;
    uint32_t at = 0;
    for (const wls_reference *next = wls_first_reference(&map->references, WLS_BY_DESTINATION,
                                                         range->section, range->start);
         next < end && next->section == range->section && next->to < range->end; next++) {
        while (at + 1 < found->count && code[at].address + code[at].size <= base + next->to)
            at++;
        bool is_own = next->from >= range->start && next->from < range->end;
        bool is_code = base + next->to < code[at].address + code[at].size;
        if (is_code && (!is_own || (next->kind == WLS_REFERENCE_SUM && !is_reached(found, at))))
            enter(found, at, next->kind == WLS_REFERENCE_SYMBOL);
    }
}

static uint32_t first_mention(const wls_outline *outline, uint32_t line)
{
    uint32_t low = 0, high = outline->mentions.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (outline->mentions.items[middle].to < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The lines of the first source that a function spans. */
typedef struct line_span {
    uint32_t first, end;
    uint32_t *instruction; /* for each: the first that it makes, plus one; or 0 */
} line_span;

static line_span find_lines(const search *found, wls_arena *arena)
{
    const wls_instruction *code = found->cfg->function->instructions;
    line_span span = {.first = UINT32_MAX};
    for (uint32_t i = 0; i < found->count; i++) {
        if (code[i].source == 0 && code[i].line) {
            span.first = WLS_MIN(span.first, code[i].line);
            span.end = WLS_MAX(span.end, code[i].line + 1);
        }
    }
    span.first = WLS_MIN(span.first, span.end);
    span.instruction = WLS_NEW_ARRAY(arena, uint32_t, span.end - span.first);
    for (uint32_t i = found->count; i-- > 0;)
        if (code[i].source == 0 && code[i].line)
            span.instruction[code[i].line - span.first] = i + 1;
    return span;
}

static uint32_t instruction_on(const line_span *span, uint32_t line)
{
    return line >= span->first && line < span->end ? span->instruction[line - span->first] - 1
                                                   : WLS_NONE;
}

/* Returns the first conditional line, or 0. */
static uint32_t follow_outline(const wls_outline *outline, search *found, wls_arena *arena)
{
    line_span span = find_lines(found, arena);
    for (uint32_t i = first_mention(outline, span.first);
         i < outline->mentions.count && outline->mentions.items[i].to < span.end; i++) {
        const wls_mention *mention = &outline->mentions.items[i];
        uint32_t to = instruction_on(&span, mention->to);
        bool is_own = mention->kind != WLS_MENTION_DECLARATION &&
                      instruction_on(&span, mention->from) != WLS_NONE;
        if (to != WLS_NONE &&
            (!is_own || (mention->kind != WLS_MENTION_BRANCH && !is_reached(found, to))))
            enter(found, to, mention->kind == WLS_MENTION_DECLARATION);
    }
    uint32_t conditional_line = 0;
    for (uint32_t line = span.end; line-- > span.first;) {
        uint32_t at = instruction_on(&span, line);
        if (at != WLS_NONE && ((outline->facts[line] & WLS_LINE_IS_COUNTED) ||
                               (at == 0 && (outline->facts[line] & WLS_LINE_IS_RUN_INTO))))
            enter(found, at, false);
        if (outline->facts[line] & WLS_LINE_IS_CONDITIONAL)
            conditional_line = line;
    }
    return conditional_line;
}

wls_ways_in wls_find_ways_in(const wls_module_map *map, uint32_t index, const wls_cfg *cfg,
                             wls_arena *arena)
{
    const wls_function *function = cfg->function;
    search found = {cfg, wls_own_instruction_count(function),
                    wls_new_bits(arena, function->instruction_count), function->callable};
    if (map->module->object)
        follow_references(map, index, &found);
    uint32_t conditional_line =
        map->outline.facts ? follow_outline(&map->outline, &found, arena) : 0;
    return (wls_ways_in){found.start_is_open, found.entered, conditional_line};
}
