#include "input/disassembly/references.h"

#include "input/branches.h"
#include "ir/pc_sums.h"

#include <inttypes.h>

static const char *with_addend(wls_arena *arena, const char *symbol, const char *suffix,
                               int64_t addend)
{
    return addend ? wls_format(arena, "%s%s%+" PRId64, symbol, suffix, addend)
                  : wls_format(arena, "%s%s", symbol, suffix);
}

static bool is_code(const wls_object_outline *outline, uint32_t section)
{
    return wls_is_code_section(&outline->elf.sections[section]);
}

/* The symbol and addend of a relocation. `slack` is the part of the addend that only makes up for
 * where the field lies. The symbol is NULL if it has no name in source. */
static wls_pointer name_relocation(wls_object_outline *outline, const wls_relocation *relocation,
                                   int64_t slack)
{
    const wls_elf_symbol *symbol = &outline->elf.symbols[relocation->symbol];
    const char *name = outline->symbol_names[relocation->symbol];
    wls_section_place place = {symbol->section,
                               symbol->offset + (uint64_t)relocation->addend - (uint64_t)slack};
    bool is_within_code = wls_is_written(outline, place.section) &&
                          is_code(outline, place.section) && place.offset != symbol->offset;
    if (name && is_within_code)
        wls_add_obstacle(outline, "an address that is counted in bytes from `%s`", symbol->name);
    if (name || !wls_is_written(outline, place.section))
        return (wls_pointer){0, name, relocation->addend};
    if (place.offset <= outline->elf.sections[place.section].header.sh_size)
        return (wls_pointer){0, wls_address_label(outline, place), slack};
    if (is_within_code)
        wls_add_obstacle(outline, "an address that lies outside its section");
    place.offset = symbol->offset;
    return (wls_pointer){0, wls_address_label(outline, place), relocation->addend};
}

/* ---- Pointers in data ---- */

static void add_pointer(wls_object_outline *outline, wls_section_place place, uint32_t type,
                        wls_pointer pointer)
{
    const wls_section *section = &outline->elf.sections[place.section];
    bool is_relative = type == WLS_R_REL32 || type == WLS_R_REL64;
    bool is_wide = type == WLS_R_ABS64 || type == WLS_R_REL64;
    wls_source_piece piece = {place, is_wide ? 8 : 4, WLS_SOURCE_REFERENCE, .text = NULL};
    wls_bytes field;
    if (!pointer.symbol || !wls_slice(section->bytes, place.offset, piece.size, &field)) {
        wls_add_obstacle(outline, "a relocation in %s", section->name);
        return;
    }
    const char *suffix = is_wide ? "" : wls_relocation_suffix(type);
    piece.text = wls_format(outline->arena, "\t%s %s%s", is_wide ? ".quad" : ".long",
                            with_addend(outline->arena, pointer.symbol, suffix, pointer.addend),
                            is_relative ? "-." : "");
    WLS_PUSH(outline->arena, &outline->pieces, piece);
}

static void add_relocated_data(wls_object_outline *outline)
{
    const uint64_t entry_field = 16; /* of a kernel descriptor, whose addend makes up for it */
    for (uint32_t i = 0; i < outline->elf.relocation_count; i++) {
        const wls_relocation *at = &outline->elf.relocations[i];
        if (at->type == WLS_R_NONE || !wls_is_written(outline, at->section) ||
            is_code(outline, at->section))
            continue;
        bool is_entry = at->type == WLS_R_REL64 && at->offset % 64 == entry_field;
        add_pointer(outline, (wls_section_place){at->section, at->offset}, at->type,
                    name_relocation(outline, at, is_entry ? (int64_t)entry_field : 0));
    }
}

