#include "input/disassembly/outline.h"

#include <inttypes.h>

enum {
    SHT_LLVM_ADDRSIG = 0x6fff4c03, /* only lets a linker fold equal functions */
};

void wls_add_obstacle(wls_object_outline *outline, const char *format, ...)
{
    if (outline->obstacle)
        return;
    wls_builder text = {.arena = outline->arena};
    va_list arguments;
    va_start(arguments, format);
    wls_vappendf(&text, format, arguments);
    va_end(arguments);
    outline->obstacle = wls_built(&text);
}

void wls_add_mark(wls_object_outline *outline, wls_source_mark mark)
{
    mark.order = outline->marks.count;
    WLS_PUSH(outline->arena, &outline->marks, mark);
}

/* ---- Sections ---- */

static bool is_debug_section(const wls_section *section)
{
    wls_text name = wls_text_of(section->name);
    return wls_text_starts_with(name, ".debug_") || wls_text_starts_with(name, ".eh_frame");
}

/* Whether it is one DWARF 5 line table with nothing after its header, as a lone `.file 0` makes. */
static bool is_empty_line_table(wls_bytes table)
{
    const size_t length_end = 4, header_length_end = 12;
    return table.size >= header_length_end && wls_read16(table.data + length_end) == 5 &&
           wls_read32(table.data) == table.size - length_end &&
           wls_read32(table.data + 8) == table.size - header_length_end;
}

/* The first section of debug information that may hold addresses of code, or NULL. */
static const wls_section *find_debug_addresses(const wls_elf *elf)
{
    for (const wls_section *section = elf->sections; section < elf->sections + elf->section_count;
         section++) {
        bool is_harmless =
            elf->header.e_type == ET_DYN &&
            (strcmp(section->name, ".debug_line_str") == 0 ||
             (strcmp(section->name, ".debug_line") == 0 && is_empty_line_table(section->bytes)));
        if (is_debug_section(section) && !is_harmless)
            return section;
    }
    return NULL;
}

static bool is_made_by_tools(const wls_section *section)
{
    switch (section->header.sh_type) {
    case SHT_NULL:
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_STRTAB:
    case SHT_RELA:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_DYNAMIC:
    case SHT_DYNSYM:
    case SHT_GROUP:
    case SHT_LLVM_ADDRSIG:
        return true;
    default:
        return strcmp(section->name, ".got") == 0 || strcmp(section->name, ".relro_padding") == 0;
    }
}

static bool has_known_type(const wls_section *section)
{
    uint32_t type = section->header.sh_type;
    return type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_NOTE ||
           type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY;
}

static wls_status choose_sections(wls_object_outline *outline, wls_error *error)
{
    const wls_elf *elf = &outline->elf;
    const wls_section *debug = find_debug_addresses(elf);
    if (debug)
        wls_add_obstacle(outline,
                         "its debug information (%s), whose addresses would be wrong; remove that "
                         "first with `llvm-objcopy --strip-debug`",
                         debug->name);
    outline->is_written = WLS_NEW_ARRAY(outline->arena, bool, elf->section_count);
    for (uint32_t i = 0; i < elf->section_count; i++) {
        const wls_section *section = &elf->sections[i];
        if (is_made_by_tools(section) || (debug && is_debug_section(section)))
            continue;
        if (!has_known_type(section) || !wls_spell_name(outline->arena, section->name))
            return wls_fail(error, WLS_ERR_UNSUPPORTED,
                            "assembly cannot describe its section `%s`, of type %#x", section->name,
                            section->header.sh_type);
        outline->is_written[i] = true;
    }
    return WLS_OK;
}

