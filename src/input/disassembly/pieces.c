#include "input/disassembly/pieces.h"

#include "input/disassembly/directives.h"
#include "input/disassembly/references.h"
#include "input/encoding.h"

#include <inttypes.h>

/* As powers of two. */
enum {
    WORD_ALIGNMENT = 2,
    ENTRY_ALIGNMENT = 8, /* which the hardware demands of a kernel */
};

static void add_alignment(wls_object_outline *outline, wls_section_place place, unsigned wanted)
{
    uint64_t bits = place.offset | outline->elf.sections[place.section].header.sh_addralign;
    unsigned alignment = (unsigned)__builtin_ctzll(bits | UINT64_C(1) << wanted);
    wls_add_mark(outline, (wls_source_mark){place, WLS_RANK_ALIGNMENT, .alignment = alignment});
}

/* ---- Code ---- */

static bool is_filler(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_NOP || wls_has(operation, WLS_IS_WAIT);
}

/* Firmware that preloads arguments enters at byte 256. The padding before that gives way to an
 * alignment, so that the entry stays where it is when the prologue grows. */
static void keep_preload_entry(wls_object_outline *outline, const wls_function *function,
                               wls_source_piece *pieces)
{
    uint32_t entry = wls_preload_entry(function), end = entry, length = 0;
    if (entry == WLS_NONE)
        return;
    for (uint32_t i = 0; i < entry; i++)
        length += !is_filler(wls_operation_at(function, i));
    WLS_PUSH(outline->arena, &outline->prologue_lengths, length);
    while (end > 0 && strcmp(pieces[end - 1].text, "\ts_nop 0") == 0)
        end--;
    if (end == 0 || wls_falls_through(wls_operation_at(function, end - 1)))
        return;
    for (uint32_t i = end; i < entry; i++)
        pieces[i].size = 0;
    add_alignment(outline, pieces[entry].place, ENTRY_ALIGNMENT);
}

static void add_instructions(wls_object_outline *outline, const wls_pointers *table,
                             const wls_code_range *range, const wls_function *function,
                             wls_source_piece *pieces)
{
    uint64_t start = outline->elf.sections[range->section].header.sh_addr;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        wls_text text = wls_operation_text(instruction->operation);
        pieces[i] = (wls_source_piece){
            .place = {range->section, instruction->address - start},
            .size = instruction->size,
            .text = wls_format(outline->arena, "\t%.*s", WLS_SHOW(text)),
            /* As text it would claim to know how long its address is; see image_address.h. */
            .falls_back = instruction->operation->encoding == WLS_IMAGE &&
                          wls_target_in(&outline->target, WLS_GCN)};
    }
    wls_name_addresses(outline, table, range->section, function, pieces);
    keep_preload_entry(outline, function, pieces);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (pieces[i].size)
            WLS_PUSH(outline->arena, &outline->pieces, pieces[i]);
}

/* A stripped object has no symbol for a local function, so a label says where it starts. */
static void mark_start(wls_object_outline *outline, const wls_code_range *range)
{
    const uint8_t *code = outline->elf.sections[range->section].bytes.data;
    wls_section_place place = {range->section, range->start};
    bool is_padded = range->start >= 4 && wls_is_padding(wls_read32(code + range->start - 4));
    add_alignment(outline, place, range->kernel || is_padded ? ENTRY_ALIGNMENT : WORD_ALIGNMENT);
    if (range->label_count > 0 && range->labels[0].offset == range->start &&
        !wls_text_starts_with(wls_text_of(range->labels[0].name), ".L"))
        return;
    const char *line =
        wls_format(outline->arena, "\t.type %s,@function\n", wls_address_label(outline, place));
    wls_add_mark(outline, (wls_source_mark){place, WLS_RANK_SYMBOL, .text = line});
}

static bool is_declared(const wls_code_range *range)
{
    return range->kernel || (range->label_count > 0 && range->labels[0].offset == range->start &&
                             range->labels[0].type == STT_FUNC);
}

static wls_status add_function(wls_object_outline *outline, const wls_pointers *table,
                               uint32_t index, wls_loader *loader, wls_arena *scratch,
                               wls_error *error)
{
    const wls_module *module = &outline->object->module;
    const wls_code_range *range = &outline->object->ranges.items[index];
    wls_function function;
    mark_start(outline, range);
    wls_status status = module->load(module, index, loader, scratch, &function, error);
    if (status == WLS_OK) {
        wls_source_piece *pieces =
            WLS_NEW_RAW(scratch, wls_source_piece, function.instruction_count);
        add_instructions(outline, table, range, &function, pieces);
        outline->may_be_data[index] =
            !is_declared(range) &&
            wls_falls_through(wls_operation_at(&function, function.instruction_count - 1));
    } else if (status == WLS_ERR_UNSUPPORTED && !outline->undecoded) {
        outline->undecoded = wls_format(outline->arena, "`%s` is written as words, because at %s",
                                        range->name, error->message);
        wls_add_obstacle(outline, "`%s`, which does not decode (%s)", range->name, error->message);
    }
    return status == WLS_ERR_UNSUPPORTED ? WLS_OK : status;
}

