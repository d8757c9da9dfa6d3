#include "input/text/placement.h"

#include "input/text/macro_module.h"

wls_placements wls_list_placements(wls_arena *arena, const wls_module *module)
{
    const wls_elf *elf = &module->object->elf;
    const wls_relocation *next = elf->relocations, *end = next + elf->relocation_count;
    wls_placements all = {0};
    for (uint32_t section = 0; section < elf->section_count; section++) {
        uint32_t line = 0;
        for (; next < end && next->section == section; next++) {
            const wls_mark *mark = wls_mark_in((const wls_macro_module *)module, next);
            if (!mark)
                continue;
            bool is_outermost = mark->source == 0 && !mark->in_macro;
            line = is_outermost ? mark->line : line;
            WLS_PUSH(arena, &all,
                     (wls_placement){section, next->offset, line, is_outermost,
                                     mark->kind == WLS_MARK_ALIGNMENT});
        }
        if (wls_is_code_section(&elf->sections[section]))
            WLS_PUSH(
                arena, &all,
                (wls_placement){section, elf->sections[section].bytes.size, line + 1, true, false});
    }
    return all;
}

uint32_t wls_placement_at(const wls_placements *placements, uint32_t section, uint64_t offset)
{
    uint32_t low = 0, high = placements->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const wls_placement *at = &placements->items[middle];
        if (at->section != section ? at->section < section : (int64_t)at->offset <= (int64_t)offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && placements->items[low - 1].section == section ? low - 1 : low;
}
