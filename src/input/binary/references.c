#include "input/binary/references.h"

#include "base/bits.h"
#include "input/binary/code_object.h"
#include "input/encoding.h"

static bool is_relocated(const wls_elf *elf, uint32_t section, uint64_t offset)
{
    uint32_t end = wls_first_relocation(elf, section, offset + 1);
    for (uint32_t i = wls_first_relocation(elf, section, offset); i < end; i++)
        if (elf->relocations[i].type != WLS_R_NONE)
            return true;
    return false;
}

/* Says whether the function reads the program counter. */
static bool add_transfers(wls_arena *arena, const wls_elf *elf, const wls_length_table *lengths,
                          const wls_code_range *range, wls_references *references)
{
    wls_bytes code = {elf->sections[range->section].bytes.data + range->start,
                      range->end - range->start};
    size_t stopped_at = 0; /* the end of the last instruction that does not fall through */
    wls_transfer transfer;
    for (size_t at = 0; wls_next_transfer(lengths, code, &at, &transfer);) {
        uint64_t from = range->start + transfer.offset;
        bool has_offset = transfer.kind != WLS_TRANSFER_STOP && at == transfer.offset + 4;
        if (has_offset && !is_relocated(elf, range->section, from))
            WLS_PUSH(arena, references,
                     (wls_reference){range->section, WLS_REFERENCE_BRANCH, from,
                                     range->start + transfer.target});
        stopped_at = transfer.falls_through ? stopped_at : at;
    }
    if (stopped_at < wls_trim_padding(code).size)
        WLS_PUSH(
            arena, references,
            (wls_reference){range->section, WLS_REFERENCE_RUNNING_ON, range->start, range->end});
    return wls_holds_pc_read(lengths, code);
}

static bool is_loaded(const wls_section *section)
{
    return (section->header.sh_flags & SHF_ALLOC) && strcmp(section->name, ".eh_frame") != 0;
}

/* Where the addend also makes up for the relocation's own place, this takes the usual amount. */
static void add_relocation(wls_arena *arena, const wls_elf *elf, const wls_relocation *relocation,
                           wls_references *references)
{
    const uint64_t entry_field = 16; /* of a descriptor */
    const wls_elf_symbol *symbol = &elf->symbols[relocation->symbol];
    uint32_t type = relocation->type;
    if (type == WLS_R_NONE || type == WLS_R_REL32_HI || type == WLS_R_GOTPCREL32_HI ||
        symbol->section == WLS_NONE || !wls_is_code_section(&elf->sections[symbol->section]))
        return;
    uint64_t to = symbol->offset + (uint64_t)relocation->addend;
    if (type == WLS_R_REL32_LO || type == WLS_R_GOTPCREL32_LO)
        to = symbol->type == STT_SECTION ? to - 4 : symbol->offset;
    else if (type == WLS_R_REL64 &&
             (symbol->type == STT_SECTION || to - symbol->offset == entry_field))
        to -= entry_field;
    bool in_code = wls_is_code_section(&elf->sections[relocation->section]);
    WLS_PUSH(arena, references,
             (wls_reference){
                 symbol->section, in_code ? WLS_REFERENCE_RELOCATION : WLS_REFERENCE_SYMBOL,
                 relocation->section == symbol->section ? relocation->offset : WLS_NO_ADDRESS, to});
}

wls_status wls_find_references(wls_arena *arena, const wls_code_object *object,
                               wls_references *references, const uint64_t **reads_pc,
                               wls_error *error)
{
    wls_length_table lengths;
    wls_make_length_table(&object->module.target, &lengths);
    uint64_t *readers = wls_new_bits(arena, object->ranges.count);
    *reads_pc = readers;
    for (uint32_t i = 0; i < object->ranges.count; i++)
        if (add_transfers(arena, &object->elf, &lengths, &object->ranges.items[i], references))
            wls_set_bit(readers, i);

    wls_elf elf = object->elf;
    WLS_TRY(wls_read_relocations(arena, &elf, is_loaded, error));
    for (uint32_t i = 0; i < elf.relocation_count; i++)
        add_relocation(arena, &elf, &elf.relocations[i], references);
    for (const wls_elf_symbol *symbol = elf.symbols; symbol < elf.symbols + elf.symbol_count;
         symbol++)
        if (symbol->section != WLS_NONE &&
            (symbol->binding != STB_LOCAL || symbol->type == STT_FUNC))
            WLS_PUSH(arena, references,
                     (wls_reference){symbol->section, WLS_REFERENCE_SYMBOL, WLS_NO_ADDRESS,
                                     symbol->offset});
    return WLS_OK;
}

static int compare_by_destination(const void *left, const void *right)
{
    const wls_reference *a = left, *b = right;
    int order = WLS_ORDER(a->section, b->section);
    order = order ? order : WLS_ORDER(a->to, b->to);
    order = order ? order : WLS_ORDER(a->from, b->from);
    return order ? order : WLS_ORDER(a->kind, b->kind);
}

static int compare_by_origin(const void *left, const void *right)
{
    const wls_reference *a = left, *b = right;
    return a->section == b->section && a->from != b->from ? WLS_ORDER(a->from, b->from)
                                                          : compare_by_destination(a, b);
}

void wls_sort_references(wls_references *references, wls_reference_order order)
{
    WLS_SORT(references, order == WLS_BY_ORIGIN ? compare_by_origin : compare_by_destination);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < references->count; i++)
        if (!kept ||
            compare_by_destination(&references->items[kept - 1], &references->items[i]) != 0)
            references->items[kept++] = references->items[i];
    references->count = kept;
}

const wls_reference *wls_first_reference(const wls_references *references,
                                         wls_reference_order order, uint32_t section,
                                         uint64_t offset)
{
    uint32_t low = 0, high = references->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const wls_reference *at = &references->items[middle];
        uint64_t key = order == WLS_BY_ORIGIN ? at->from : at->to;
        if (at->section != section ? at->section < section : key < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return references->items + low;
}
