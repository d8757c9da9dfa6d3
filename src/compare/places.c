#include "compare/places.h"

#include "analysis/links.h"
#include "input/binary/code_object.h"
#include "input/branches.h"

/* What an address is counted from. */
typedef enum anchor_kind {
    SYMBOL,
    SECTION,
    SEGMENT,
} anchor_kind;

typedef struct anchor {
    anchor_kind kind;
    wls_text name;
    int64_t offset;
} anchor;

uint32_t wls_find_own_destination(const wls_compare_options *options, unsigned version,
                                  const wls_function *function, uint32_t base)
{
    const wls_module *module = options->modules[version];
    uint32_t index = options->function_indexes[version];
    wls_code_place place;
    if (!module || wls_is_borrowed(function, base) ||
        !wls_find_sum_destination(module, index, function, base, &place) ||
        place.function != index || (place.offset == 0 && function->callable))
        return WLS_NONE;
    if (place.is_in_bytes)
        return wls_instruction_at_address(function,
                                          function->instructions[0].address + place.offset);
    return place.offset < function->instruction_count ? (uint32_t)place.offset : WLS_NONE;
}

const char *wls_lasting_name(wls_arena *arena, const wls_module *module, uint32_t index)
{
    const char *name = module->function_names[index];
    return module->object && wls_text_starts_with(wls_text_of(name), WLS_NAMED_BY_ADDRESS)
               ? wls_format(arena, "function %u", index)
               : name;
}

const char *wls_name_callee(wls_proof *proof, unsigned version, uint32_t instruction)
{
    const wls_module *module = proof->options->modules[version];
    const wls_instruction *at = &proof->functions[version]->instructions[instruction];
    wls_code_place place;
    bool is_found = module && module->find_code(module, proof->options->function_indexes[version],
                                                (wls_lead){at, wls_branch_address(at)}, &place);
    return is_found && place.offset == 0 ? wls_lasting_name(&proof->round, module, place.function)
                                         : NULL;
}

/* ---- Anchors in an object ---- */

static bool is_named_data(const wls_elf_symbol *symbol)
{
    return symbol->section != WLS_NONE && symbol->name[0] && symbol->type != STT_SECTION;
}

/* In a relocatable object, an address is within the section of the code that has it. */
static bool find_in_object(const wls_elf *elf, uint32_t own_section, uint64_t address,
                           anchor *found)
{
    for (uint32_t index = 0; index < elf->section_count; index++) {
        const GElf_Shdr *header = &elf->sections[index].header;
        uint64_t offset = address - header->sh_addr;
        if ((elf->header.e_type == ET_REL && index != own_section) ||
            !(header->sh_flags & SHF_ALLOC) || offset >= header->sh_size)
            continue;
        *found = (anchor){SECTION, wls_text_of(elf->sections[index].name), (int64_t)offset};
        for (const wls_elf_symbol *symbol = elf->symbols; symbol < elf->symbols + elf->symbol_count;
             symbol++)
            if (symbol->section == index && is_named_data(symbol) &&
                offset - symbol->offset < symbol->size)
                *found =
                    (anchor){SYMBOL, wls_text_of(symbol->name), (int64_t)(offset - symbol->offset)};
        return true;
    }
    return false;
}

/* From that place to the next symbol. Empty for code, which is compared by itself. */
static wls_text bytes_from(const wls_elf *elf, uint32_t index, uint64_t start)
{
    const wls_section *section = &elf->sections[index];
    uint64_t end = section->bytes.size;
    for (const wls_elf_symbol *symbol = elf->symbols; symbol < elf->symbols + elf->symbol_count;
         symbol++) {
        if (symbol->section != index || !is_named_data(symbol) || symbol->offset < start)
            continue;
        if (symbol->offset == start && symbol->type == STT_FUNC)
            return (wls_text){0};
        if (symbol->offset > start || symbol->size)
            end = WLS_MIN(end, symbol->offset > start ? symbol->offset : start + symbol->size);
    }
    return start < end ? (wls_text){(const char *)section->bytes.data + start, end - start}
                       : (wls_text){0};
}

static wls_text data_in_object(const wls_elf *elf, const anchor *at)
{
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (wls_text_is(at->name, elf->sections[i].name) && !wls_is_code_section(&elf->sections[i]))
            return bytes_from(elf, i, (uint64_t)at->offset);
    for (const wls_elf_symbol *symbol = elf->symbols; symbol < elf->symbols + elf->symbol_count;
         symbol++)
        if (is_named_data(symbol) && wls_text_is(at->name, symbol->name))
            return bytes_from(elf, symbol->section, symbol->offset);
    return (wls_text){0};
}

/* ---- Anchors in text ---- */

static wls_text text_after_label(wls_text text, wls_text name)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), name.data, name.size));
         at++) {
        const char *after = at + name.size;
        if ((at == text.data || at[-1] == '\n' || wls_is_blank(at[-1])) && after < end &&
            *after == ':')
            return wls_text_between(after + 1, end);
    }
    return (wls_text){0};
}