wls_section_place wls_place_of_address(const wls_object_outline *outline, uint64_t address)
{
    wls_section_place found = {WLS_NONE, 0};
    for (uint32_t i = 0; i < outline->elf.section_count; i++) {
        const GElf_Shdr *header = &outline->elf.sections[i].header;
        uint64_t offset = address - header->sh_addr;
        if (!wls_is_written(outline, i) || !(header->sh_flags & SHF_ALLOC) ||
            offset > header->sh_size)
            continue;
        /* One section's end may be the next one's start, which is the likelier meaning. */
        found = (wls_section_place){i, offset};
        if (offset < header->sh_size)
            break;
    }
    return found;
}

uint32_t *wls_match_sections(wls_arena *arena, const wls_elf *from, const wls_elf *to)
{
    wls_map firsts = {0};
    uint32_t *next = WLS_NEW_ARRAY(arena, uint32_t, to->section_count);
    for (uint32_t i = to->section_count; i-- > 0;) {
        uint32_t *first = wls_map_at(arena, &firsts, wls_text_of(to->sections[i].name));
        next[i] = *first;
        *first = i;
    }
    uint32_t *matches = WLS_NEW_ARRAY(arena, uint32_t, from->section_count);
    for (uint32_t i = 0; i < from->section_count; i++) {
        uint32_t *first = wls_map_at(arena, &firsts, wls_text_of(from->sections[i].name));
        matches[i] = *first;
        *first = *first == WLS_NONE ? WLS_NONE : next[*first];
    }
    return matches;
}

/* ---- Symbols ---- */