/* In a stripped object, nothing parts a table from a function that follows it. The sign is that
 * the address of something within the two is taken. */
static void mark_data_before_code(wls_object_outline *outline)
{
    const wls_code_ranges *ranges = &outline->object->ranges;
    for (uint32_t i = 0; i < outline->taken_places.count; i++) {
        wls_section_place place = outline->taken_places.items[i];
        const wls_code_range *range = wls_range_holding(ranges, place.section, place.offset);
        if (range && range->start != place.offset && range->label_count == 0 && !range->kernel &&
            range->called)
            outline->may_be_data[range - ranges->items] = true;
    }
}

/* ---- Descriptors and metadata ---- */

static void append_words(wls_builder *text, const uint8_t *bytes, size_t start, size_t end)
{
    for (size_t at = start; at < end; at += 4)
        wls_appendf(text, "\t.long %#" PRIx32 "\n", wls_read32(bytes + at));
}

static const char *without_last_line_feed(wls_builder *text)
{
    text->size--;
    return wls_built(text);
}

static const char *describe_as_data(wls_object_outline *outline, uint32_t descriptor,
                                    const uint8_t *bytes, wls_section_place entry,
                                    const char *last_lines)
{
    const char *name = outline->symbol_names[descriptor];
    wls_builder text = {.arena = outline->arena};
    wls_appendf(&text, "%s", wls_symbol_heading(outline, descriptor, false));
    append_words(&text, bytes, 0, WLS_DESCRIPTOR_ENTRY_FIELD);
    wls_appendf(&text, "\t.quad %s-%s\n", wls_address_label(outline, entry), name);
    append_words(&text, bytes, WLS_DESCRIPTOR_ENTRY_FIELD + 8, WLS_DESCRIPTOR_SIZE);
    wls_appendf(&text, "\t.size %s, %" PRIu64 "\n%s", name, outline->elf.symbols[descriptor].size,
                last_lines);
    return without_last_line_feed(&text);
}

/* Whether .amdhsa_kernel would give both symbols what they have. It takes the entry to be the
 * code's symbol, copies that one's binding, and lets no other object replace it. */
static bool fits_directive(const wls_elf_symbol *descriptor, const wls_elf_symbol *code,
                           wls_section_place entry)
{
    return code && code->section == entry.section && code->offset == entry.offset &&
           code->binding == descriptor->binding && code->visibility != STV_DEFAULT &&
           descriptor->size == WLS_DESCRIPTOR_SIZE;
}

/* The directive also copies the code's visibility as it stands, so both are given after it. `code`
 * may be WLS_NONE. */
static void add_descriptor(wls_object_outline *outline, const wls_kernel *kernel,
                           uint32_t descriptor, uint32_t code)
{
    const wls_elf_symbol *symbols = outline->elf.symbols, *symbol = &symbols[descriptor];
    const uint8_t *bytes = outline->elf.sections[symbol->section].bytes.data + symbol->offset;
    wls_section_place entry = {kernel->entry_section, kernel->entry_offset};
    const char *visibilities = wls_format(
        outline->arena, "%s%s", code == WLS_NONE ? "" : wls_visibility_line(outline, code),
        wls_visibility_line(outline, descriptor));
    wls_source_piece piece = {
        {symbol->section, symbol->offset},
        WLS_DESCRIPTOR_SIZE,
        WLS_SOURCE_BLOCK,
        .fallback = describe_as_data(outline, descriptor, bytes, entry, visibilities)};
    piece.falls_back = !fits_directive(symbol, code == WLS_NONE ? NULL : &symbols[code], entry);
    if (!piece.falls_back) {
        wls_builder text = {.arena = outline->arena};
        wls_append_descriptor(&text, &outline->target, outline->symbol_names[code], bytes);
        wls_appendf(&text, "%s", visibilities);
        piece.text = without_last_line_feed(&text);
    }
    WLS_PUSH(outline->arena, &outline->pieces, piece);
}

typedef enum symbol_role {
    ORDINARY,
    KERNEL_CODE,
    KERNEL_DESCRIPTOR,
} symbol_role;