/* The symbol is NULL for a kind that we do not know. */
static wls_pointer read_dynamic_relocation(wls_object_outline *outline, const wls_section *table,
                                           const GElf_Rela *entry)
{
    const wls_elf *elf = &outline->elf;
    wls_pointer pointer = {entry->r_offset, NULL, 0};
    uint32_t symbols = table->header.sh_link;
    GElf_Sym symbol;
    if (GELF_R_TYPE(entry->r_info) == WLS_R_RELATIVE64) {
        wls_section_place place = wls_place_of_address(outline, (uint64_t)entry->r_addend);
        pointer.symbol = place.section == WLS_NONE ? NULL : wls_address_label(outline, place);
    } else if (GELF_R_TYPE(entry->r_info) == WLS_R_ABS64 && symbols < elf->section_count &&
               gelf_getsym(elf_getdata(elf_getscn(elf->handle, symbols), NULL),
                           (int)GELF_R_SYM(entry->r_info), &symbol)) {
        const char *name =
            elf_strptr(elf->handle, elf->sections[symbols].header.sh_link, symbol.st_name);
        pointer.symbol = name ? wls_spell_name(outline->arena, name) : NULL;
        pointer.addend = entry->r_addend;
        if (pointer.addend && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            wls_add_obstacle(outline, "an address that is counted in bytes from `%s`", name);
    }
    return pointer;
}

static int compare_pointers(const void *left, const void *right)
{
    const wls_pointer *a = left, *b = right;
    return WLS_ORDER(a->address, b->address);
}

static void add_dynamic_pointers(wls_object_outline *outline, uint32_t section, wls_pointers *table)
{
    const wls_elf *elf = &outline->elf;
    Elf_Data *entries = elf_getdata(elf_getscn(elf->handle, section), NULL);
    GElf_Rela entry;
    for (int i = 0; entries && gelf_getrela(entries, i, &entry); i++) {
        wls_pointer pointer = read_dynamic_relocation(outline, &elf->sections[section], &entry);
        wls_section_place place = wls_place_of_address(outline, pointer.address);
        if (place.section != WLS_NONE && place.offset < elf->sections[place.section].header.sh_size)
            add_pointer(outline, place, WLS_R_ABS64, pointer);
        else if (pointer.symbol)
            WLS_PUSH(outline->arena, table, pointer);
    }
}

void wls_add_pointers(wls_object_outline *outline, wls_pointers *table)
{
    *table = (wls_pointers){0};
    add_relocated_data(outline);
    for (uint32_t i = 0; i < outline->elf.section_count; i++) {
        const GElf_Shdr *header = &outline->elf.sections[i].header;
        if (header->sh_type == SHT_RELA && (header->sh_flags & SHF_ALLOC))
            add_dynamic_pointers(outline, i, table);
    }
    WLS_SORT(table, compare_pointers);
}

/* ---- Operands ---- */

typedef struct naming {
    wls_object_outline *outline;
    const wls_pointers *table;
    uint32_t section;
    const wls_function *function;
    wls_source_piece *pieces;
} naming;

static wls_section_place end_of(const naming *state, uint32_t index)
{
    const wls_source_piece *piece = &state->pieces[index];
    return (wls_section_place){state->section, piece->place.offset + piece->size};
}

static void respell(const naming *state, uint32_t index, const wls_operand *operand,
                    const char *expression)
{
    const wls_operation *operation = wls_operation_at(state->function, index);
    wls_text whole = wls_operation_text(operation), old = wls_operand_text(operation, operand);
    state->pieces[index].kind = WLS_SOURCE_REFERENCE;
    state->pieces[index].text = wls_format(
        state->outline->arena, "\t%.*s%s%.*s", WLS_SHOW(wls_text_between(whole.data, old.data)),
        expression, WLS_SHOW(wls_text_between(old.data + old.size, whole.data + whole.size)));
}

/* The operand that a relocation fills: the one that was read as a symbol, or the last constant. */
static const wls_operand *relocated_operand(const wls_operation *operation)
{
    const wls_operand *found = NULL;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind == WLS_OPERAND_SYMBOL)
            return operand;
        if (operand->kind != WLS_OPERAND_REGISTERS && wls_operand_text(operation, operand).size)
            found = operand;
    }
    return found;
}

/* The last s_getpc at or before the instruction, if it is near; else WLS_NONE. */
static uint32_t find_getpc(const naming *state, uint32_t index)
{
    for (uint32_t back = 0; back <= WLS_MIN(index, WLS_PC_SUM_REACH); back++)
        if (wls_gets_pc(wls_operation_at(state->function, index - back)))
            return index - back;
    return WLS_NONE;
}

static void name_relocated_operand(const naming *state, uint32_t index,
                                   const wls_relocation *relocation)
{
    wls_object_outline *outline = state->outline;
    uint32_t type = relocation->type;
    bool is_absolute = type == WLS_R_ABS32_LO || type == WLS_R_ABS32_HI || type == WLS_R_ABS32 ||
                       type == WLS_R_ABS64 || type == WLS_R_REL16;
    uint32_t getpc = is_absolute ? WLS_NONE : find_getpc(state, index);
    int64_t slack =
        getpc == WLS_NONE ? 0 : (int64_t)(relocation->offset - end_of(state, getpc).offset);
    wls_pointer named = name_relocation(outline, relocation, slack);
    const wls_operand *operand = relocated_operand(wls_operation_at(state->function, index));
    if (named.symbol && operand)
        respell(
            state, index, operand,
            with_addend(outline->arena, named.symbol, wls_relocation_suffix(type), named.addend));
}

