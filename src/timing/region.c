#include "timing/region.h"

#include <pthread.h>

enum {
    MOST_REGIONS = 1000
};

#define MARKER "LLVM-MCA-"

/* Whether the line has a marker at the start of a comment. If so, `rest` is what follows it. */
static bool find_marker(wls_text line, wls_text *rest)
{
    const char *marker = wls_text_find(line, MARKER);
    if (!marker)
        return false;
    wls_text before = wls_text_trim(wls_text_between(line.data, marker));
    *rest = wls_text_between(marker + strlen(MARKER), line.data + line.size);
    return before.size && before.data[before.size - 1] &&
           strchr(";#/", before.data[before.size - 1]);
}

/* An END with no name closes the latest region that is open. */
static bool end_region(wls_regions *regions, wls_text name, uint32_t line)
{
    for (uint32_t i = regions->count; i-- > 0;) {
        wls_region *region = &regions->items[i];
        if (region->last_line == UINT32_MAX && (!name.size || wls_text_is(name, region->name))) {
            region->last_line = line;
            return true;
        }
    }
    return false;
}

static wls_status scan_for_regions(const wls_source *source, wls_arena *arena, wls_regions *regions,
                                   wls_error *error)
{
    *regions = (wls_regions){0};
    wls_text text = source->text, line, rest;
    if (!text.size || !wls_text_find(text, MARKER))
        return WLS_OK;
    for (uint32_t number = 1; wls_next_line(&text, &line); number++) {
        if (!find_marker(line, &rest))
            continue;
        if (wls_text_starts_with(rest, "BEGIN")) {
            if (regions->count == MOST_REGIONS)
                return wls_fail(error, WLS_ERR_LIMIT, "%s:%u: over %d regions", source->name,
                                number, MOST_REGIONS);
            wls_text name = wls_text_trim(wls_text_after(rest, strlen("BEGIN")));
            WLS_PUSH(arena, regions, (wls_region){wls_string(arena, name), number + 1, UINT32_MAX});
        } else if (wls_text_starts_with(rest, "END") &&
                   !end_region(regions, wls_text_trim(wls_text_after(rest, strlen("END"))),
                               number)) {
            return wls_fail(error, WLS_ERR_MALFORMED, "%s:%u: " MARKER "END ends no open region",
                            source->name, number);
        }
    }
    return WLS_OK;
}

struct wls_marked_regions {
    pthread_mutex_t lock; /* over the rest */
    bool is_scanned;
    wls_arena arena;
    wls_regions regions;
};

static void release_regions(void *resource)
{
    wls_marked_regions *marked = resource;
    wls_arena_free(&marked->arena);
    pthread_mutex_destroy(&marked->lock);
}

wls_marked_regions *wls_new_marked_regions(wls_arena *arena)
{
    wls_marked_regions *marked = WLS_NEW(arena, wls_marked_regions);
    pthread_mutex_init(&marked->lock, NULL);
    wls_arena_defer(arena, release_regions, marked);
    return marked;
}

typedef struct region_search {
    wls_marked_regions *marked;
    const wls_source *source;
    wls_error *error;
} region_search;

static wls_status scan_once(void *argument)
{
    const region_search *search = argument;
    wls_marked_regions *marked = search->marked;
    if (!marked->is_scanned)
        WLS_TRY(scan_for_regions(search->source, &marked->arena, &marked->regions, search->error));
    marked->is_scanned = true;
    return WLS_OK;
}

wls_status wls_find_regions(wls_marked_regions *marked, const wls_source *source,
                            wls_regions *regions, wls_error *error)
{
    /* Running out of memory must not unwind past the lock. */
    pthread_mutex_lock(&marked->lock);
    wls_status status = wls_protect(scan_once, &(region_search){marked, source, error}, error);
    *regions = marked->regions;
    pthread_mutex_unlock(&marked->lock);
    if (status == WLS_ERR_NO_MEMORY)
        wls_out_of_memory();
    return status;
}

static void cut_instructions(const wls_function *function, uint32_t first, wls_arena *arena,
                             wls_function *part)
{
    uint32_t count = part->instruction_count;
    part->instructions = WLS_COPY(arena, wls_instruction, function->instructions + first, count);
    for (wls_instruction *at = part->instructions; at < part->instructions + count; at++)
        if (at->target != WLS_NONE)
            at->target = at->target - first <= count ? at->target - first : WLS_NONE;

    wls_label *labels = WLS_NEW_ARRAY(arena, wls_label, function->label_count);
    part->labels = labels;
    part->label_count = 0;
    for (uint32_t i = 0; i < function->label_count; i++) {
        wls_label label = {function->labels[i].name, function->labels[i].instruction - first};
        if (label.instruction < count)
            labels[part->label_count++] = label;
    }

    wls_jump *jumps = WLS_NEW_ARRAY(arena, wls_jump, function->jump_count);
    part->jumps = jumps;
    part->jump_count = 0;
    for (uint32_t i = 0; i < function->jump_count; i++) {
        wls_jump jump = {function->jumps[i].from - first, function->jumps[i].to - first};
        if (jump.from < count && jump.to < count)
            jumps[part->jump_count++] = jump;
    }
}

bool wls_cut_region(const wls_function *function, const wls_region *region, wls_arena *arena,
                    wls_function *part)
{
    /* What an included file puts between two instructions of the region is in it too. */
    uint32_t first = WLS_NONE, last = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        if (at->source == 0 && at->line >= region->first_line && at->line <= region->last_line) {
            first = WLS_MIN(first, i);
            last = i;
        }
    }
    if (first == WLS_NONE)
        return false;
    *part = *function;
    part->instruction_count = last - first + 1;
    cut_instructions(function, first, arena, part);
    return true;
}
