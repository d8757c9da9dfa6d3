/* The assembler says where it put each statement, and the patch says which were added or removed.
 * Together they turn any old address into a new one. It does not matter how an address is written:
 * one that follows a label passes, as does a number that was adjusted or that no edit crossed. */
#include "rewrite/moves.h"

#include "input/binary/code_object.h"
#include "input/text/placement.h"
#include "isa/features.h"

enum {
    KERNEL_ALIGNMENT = 256
};

typedef struct line_edits {
    uint32_t before, after; /* how many statements are added */
    bool is_removed;
} line_edits;

/* Where an old statement is now. */
typedef struct new_place {
    uint64_t landing; /* of its labels, which come before what was added before it */
    uint64_t start;
} new_place;

typedef struct comparison {
    wls_placements old;
    new_place *now; /* for each of those */
} comparison;

static const line_edits *count_edits(wls_arena *arena, const wls_patch *patch, uint32_t line_count)
{
    line_edits *edits = WLS_NEW_ARRAY(arena, line_edits, (size_t)line_count + 2);
    for (uint32_t i = 0; i < patch->changes.count; i++) {
        const wls_change *change = &patch->changes.items[i];
        edits[change->line].before += change->side == WLS_BEFORE;
        edits[change->line].after += change->side == WLS_AFTER;
        edits[change->line].is_removed |= !change->new_text;
    }
    return edits;
}

/* False if the new statements are not the old ones with the edits made. */
static bool pair_statements(comparison *both, const wls_placements *new, const line_edits *edits)
{
    uint32_t next = 0, added_after = 0;
    for (uint32_t i = 0; i < both->old.count; i++) {
        const wls_placement *old = &both->old.items[i];
        bool ends_section = i + 1 == both->old.count || old[1].section != old->section;
        line_edits edit = old->is_outermost && !ends_section ? edits[old->line] : (line_edits){0};
        if (old->is_outermost) {
            next += added_after;
            added_after = edit.after;
        }
        if (next + edit.before >= new->count ||
            new->items[next + edit.before].section != old->section)
            return false;
        both->now[i] = (new_place){new->items[next].offset, new->items[next + edit.before].offset};
        if (!old->is_outermost && i && old[-1].section == old->section &&
            old[-1].offset == old->offset && !old[-1].is_alignment)
            both->now[i].landing = both->now[i - 1].landing;
        next += edit.before + !edit.is_removed;
    }
    return next == new->count;
}

static uint64_t new_offset(const comparison *both, uint32_t section, uint64_t offset)
{
    uint32_t at = wls_placement_at(&both->old, section, offset);
    return both->now[at].start + (offset - both->old.items[at].offset);
}

/* Several statements may start at one offset, if all but the last make no bytes. */
static bool is_same_place(const comparison *both, uint32_t section, uint64_t old, uint64_t new)
{
    const wls_placement *all = both->old.items;
    uint32_t at = wls_placement_at(&both->old, section, old);
    if (all[at].offset != old)
        return new == new_offset(both, section, old) ||
               (all[at].is_alignment &&
                both->now[at + 1].landing - new == all[at + 1].offset - old);
    for (uint32_t i = at + 1; i > 0 && all[i - 1].section == section && all[i - 1].offset == old;
         i--)
        if (both->now[i - 1].landing == new)
            return true;
    return false;
}

static uint32_t line_at(const comparison *both, uint32_t section, uint64_t offset)
{
    return both->old.items[wls_placement_at(&both->old, section, offset)].line;
}

static bool is_counted(const wls_reference *reference)
{
    return reference->kind == WLS_REFERENCE_BRANCH || reference->kind == WLS_REFERENCE_SUM;
}

static bool still_holds(const comparison *both, const wls_reference *old,
                        const wls_references *by_origin)
{
    uint64_t from = new_offset(both, old->section, old->from);
    const wls_reference *end = by_origin->items + by_origin->count;
    for (const wls_reference *new =
             wls_first_reference(by_origin, WLS_BY_ORIGIN, old->section, from);
         new < end && new->section == old->section && new->from == from; new++)
        if (new->kind == old->kind && is_same_place(both, old->section, old->to, new->to))
            return true;
    return false;
}

/* A sum counts from its s_getpc, some way before it, and may lead into the midst of a line. */
static wls_slot_span span_of(const comparison *both, const wls_reference *reference)
{
    const uint64_t usual_reach = 16; /* bytes */
    uint32_t section = reference->section,
             at = wls_placement_at(&both->old, section, reference->to);
    uint32_t from = line_at(both, section, reference->from), to = both->old.items[at].line;
    wls_slot_span span = wls_span_between(from, to);
    if (!both->old.items[at].is_outermost || both->old.items[at].offset != reference->to)
        span.end = WLS_MAX(span.end, wls_slot_of(to, WLS_AFTER));
    if (reference->kind == WLS_REFERENCE_SUM)
        span.first =
            WLS_MIN(span.first,
                    wls_slot_of(line_at(both, section, reference->from - usual_reach), WLS_AFTER));
    return span;
}

/* Whether the kernel is still aligned, with the same statement at its entry for preloaded
 * arguments. Otherwise gives the offset of what has moved. */
static bool keeps_entries(const comparison *both, const wls_module *module,
                          const wls_code_range *old, const wls_code_range *new, uint64_t *offset)
{
    *offset = old->start;
    if (old->start % KERNEL_ALIGNMENT == 0 && new->start % KERNEL_ALIGNMENT != 0)
        return false;
    *offset += WLS_PRELOAD_PROLOGUE_BYTES;
    return !old->kernel->descriptor.preloads_arguments ||
           !wls_target_in(&module->target, WLS_HAS_PRELOAD_ENTRY) || *offset >= old->end ||
           is_same_place(both, old->section, *offset, new->start + WLS_PRELOAD_PROLOGUE_BYTES);
}

wls_line_spans wls_find_moves(wls_arena *arena, const wls_module_map *old,
                              const wls_module_map *new, const wls_patch *patch)
{
    wls_line_spans moved = {0};
    comparison both = {wls_list_placements(arena, old->module), NULL};
    both.now = WLS_NEW_RAW(arena, new_place, both.old.count);
    wls_placements placed = wls_list_placements(arena, new->module);
    if (!pair_statements(&both, &placed, count_edits(arena, patch, old->outline.line_count))) {
        WLS_PUSH(arena, &moved, (wls_slot_span){0, WLS_NONE});
        return moved;
    }
    wls_references by_origin = new->references;
    by_origin.items = WLS_COPY(arena, wls_reference, by_origin.items, by_origin.count);
    wls_sort_references(&by_origin, WLS_BY_ORIGIN);
    for (uint32_t i = 0; i < old->references.count; i++) {
        const wls_reference *reference = &old->references.items[i];
        if (is_counted(reference) && !still_holds(&both, reference, &by_origin))
            WLS_PUSH(arena, &moved, span_of(&both, reference));
    }
    const wls_code_range *ranges = old->module->object->ranges.items;
    for (uint32_t i = 0; i < old->module->function_count; i++) {
        uint64_t offset;
        if (!ranges[i].kernel || keeps_entries(&both, old->module, &ranges[i],
                                               &new->module->object->ranges.items[i], &offset))
            continue;
        uint32_t section = ranges[i].section;
        uint32_t first = offset == ranges[i].start ? 0 : line_at(&both, section, ranges[i].start);
        WLS_PUSH(arena, &moved,
                 (wls_slot_span){wls_slot_of(first, WLS_BEFORE),
                                 wls_slot_of(line_at(&both, section, offset), WLS_BEFORE)});
    }
    return moved;
}