static void name_relocated_operands(const naming *state)
{
    const wls_elf *elf = &state->outline->elf;
    uint32_t count = state->function->instruction_count, index = 0;
    uint32_t end = wls_first_relocation(elf, state->section, end_of(state, count - 1).offset);
    for (uint32_t i = wls_first_relocation(elf, state->section, state->pieces[0].place.offset);
         i < end; i++) {
        while (end_of(state, index).offset <= elf->relocations[i].offset)
            index++;
        if (elf->relocations[i].type != WLS_R_NONE)
            name_relocated_operand(state, index, &elf->relocations[i]);
    }
}

/* ---- Sums with the program counter ---- */

/* `label@rel32@lo+N` is the distance from the operand's own word, plus N. */
static void name_distance_from_operand(const naming *state, uint32_t base, const wls_pc_sum *sum,
                                       const char *label, bool through_table)
{
    const unsigned opcode_size = 4;
    wls_arena *arena = state->outline->arena;
    const wls_instruction *holder = &state->function->instructions[sum->holder];
    const wls_instruction *getpc = &state->function->instructions[base];
    int64_t addend = (int64_t)(holder->address + opcode_size - getpc->address - getpc->size) -
                     (sum->bytes - sum->term->value);
    const char *stem = through_table ? "@gotpcrel" : "@rel";
    bool is_wide = holder->size > 2 * opcode_size;
    const char *suffix = wls_format(arena, "%s%s", stem,
                                    !is_wide        ? "32@lo"
                                    : through_table ? ""
                                                    : "64");
    respell(state, sum->holder, sum->term, with_addend(arena, label, suffix, addend));
    /* An upper half that is not a literal stays: it is 0 or -1, and sections keep their order. */
    const wls_instruction *next = holder + 1;
    if (is_wide || sum->holder + 1 == state->function->instruction_count ||
        next->size == opcode_size ||
        (next->operation->mnemonic != WLS_OP_S_ADDC_U32 &&
         next->operation->mnemonic != WLS_OP_S_ADD_CO_CI_U32))
        return;
    respell(state, sum->holder + 1, relocated_operand(next->operation),
            with_addend(arena, label, wls_format(arena, "%s32@hi", stem), addend + holder->size));
}

static void name_label_difference(const naming *state, uint32_t base, const wls_pc_sum *sum,
                                  wls_section_place target)
{
    wls_object_outline *outline = state->outline;
    const char *to = wls_address_label(outline, target);
    const char *from = wls_address_label(outline, end_of(state, base));
    const char *difference = wls_format(outline->arena, "%s-%s", sum->is_negated ? from : to,
                                        sum->is_negated ? to : from);
    int64_t rest = sum->term->value + (sum->is_negated ? sum->bytes : -sum->bytes);
    respell(state, sum->holder, sum->term, with_addend(outline->arena, difference, "", rest));
}

static bool name_sum(const naming *state, uint32_t base)
{
    wls_object_outline *outline = state->outline;
    const wls_function *function = state->function;
    wls_pc_sum sum;
    if (!wls_read_pc_sum(function->instructions, function->instruction_count, base, &sum))
        return false;
    if (state->pieces[sum.holder].kind == WLS_SOURCE_REFERENCE)
        return true;
    uint64_t address = wls_pc_sum_address(&function->instructions[base], &sum);
    const wls_section *section = &outline->elf.sections[state->section];
    wls_section_place target = {state->section, address - section->header.sh_addr};
    bool is_near = target.offset < section->bytes.size;
    /* A label would turn an inline constant into a literal, and so lengthen the instruction. */
    if (function->instructions[sum.holder].size == 4)
        return is_near;
    bool is_own = target.offset >= state->pieces[0].place.offset &&
                  target.offset < end_of(state, function->instruction_count - 1).offset;
    bool is_plain = !sum.is_negated && sum.bytes == sum.term->value;
    if (is_near && (is_own || !is_plain || outline->elf.header.e_type == ET_REL)) {
        name_label_difference(state, base, &sum, target);
        return true;
    }
    if (sum.is_negated || outline->elf.header.e_type == ET_REL)
        return false;
    const wls_pointer *entry =
        state->table->count ? bsearch(&(wls_pointer){.address = address}, state->table->items,
                                      state->table->count, sizeof *entry, compare_pointers)
                            : NULL;
    target = wls_place_of_address(outline, address);
    if (entry ? entry->addend != 0 : target.section == WLS_NONE)
        return false;
    name_distance_from_operand(state, base, &sum,
                               entry ? entry->symbol : wls_address_label(outline, target), entry);
    return true;
}

