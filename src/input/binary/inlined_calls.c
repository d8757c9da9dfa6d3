#include "input/binary/inlined_calls.h"

#include "input/source_path.h"

#include <dwarf.h>

/* The code of one call may lie in several. Two ranges are nested or apart. */
typedef struct wls_inlined_range {
    uint64_t start, end;
    const wls_source_line *call;
    unsigned depth;
    uint32_t enclosing; /* the smallest range around this one, or WLS_NONE */
} inlined_range;

/* Reads one compilation unit. */
typedef struct unit_reader {
    wls_arena *arena;
    wls_inlined_calls *calls;
    Dwarf_Files *files;
    size_t file_count;
    const char **paths;   /* of those files; made when first needed */
    Dwarf_Off last_entry; /* they come in order, unless the file is damaged */
} unit_reader;

const char *wls_dwarf_path(wls_arena *arena, Dwarf_Files *files, const char *name)
{
    const char *const *directories;
    size_t count;
    bool is_known = dwarf_getsrcdirs(files, &directories, &count) == 0 && count && directories[0];
    /* libdw has put a relative first directory before the name already. */
    return wls_source_path(arena, is_known && directories[0][0] == '/' ? directories[0] : "", name);
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name, uint32_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    bool is_there = dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0;
    return is_there && number <= UINT32_MAX ? (uint32_t)number : otherwise;
}

/* A call that the compiler made up has no line, and its code counts as its caller's. */
static const wls_source_line *read_call(unit_reader *unit, Dwarf_Die *entry,
                                        const wls_source_line *outer)
{
    uint32_t file = number_of(entry, DW_AT_call_file, WLS_NONE);
    uint32_t line = number_of(entry, DW_AT_call_line, 0);
    const char *name =
        file < unit->file_count ? dwarf_filesrc(unit->files, file, NULL, NULL) : NULL;
    if (!name || !line)
        return outer;
    if (!unit->paths[file])
        unit->paths[file] = wls_dwarf_path(unit->arena, unit->files, name);
    wls_source_line call = {.file = unit->paths[file],
                            .line = line,
                            .column = number_of(entry, DW_AT_call_column, 0),
                            .inlined_at = outer};
    return WLS_COPY(unit->arena, wls_source_line, &call, 1);
}

static void add_ranges(unit_reader *unit, Dwarf_Die *entry, const wls_source_line *call,
                       unsigned depth)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start < end)
            WLS_PUSH(unit->arena, unit->calls, (inlined_range){start, end, call, depth, WLS_NONE});
}

static void read_children(unit_reader *unit, Dwarf_Die *parent, const wls_source_line *outer,
                          unsigned depth)
{
    Dwarf_Die entry;
    if (depth >= WLS_DEEPEST_INLINING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        if (dwarf_dieoffset(&entry) <= unit->last_entry)
            return;
        unit->last_entry = dwarf_dieoffset(&entry);
        const wls_source_line *call = outer;
        if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) {
            call = read_call(unit, &entry, outer);
            add_ranges(unit, &entry, call, depth);
        }
        read_children(unit, &entry, call, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* A range comes after those around it. */
static int compare_ranges(const void *left, const void *right)
{
    const inlined_range *a = left, *b = right;
    int order = WLS_ORDER(a->start, b->start);
    order = order ? order : WLS_ORDER(b->end, a->end);
    return order ? order : WLS_ORDER(a->depth, b->depth);
}

/* From a range that starts at or before the address, outwards to the first that holds it. */
static uint32_t range_around(const wls_inlined_calls *calls, uint32_t range, uint64_t address)
{
    while (range != WLS_NONE && calls->items[range].end <= address)
        range = calls->items[range].enclosing;
    return range;
}

void wls_read_inlined_calls(wls_arena *arena, Dwarf *dwarf, wls_inlined_calls *calls)
{
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
        unit_reader unit = {.arena = arena, .calls = calls};
        if (!root.addr || dwarf_getsrcfiles(&root, &unit.files, &unit.file_count) != 0)
            continue;
        unit.paths = WLS_NEW_ARRAY(arena, const char *, unit.file_count);
        read_children(&unit, &root, NULL, 0);
    }
    WLS_SORT(calls, compare_ranges);
    for (uint32_t i = 1; i < calls->count; i++)
        calls->items[i].enclosing = range_around(calls, i - 1, calls->items[i].start);
}

const wls_source_line *wls_find_inlined_call(const wls_inlined_calls *calls, uint64_t address)
{
    uint32_t low = 0, high = calls->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (calls->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t range = low ? range_around(calls, low - 1, address) : WLS_NONE;
    return range == WLS_NONE ? NULL : calls->items[range].call;
}
