/* This runs before the text is assembled, which would only fail, and plain text never is. So it
 * works with bounds: the most that each line can make. */
#include "rewrite/reach.h"

#include "input/encoding.h"
#include "input/text/placement.h"

enum {
    FARTHEST_FORWARD = 4 * INT16_MAX,
    FARTHEST_BACKWARD = -4 * INT16_MIN,
};

/* For each slot, the bytes in all the slots before it. */
typedef int64_t *running_sum;

typedef struct measurer {
    wls_arena *arena;
    uint32_t slot_count;
    running_sum growth;
    running_sum bytes; /* at most: of plain text all of them, else those of alignment alone */
    wls_line_spans *spans;
} measurer;

static void add_bytes(running_sum sum, uint32_t line, wls_side side, int64_t bytes)
{
    sum[wls_slot_of(line, side) + 1] += bytes;
}

static void accumulate(const measurer *state, running_sum sum)
{
    for (uint32_t slot = 0; slot < state->slot_count; slot++)
        sum[slot + 1] += sum[slot];
}

/* `known` is the part of the distance that is not in the measurer's `bytes`. */
static void judge(const measurer *state, wls_slot_span span, uint64_t known, bool is_forward)
{
    int64_t growth = state->growth[span.end] - state->growth[span.first];
    int64_t most = (int64_t)known + state->bytes[span.end] - state->bytes[span.first] + growth;
    if (growth > 0 && most > (is_forward ? FARTHEST_FORWARD : FARTHEST_BACKWARD))
        WLS_PUSH(state->arena, state->spans, span);
}

static void judge_machine_code(const measurer *state, const wls_module_map *map)
{
    wls_placements placements = {0};
    for (uint32_t i = 0; i < map->references.count; i++) {
        const wls_reference *branch = &map->references.items[i];
        int64_t distance = (int64_t)(branch->to - branch->from - 4);
        if (branch->kind != WLS_REFERENCE_BRANCH || llabs(distance) < FARTHEST_FORWARD / 4)
            continue;
        if (placements.count == 0)
            placements = wls_list_placements(state->arena, map->module);
        uint32_t from =
            placements.items[wls_placement_at(&placements, branch->section, branch->from)].line;
        uint32_t to =
            placements.items[wls_placement_at(&placements, branch->section, branch->to)].line;
        judge(state, wls_span_between(from, to), (uint64_t)llabs(distance), distance > 0);
    }
}

static unsigned most_bytes_of(const wls_instruction *instruction)
{
    return instruction->size                                ? instruction->size
           : wls_has(instruction->operation, WLS_IS_BRANCH) ? 4
                                                            : WLS_LONGEST_ENCODING;
}

/* Lines of a function that does not load count as the longest instruction each. */
static wls_status size_plain_text(const measurer *state, const wls_module *module,
                                  wls_loader *loader, wls_error *error)
{
    uint32_t last_line = 0;
    bool is_after_gap = false;
    for (uint32_t i = 0; i < module->function_count; i++) {
        wls_arena_mark mark = wls_arena_save(state->arena);
        wls_function function;
        wls_status status = module->load(module, i, loader, state->arena, &function, error);
        if (status == WLS_ERR_NO_MEMORY)
            return status;
        for (uint32_t at = 0; status == WLS_OK && at < function.instruction_count; at++) {
            const wls_instruction *instruction = &function.instructions[at];
            while (is_after_gap && ++last_line < instruction->line)
                add_bytes(state->bytes, last_line, WLS_ITSELF, WLS_LONGEST_ENCODING);
            add_bytes(state->bytes, instruction->line, WLS_ITSELF, most_bytes_of(instruction));
            last_line = instruction->line;
            is_after_gap = false;
        }
        is_after_gap = status != WLS_OK;
        wls_arena_restore(state->arena, mark);
    }
    while (is_after_gap && wls_slot_of(++last_line, WLS_AFTER) < state->slot_count)
        add_bytes(state->bytes, last_line, WLS_ITSELF, WLS_LONGEST_ENCODING);
    return WLS_OK;
}

/* The outline has the branches of functions that do not load too. */
static void judge_plain_text(const measurer *state, const wls_outline *outline)
{
    for (uint32_t i = 0; i < outline->mentions.count; i++) {
        const wls_mention *mention = &outline->mentions.items[i];
        if (mention->kind == WLS_MENTION_BRANCH || mention->kind == WLS_MENTION_CALL)
            judge(state, wls_span_between(mention->from, mention->to),
                  mention->to > mention->from ? 0 : mention->most_padding,
                  mention->to > mention->from);
    }
}

wls_status wls_find_far_branches(const wls_module_map *map, const wls_patch *patch,
                                 wls_loader *loader, wls_arena *arena, wls_line_spans *spans,
                                 wls_error *error)
{
    const wls_outline *outline = &map->outline;
    bool is_plain = !map->module->object;
    *spans = (wls_line_spans){0};
    uint64_t most = ((uint64_t)outline->line_count + patch->changes.count) * WLS_LONGEST_ENCODING;
    for (uint32_t i = 0; i < outline->fillers.count; i++)
        most += outline->fillers.items[i].most_bytes;
    if (is_plain && most <= FARTHEST_FORWARD)
        return WLS_OK;

    measurer state = {arena, wls_slot_of(outline->line_count + 2, WLS_BEFORE), .spans = spans};
    state.growth = WLS_NEW_ARRAY(arena, int64_t, (size_t)state.slot_count + 1);
    state.bytes = WLS_NEW_ARRAY(arena, int64_t, (size_t)state.slot_count + 1);
    for (uint32_t i = 0; i < patch->changes.count; i++) {
        const wls_change *change = &patch->changes.items[i];
        add_bytes(state.growth, change->line, change->side, change->growth);
    }
    for (uint32_t i = 0; i < outline->fillers.count; i++)
        if (is_plain || outline->fillers.items[i].is_alignment)
            add_bytes(state.bytes, outline->fillers.items[i].line, WLS_ITSELF,
                      outline->fillers.items[i].most_bytes);
    if (is_plain)
        WLS_TRY(size_plain_text(&state, map->module, loader, error));
    accumulate(&state, state.growth);
    accumulate(&state, state.bytes);
    if (is_plain)
        judge_plain_text(&state, outline);
    else
        judge_machine_code(&state, map);
    return WLS_OK;
}