static void name_branch(const naming *state, uint32_t index)
{
    const wls_instruction *branch = &state->function->instructions[index];
    const wls_section *section = &state->outline->elf.sections[state->section];
    uint64_t address = wls_branch_address(branch);
    wls_section_place target = {state->section, address - section->header.sh_addr};
    if (address != WLS_NO_ADDRESS && target.offset <= section->bytes.size)
        respell(state, index, wls_find_operand(branch->operation, WLS_ROLE_TARGET),
                wls_branch_label(state->outline, target));
}

/* ---- What cannot be named ---- */

static const char *describe_destination(const wls_object_outline *outline,
                                        const wls_instruction *instruction)
{
    return wls_format(outline->arena,
                      "the address that `%.*s` at %#" PRIx64 " leads to, which is not known",
                      WLS_SHOW(wls_operation_text(instruction->operation)), instruction->address);
}

/* A prefetch of the wrong bytes changes no result. */
static bool is_prefetched_from(const wls_function *function, uint32_t getpc)
{
    const uint32_t furthest = 4;
    for (uint32_t i = getpc + 1; i < WLS_MIN(function->instruction_count, getpc + furthest); i++)
        if (wls_has(wls_operation_at(function, i), WLS_IS_PREFETCH))
            return true;
    return false;
}

/* The nearest instruction before `*index` that writes the operand's first register, or NULL. Moves
 * the index to it. */
static const wls_operation *find_writer(const wls_function *function, uint32_t *index,
                                        const wls_operand *operand)
{
    const uint32_t furthest = 256;
    if (!operand || operand->kind != WLS_OPERAND_REGISTERS)
        return NULL;
    for (uint32_t start = *index; *index > 0 && start - *index < furthest;) {
        const wls_operation *operation = wls_operation_at(function, --*index);
        if (wls_find_use(operation, WLS_WRITE, (wls_registers){operand->registers.first, 1}))
            return operation;
    }
    return NULL;
}

static bool is_variable(const wls_function *function, uint32_t index, wls_role role)
{
    const wls_operand *operand = wls_find_operand(wls_operation_at(function, index), role);
    if (!operand || operand->kind != WLS_OPERAND_REGISTERS)
        return false;
    const wls_operation *writer = find_writer(function, &index, operand);
    if (writer && writer->mnemonic == WLS_OP_S_ABS_I32)
        writer = find_writer(function, &index, wls_find_operand(writer, WLS_ROLE_SRC0));
    return !writer || !wls_has(writer, WLS_IS_SALU) || wls_gets_pc(writer) ||
           wls_find_term(writer, WLS_OPERAND_REGISTERS);
}

/* Whether a jump or call goes to a sum of two variables. One may be from a table of distances in
 * the code, which in an object is data like any other. */
static bool goes_by_computed_distance(const wls_function *function, uint32_t index)
{
    const wls_operation *jump = wls_operation_at(function, index);
    if (wls_reads_pc(jump))
        return false;
    const wls_operation *adder =
        find_writer(function, &index, wls_find_operand(jump, WLS_ROLE_SRC0));
    return adder && wls_sign_of_sum(adder) && is_variable(function, index, WLS_ROLE_SRC0) &&
           is_variable(function, index, WLS_ROLE_SRC1);
}

void wls_name_addresses(wls_object_outline *outline, const wls_pointers *table, uint32_t section,
                        const wls_function *function, wls_source_piece *pieces)
{
    naming state = {outline, table, section, function, pieces};
    name_relocated_operands(&state);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        if (pieces[i].kind == WLS_SOURCE_REFERENCE)
            continue;
        if (wls_has(instruction->operation, WLS_IS_BRANCH | WLS_IS_CALL))
            name_branch(&state, i);
        if (wls_reads_pc(instruction->operation) && !name_sum(&state, i) && !outline->unread_sum &&
            !is_prefetched_from(function, i))
            outline->unread_sum = describe_destination(outline, instruction);
        if (wls_has(instruction->operation, WLS_IS_JUMP | WLS_IS_CALL) &&
            goes_by_computed_distance(function, i))
            wls_add_obstacle(outline, "%s", describe_destination(outline, instruction));
    }
}
