#include "input/disassembly/carried_over.h"

#include "input/disassembly/directives.h"

#include <inttypes.h>

static const char *find_lost_function(const wls_object_outline *before,
                                      const wls_object_outline *after)
{
    const wls_code_ranges *old = &before->object->ranges, *new = &after->object->ranges;
    for (uint32_t i = 0; i < old->count; i++)
        if (i == new->count || !old->items[i].kernel != !new->items[i].kernel ||
            (old->items[i].kernel && strcmp(old->items[i].name, new->items[i].name) != 0))
            return wls_format(before->arena, "its function `%s`", old->items[i].name);
    return old->count == new->count ? NULL : "where its functions start and end";
}

/* Code moves, so a place in it is told only by its function, and by whether that starts there. */
static const char *describe_place(const wls_object_outline *outline, wls_section_place place)
{
    const wls_code_ranges *ranges = &outline->object->ranges;
    const wls_section *section = &outline->elf.sections[place.section];
    if (!wls_is_code_section(section))
        return wls_format(outline->arena, "%s+%" PRIx64, section->name, place.offset);
    const wls_code_range *range = wls_range_holding(ranges, place.section, place.offset);
    return range && range->start == place.offset
               ? wls_format(outline->arena, "function %td", range - ranges->items)
               : section->name;
}

static wls_text describe_symbol(const wls_object_outline *outline, const wls_elf_symbol *symbol)
{
    bool is_placed = symbol->section != WLS_NONE;
    bool may_grow = is_placed && wls_is_code_section(&outline->elf.sections[symbol->section]) &&
                    symbol->type != STT_OBJECT;
    const char *place =
        is_placed && (symbol->type != STT_NOTYPE || !may_grow)
            ? describe_place(outline, (wls_section_place){symbol->section, symbol->offset})
            : wls_format(outline->arena, "%" PRIx64, is_placed ? 0 : symbol->offset);
    return wls_text_of(wls_format(outline->arena, "%s %s %u %u %u %" PRIx64, symbol->name, place,
                                  symbol->type, symbol->binding, symbol->visibility,
                                  may_grow ? symbol->size > 0 : symbol->size));
}

static const char *find_lost_symbol(const wls_object_outline *before,
                                    const wls_object_outline *after)
{
    wls_map kept = {0};
    for (uint32_t i = 0; i < after->elf.symbol_count; i++)
        *wls_map_at(before->arena, &kept, describe_symbol(after, &after->elf.symbols[i])) = i;
    for (uint32_t i = 0; i < before->elf.symbol_count; i++) {
        const wls_elf_symbol *symbol = &before->elf.symbols[i];
        if (before->symbol_names[i] &&
            wls_map_get(&kept, describe_symbol(before, symbol)) == WLS_NONE)
            return wls_format(before->arena, "its symbol `%s`", symbol->name);
    }
    return NULL;
}

/* The contents of each section, with zeros for the pieces that hold an address. */
static wls_text *without_addresses(const wls_object_outline *outline)
{
    wls_text *contents = WLS_NEW_ARRAY(outline->arena, wls_text, outline->elf.section_count);
    for (uint32_t i = 0; i < outline->elf.section_count; i++) {
        wls_text bytes = wls_bytes_as_text(outline->elf.sections[i].bytes);
        if (wls_is_written(outline, i) && !wls_is_code_section(&outline->elf.sections[i]))
            contents[i] = (wls_text){wls_string(outline->arena, bytes), bytes.size};
    }
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        const wls_source_piece *piece = &outline->pieces.items[i];
        char *section = (char *)contents[piece->place.section].data;
        if (section && piece->kind == WLS_SOURCE_REFERENCE)
            memset(section + piece->place.offset, 0, piece->size);
        else if (section && piece->fallback)
            memset(section + piece->place.offset + WLS_DESCRIPTOR_ENTRY_FIELD, 0, sizeof(uint64_t));
    }
    return contents;
}

static const char *find_lost_data(const wls_object_outline *before, const wls_object_outline *after)
{
    const uint32_t *matches = wls_match_sections(before->arena, &before->elf, &after->elf);
    const wls_text *old = without_addresses(before), *new = without_addresses(after);
    for (uint32_t i = 0; i < before->elf.section_count; i++) {
        const wls_section *section = &before->elf.sections[i];
        /* The linker adds its own name to .comment. */
        if (!old[i].data || section->header.sh_size == 0 || strcmp(section->name, ".comment") == 0)
            continue;
        if (matches[i] == WLS_NONE || !wls_text_equal(old[i], new[matches[i]]) ||
            after->elf.sections[matches[i]].header.sh_size != section->header.sh_size)
            return wls_format(before->arena, "its section %s", section->name);
    }
    return NULL;
}

static const char *find_lost_address(const wls_object_outline *before,
                                     const wls_object_outline *after)
{
    for (uint32_t i = 0; i < before->taken_places.count; i++) {
        wls_section_place place = before->taken_places.items[i];
        if (i == after->taken_places.count ||
            strcmp(describe_place(before, place),
                   describe_place(after, after->taken_places.items[i])) != 0)
            return wls_format(before->arena, "the address of %s+%#" PRIx64,
                              before->elf.sections[place.section].name, place.offset);
    }
    uint32_t count = before->prologue_lengths.count;
    if (count != after->prologue_lengths.count ||
        (count && memcmp(before->prologue_lengths.items, after->prologue_lengths.items,
                         count * sizeof(uint32_t)) != 0))
        return "the second entry of a kernel whose arguments are preloaded";
    return after->obstacle;
}

const char *wls_find_loss(const wls_object_outline *before, const wls_object_outline *after)
{
    const char *lost = find_lost_function(before, after);
    lost = lost ? lost : find_lost_symbol(before, after);
    lost = lost ? lost : find_lost_data(before, after);
    return lost ? lost : find_lost_address(before, after);
}