/* The directives after the label, up to the end of its data, with no blanks or comments. */
static wls_text data_in_text(wls_text text, const anchor *at, wls_arena *arena)
{
    static const char *const endings[] = {".size", ".section", ".text",  ".type",
                                          ".amd",  ".globl",   ".ident", ".addrsig"};
    wls_builder data = {.arena = arena};
    wls_text rest = text_after_label(text, at->name);
    for (wls_text line; wls_next_line(&rest, &line);) {
        line = wls_text_trim(line);
        if (line.size == 0 || line.data[0] == ';' || line.data[0] == '/' || line.data[0] == '#')
            continue;
        bool ends = line.data[0] != '.';
        for (size_t i = 0; i < WLS_COUNT_OF(endings); i++)
            ends |= wls_text_starts_with(line, endings[i]);
        if (ends || wls_text_starts_with(line, ".loc") || wls_text_starts_with(line, ".L"))
            break;
        bool has_string = memchr(line.data, '"', line.size);
        for (const char *c = line.data; c < line.data + line.size; c++) {
            if (!has_string &&
                (*c == ';' || (*c == '/' && c + 1 < line.data + line.size && c[1] == '/')))
                break;
            if (has_string || !wls_is_blank(*c))
                wls_append(&data, (wls_text){c, 1});
        }
    }
    return (wls_text){data.data, data.size};
}

/* ---- Naming ---- */

/* Text and an object cannot be compared, and the data may be another file's. */
static bool data_has_changed(wls_proof *proof, const anchor *at)
{
    const wls_module *const *modules = proof->options->modules;
    if (!modules[WLS_ORIGINAL] || !modules[WLS_EDITED] ||
        !modules[WLS_ORIGINAL]->object != !modules[WLS_EDITED]->object)
        return false;
    wls_text data[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        data[version] = modules[version]->object
                            ? data_in_object(&modules[version]->object->elf, at)
                            : data_in_text(modules[version]->source->text, at, &proof->round);
    /* Data with no size of its own runs on into padding. */
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        while (data[version].size && data[version].data[data[version].size - 1] == 0)
            data[version].size--;
    return !wls_text_equal(data[WLS_ORIGINAL], data[WLS_EDITED]);
}

static bool find_anchor(wls_proof *proof, unsigned version, uint32_t base, const wls_pc_sum *sum,
                        anchor *found)
{
    const wls_function *function = proof->functions[version];
    const wls_module *module = proof->options->modules[version];
    uint32_t own = wls_find_own_destination(proof->options, version, function, base);
    if (own != WLS_NONE) {
        *found = (anchor){
            SEGMENT,
            {0},
            proof->pairing
                ->segment_of[version][wls_block_of(proof->pairing->versions[version], own)]};
        return true;
    }
    wls_symbol_reference symbol;
    if (sum->term->kind == WLS_OPERAND_SYMBOL) {
        if (!wls_operand_symbol(wls_operation_at(function, sum->holder), sum->term, &symbol) ||
            !(wls_text_is(symbol.relocation, "@rel32@lo") ||
              wls_text_is(symbol.relocation, "@rel64")) ||
            sum->is_negated)
            return false;
        *found = (anchor){SYMBOL, symbol.name,
                          wls_bytes_past_symbol(function->instructions, sum->holder)};
        return found->offset != INT32_MAX;
    }
    wls_code_place place;
    if (module &&
        wls_find_sum_destination(module, proof->options->function_indexes[version], function, base,
                                 &place) &&
        place.offset == 0) {
        *found = (anchor){SYMBOL,
                          wls_text_of(wls_lasting_name(&proof->round, module, place.function)), 0};
        return true;
    }
    uint64_t address = wls_pc_sum_address(&function->instructions[base], sum);
    return module && module->object && address != WLS_NO_ADDRESS &&
           find_in_object(
               &module->object->elf,
               module->object->ranges.items[proof->options->function_indexes[version]].section,
               address, found);
}

static void compare_data(wls_proof *proof, wls_application *name, const anchor *at, uint32_t holder)
{
    if (!name->is_compared)
        name->has_changed = data_has_changed(proof, at);
    name->is_compared = true;
    if (name->has_changed)
        wls_note_mismatch(
            proof,
            (wls_mismatch){.verdict = WLS_VERDICT_DIFFERS,
                           {.at = {WLS_NONE, holder},
                            .reason = wls_format(&proof->round, "the data at `%.*s` has changed",
                                                 WLS_SHOW(at->name))}});
}

const wls_application *wls_name_destination(wls_proof *proof, unsigned version, uint32_t base,
                                            const wls_pc_sum *sum)
{
    anchor at = {0};
    wls_symbol_reference symbol;
    bool is_known = find_anchor(proof, version, base, sum, &at);
    if (!is_known) {
        /* The address comes from the table of symbols, but the data is still there to compare. */
        if (!wls_operand_symbol(wls_operation_at(proof->functions[version], sum->holder), sum->term,
                                &symbol))
            return NULL;
        at = (anchor){SYMBOL, symbol.name, 0};
    }
    wls_start_key(&proof->table, WLS_KEY_DESTINATION);
    wls_add_word(&proof->table, at.kind);
    wls_add_word(&proof->table, (uint32_t)at.offset);
    wls_add_text(&proof->table, at.name);
    wls_application *name = wls_apply(&proof->table);
    if (version == WLS_EDITED && at.kind != SEGMENT)
        compare_data(proof, name, &at, sum->holder);
    if (at.kind != SEGMENT)
        wls_rely_on(proof, WLS_PREMISE_DATA);
    return is_known ? name : NULL;
}