const char *wls_spell_name(wls_arena *arena, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.0123456789$";
    if (name[0] && !name[strspn(name, plain)] && !strchr("0123456789$", name[0]))
        return name;
    for (const char *at = name; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            return NULL;
    return name[0] ? wls_format(arena, "\"%s\"", name) : NULL;
}

const char *wls_visibility_line(const wls_object_outline *outline, uint32_t symbol)
{
    static const char *const directives[] = {
        [STV_INTERNAL] = ".internal", [STV_HIDDEN] = ".hidden", [STV_PROTECTED] = ".protected"};
    const char *directive = directives[outline->elf.symbols[symbol].visibility];
    return directive
               ? wls_format(outline->arena, "\t%s %s\n", directive, outline->symbol_names[symbol])
               : "";
}

const char *wls_symbol_heading(const wls_object_outline *outline, uint32_t symbol,
                               bool with_visibility)
{
    const wls_elf_symbol *entry = &outline->elf.symbols[symbol];
    const char *name = outline->symbol_names[symbol];
    wls_builder text = {.arena = outline->arena};
    if (entry->binding != STB_LOCAL)
        wls_appendf(&text, "\t%s %s\n", entry->binding == STB_WEAK ? ".weak" : ".globl", name);
    if (with_visibility)
        wls_appendf(&text, "%s", wls_visibility_line(outline, symbol));
    if (entry->type != STT_NOTYPE)
        wls_appendf(&text, "\t.type %s,@%s\n", name,
                    entry->type == STT_FUNC ? "function" : "object");
    if (entry->definition == WLS_DEFINED_IN_SECTION)
        wls_appendf(&text, "%s:\n", name);
    else if (entry->definition == WLS_DEFINED_AS_NUMBER)
        wls_appendf(&text, "\t.set %s, %#" PRIx64 "\n", name, entry->offset);
    return wls_built(&text);
}

/* The assembler keeps no name that starts with ".L", and the linker makes _DYNAMIC. */
static bool is_worth_writing(const wls_object_outline *outline, const wls_elf_symbol *symbol)
{
    return symbol->name[0] && symbol->type != STT_SECTION && symbol->type != STT_FILE &&
           !wls_text_starts_with(wls_text_of(symbol->name), ".L") &&
           (symbol->definition != WLS_DEFINED_IN_SECTION || symbol->section == WLS_NONE ||
            wls_is_written(outline, symbol->section));
}

/* Exported symbols come last in the table, and have the first claim to a name. */
static wls_status name_symbols(wls_object_outline *outline, wls_error *error)
{
    wls_arena *arena = outline->arena;
    wls_map taken = {0};
    outline->symbol_names = WLS_NEW_ARRAY(arena, const char *, outline->elf.symbol_count);
    for (uint32_t i = outline->elf.symbol_count; i-- > 0;) {
        const wls_elf_symbol *symbol = &outline->elf.symbols[i];
        if (!is_worth_writing(outline, symbol))
            continue;
        uint32_t *holder = wls_map_at(arena, &taken, wls_text_of(symbol->name));
        const char *name = *holder == WLS_NONE
                               ? symbol->name
                               : wls_format(arena, "%s" WLS_DUPLICATE_SUFFIX "%u", symbol->name, i);
        *holder = i;
        outline->symbol_names[i] = wls_spell_name(arena, name);
        if (!outline->symbol_names[i] || symbol->type > STT_FUNC ||
            symbol->definition == WLS_DEFINED_BY_LOADER ||
            (symbol->definition == WLS_DEFINED_IN_SECTION && symbol->section == WLS_NONE))
            return wls_fail(error, WLS_ERR_UNSUPPORTED, "assembly cannot describe its symbol `%s`",
                            symbol->name);
    }
    return WLS_OK;
}

static uint32_t *slot_for(wls_object_outline *outline, wls_map *map, wls_section_place place)
{
    uint64_t *key =
        WLS_COPY(outline->arena, uint64_t, ((uint64_t[]){place.section, place.offset}), 2);
    return wls_map_at(outline->arena, map, (wls_text){(const char *)key, 2 * sizeof *key});
}

/* Whether an operand can name it: not if it reads as a register, nor if the linker may let another
 * object's symbol take its place. */
static bool can_be_referred_to(const wls_object_outline *outline, uint32_t symbol)
{
    const wls_elf_symbol *entry = &outline->elf.symbols[symbol];
    const wls_operation *operation;
    wls_arena_mark mark = wls_arena_save(outline->arena);
    const char *text = wls_format(outline->arena, "s_mov_b32 s0, %s", entry->name);
    bool is_name = outline->symbol_names[symbol] == entry->name &&
                   wls_parse_operation(outline->arena, &outline->target, wls_text_of(text),
                                       &operation, NULL) == WLS_OK &&
                   operation->operands[1].kind == WLS_OPERAND_SYMBOL;
    wls_arena_restore(outline->arena, mark);
    return is_name && (entry->binding == STB_LOCAL || entry->visibility != STV_DEFAULT);
}

static void index_symbols(wls_object_outline *outline)
{
    for (uint32_t i = 0; i < outline->elf.symbol_count; i++) {
        const wls_elf_symbol *symbol = &outline->elf.symbols[i];
        if (!outline->symbol_names[i] || symbol->section == WLS_NONE ||
            !can_be_referred_to(outline, i))
            continue;
        uint32_t *slot = slot_for(outline, &outline->symbols_by_place,
                                  (wls_section_place){symbol->section, symbol->offset});
        if (*slot == WLS_NONE || symbol->type > outline->elf.symbols[*slot].type)
            *slot = i;
    }
}

/* ---- Labels ---- */

static const char *label_at(wls_object_outline *outline, wls_map *labels, wls_section_place place,
                            const char *new_name)
{
    uint32_t *slot = slot_for(outline, labels, place);
    if (*slot == WLS_NONE) {
        *slot = outline->labels.count;
        WLS_PUSH(outline->arena, &outline->labels, new_name);
        const char *line = wls_format(outline->arena, "%s:\n", new_name);
        wls_add_mark(outline, (wls_source_mark){place, WLS_RANK_LABEL, .text = line});
    }
    return outline->labels.items[*slot];
}

const char *wls_branch_label(wls_object_outline *outline, wls_section_place place)
{
    /* A branch to an exported symbol would be left for the linker. */
    uint32_t symbol = *slot_for(outline, &outline->symbols_by_place, place);
    if (symbol != WLS_NONE && outline->elf.symbols[symbol].binding == STB_LOCAL)
        return outline->symbol_names[symbol];
    uint64_t start = outline->elf.sections[place.section].header.sh_addr;
    const char *name =
        start ? wls_format(outline->arena, ".L%" PRIx64, start + place.offset)
              : wls_format(outline->arena, ".L%u_%" PRIx64, place.section, place.offset);
    return label_at(outline, &outline->branch_labels, place, name);
}

const char *wls_address_label(wls_object_outline *outline, wls_section_place place)
{
    WLS_PUSH(outline->arena, &outline->taken_places, place);
    uint32_t symbol = *slot_for(outline, &outline->symbols_by_place, place);
    if (symbol != WLS_NONE)
        return outline->symbol_names[symbol];
    return label_at(outline, &outline->address_labels, place,
                    wls_format(outline->arena, ".Lplace%u", outline->address_labels.count));
}

/* ---- The outline ---- */

static bool is_loaded(const wls_section *section)
{
    return !is_debug_section(section);
}

wls_status wls_start_outline(wls_arena *arena, const wls_code_object *object,
                             wls_object_outline *outline, wls_error *error)
{
    *outline = (wls_object_outline){.arena = arena,
                                    .object = object,
                                    .target = object->module.target,
                                    .declarations = {.arena = arena}};
    wls_elf *elf = &outline->elf;
    wls_error ignored;
    WLS_TRY(wls_open_elf(arena, object->elf.bytes, elf, error));
    const unsigned char *identity = elf->header.e_ident;
    if (identity[EI_OSABI] != WLS_ELFOSABI_HSA || identity[EI_ABIVERSION] == 0 ||
        (elf->header.e_type != ET_REL && elf->header.e_type != ET_DYN))
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "only code objects for HSA, of version 3 or later, can be turned into "
                        "source; this one is %s",
                        identity[EI_OSABI] == WLS_ELFOSABI_HSA ? "older" : "for a graphics driver");
    (void)wls_read_elf_target(elf->bytes, &outline->target, &ignored);
    outline->target.wave_size = object->module.target.wave_size;
    WLS_TRY(wls_read_symbols(arena, elf, error));
    WLS_TRY(wls_read_relocations(arena, elf, is_loaded, error));
    WLS_TRY(choose_sections(outline, error));
    WLS_TRY(name_symbols(outline, error));
    index_symbols(outline);
    return WLS_OK;
}