static wls_status add_descriptors(wls_object_outline *outline, symbol_role *roles, wls_error *error)
{
    wls_arena *arena = outline->arena;
    const wls_elf *elf = &outline->elf;
    wls_kernels kernels;
    WLS_TRY(wls_read_kernels(arena, elf, &outline->target, &kernels, error));
    wls_map by_name = {0};
    for (uint32_t i = 0; i < elf->symbol_count; i++)
        if (outline->symbol_names[i] && elf->symbols[i].section != WLS_NONE)
            *wls_map_at(arena, &by_name, wls_text_of(elf->symbols[i].name)) = i;
    for (const wls_kernel *kernel = kernels.list.items;
         kernel && kernel < kernels.list.items + kernels.list.count; kernel++) {
        uint32_t code = wls_map_get(&by_name, wls_text_of(kernel->name));
        uint32_t descriptor =
            wls_map_get(&by_name, wls_text_of(wls_format(arena, "%s.kd", kernel->name)));
        if (descriptor == WLS_NONE || roles[descriptor] != ORDINARY ||
            elf->symbols[descriptor].type != STT_OBJECT ||
            !wls_is_written(outline, kernel->entry_section)) {
            wls_add_obstacle(outline, "the kernel descriptor of `%s`", kernel->name);
            continue;
        }
        add_descriptor(outline, kernel, descriptor, code);
        roles[descriptor] = KERNEL_DESCRIPTOR;
        if (code != WLS_NONE)
            roles[code] = KERNEL_CODE;
    }
    return WLS_OK;
}

static void add_metadata(wls_object_outline *outline, uint32_t index)
{
    const wls_section *section = &outline->elf.sections[index];
    wls_builder text = {.arena = outline->arena};
    if (section->header.sh_type == SHT_NOTE && strcmp(section->name, ".note") == 0 &&
        section->bytes.size > 0 && wls_append_metadata(&text, section->bytes))
        WLS_PUSH(outline->arena, &outline->pieces,
                 (wls_source_piece){{index, 0},
                                    section->bytes.size,
                                    WLS_SOURCE_BLOCK,
                                    .text = without_last_line_feed(&text)});
}

/* ---- Symbols ---- */

static void add_symbol(wls_object_outline *outline, uint32_t index, symbol_role role)
{
    const wls_elf_symbol *symbol = &outline->elf.symbols[index];
    const char *name = outline->symbol_names[index];
    const char *heading = wls_symbol_heading(outline, index, role == ORDINARY);
    if (symbol->section == WLS_NONE) {
        wls_appendf(&outline->declarations, "%s", heading);
        return;
    }
    const wls_section *section = &outline->elf.sections[symbol->section];
    wls_section_place place = {symbol->section, symbol->offset};
    wls_add_mark(outline, (wls_source_mark){place, WLS_RANK_SYMBOL, .text = heading});
    bool is_code = wls_is_code_section(section);
    if (is_code && symbol->type == STT_OBJECT)
        add_alignment(outline, place, ENTRY_ALIGNMENT);
    if (symbol->size == 0)
        return;
    bool may_grow = is_code && symbol->size <= section->bytes.size - symbol->offset;
    place.offset += may_grow ? symbol->size : 0;
    const char *line =
        may_grow ? wls_format(outline->arena, "\t.size %s, .-%s\n", name, name)
                 : wls_format(outline->arena, "\t.size %s, %" PRIu64 "\n", name, symbol->size);
    wls_add_mark(outline, (wls_source_mark){place, may_grow ? WLS_RANK_SIZE : WLS_RANK_SYMBOL,
                                            .text = line});
}

static void add_symbols(wls_object_outline *outline, const symbol_role *roles)
{
    for (uint32_t i = 0; i < outline->elf.symbol_count; i++) {
        const wls_elf_symbol *symbol = &outline->elf.symbols[i];
        if (outline->symbol_names[i] && roles[i] != KERNEL_DESCRIPTOR)
            add_symbol(outline, i, roles[i]);
        else if (symbol->type == STT_FILE && wls_spell_name(outline->arena, symbol->name))
            wls_appendf(&outline->declarations, "\t.file \"%s\"\n", symbol->name);
    }
}

wls_status wls_outline_object(wls_arena *arena, const wls_code_object *object, wls_loader *loader,
                              wls_object_outline *outline, wls_error *error)
{
    wls_arena *scratch = WLS_NEW(arena, wls_arena);
    wls_free_later(arena, scratch);
    WLS_TRY(wls_start_outline(arena, object, outline, error));
    symbol_role *roles = WLS_NEW_ARRAY(arena, symbol_role, outline->elf.symbol_count);
    WLS_TRY(add_descriptors(outline, roles, error));
    add_symbols(outline, roles);
    outline->may_be_data = WLS_NEW_ARRAY(arena, bool, object->ranges.count);
    wls_pointers table;
    wls_add_pointers(outline, &table);
    for (uint32_t i = 0; i < object->ranges.count; i++) {
        WLS_TRY(add_function(outline, &table, i, loader, scratch, error));
        wls_arena_reset(scratch);
    }
    for (uint32_t i = 0; i < outline->elf.section_count; i++)
        if (wls_is_written(outline, i))
            add_metadata(outline, i);
    mark_data_before_code(outline);
    wls_sort_outline(outline);
    return WLS_OK;
}