static int compare_places(wls_section_place a, wls_section_place b)
{
    return a.section != b.section ? WLS_ORDER(a.section, b.section) : WLS_ORDER(a.offset, b.offset);
}

static int compare_pieces(const void *left, const void *right)
{
    const wls_source_piece *a = left, *b = right;
    int order = compare_places(a->place, b->place);
    return order ? order : WLS_ORDER(b->size, a->size);
}

static int compare_marks(const void *left, const void *right)
{
    const wls_source_mark *a = left, *b = right;
    int order = compare_places(a->place, b->place);
    if (order)
        return order;
    return a->rank != b->rank ? WLS_ORDER(a->rank, b->rank) : WLS_ORDER(a->order, b->order);
}

void wls_sort_outline(wls_object_outline *outline)
{
    WLS_SORT(&outline->pieces, compare_pieces);
    WLS_SORT(&outline->marks, compare_marks);
}

wls_line_addresses wls_addresses_of_lines(wls_arena *arena, const wls_object_outline *outline)
{
    wls_line_addresses addresses = {0};
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        const wls_source_piece *piece = &outline->pieces.items[i];
        const wls_section *section = &outline->elf.sections[piece->place.section];
        while (wls_is_code_section(section) && addresses.count <= piece->line)
            WLS_PUSH(arena, &addresses, section->header.sh_addr + piece->place.offset);
    }
    return addresses;
}
