#include "input/binary/code_object.h"

#include "input/binary/decoder.h"
#include "input/branches.h"
#include "input/encoding.h"
#include "input/input_limits.h"
#include "input/wave_size.h"

#include <inttypes.h>

/* One function on its way from bytes to instructions. */
typedef struct loading {
    const wls_code_object *object;
    const wls_code_range *range;
    uint64_t address; /* of its start */
    const wls_relocation *relocations, *relocations_end;
    wls_arena *arena;
    wls_function *function;
    uint64_t *failed_at;
    wls_error *error;
} loading;

/* Addresses are those that llvm-objdump shows: in a relocatable object, each section starts at 0.
 */
static uint64_t section_address(const wls_code_object *object, const wls_code_range *range)
{
    return object->elf.sections[range->section].header.sh_addr;
}

/* ---- Relocations ---- */

/* Whether its value is a distance within one section, which linking cannot change. */
static bool is_settled(const loading *state, const wls_relocation *relocation)
{
    uint32_t type = relocation->type;
    return state->object->elf.symbols[relocation->symbol].section == relocation->section &&
           (type == WLS_R_REL32_LO || type == WLS_R_REL32_HI || type == WLS_R_REL32 ||
            type == WLS_R_REL16);
}

/* The function's bytes, with the relocations applied that can be. */
static wls_bytes relocated_code(const loading *state)
{
    const wls_elf *elf = &state->object->elf;
    const wls_code_range *range = state->range;
    wls_bytes code = {elf->sections[range->section].bytes.data + range->start,
                      range->end - range->start};
    uint8_t *copy = NULL;
    for (const wls_relocation *at = state->relocations; at < state->relocations_end; at++) {
        if (!is_settled(state, at) || range->end - at->offset < 4)
            continue;
        if (!copy)
            code.data = copy = WLS_COPY(state->arena, uint8_t, code.data, code.size);
        uint64_t distance = elf->symbols[at->symbol].offset + (uint64_t)at->addend - at->offset;
        uint64_t value = htole64(at->type == WLS_R_REL32_HI ? distance >> 32
                                 : at->type == WLS_R_REL16  ? (distance - 4) / 4
                                                            : distance);
        memcpy(copy + (at->offset - range->start), &value, at->type == WLS_R_REL16 ? 2 : 4);
    }
    return code;
}

/* The operand as assembly would have it: "callee@rel32@lo+4". */
static const char *symbolic_operand(const loading *state, const wls_relocation *relocation)
{
    const wls_elf *elf = &state->object->elf;
    const wls_elf_symbol *symbol = &elf->symbols[relocation->symbol];
    bool by_section = symbol->type == STT_SECTION && symbol->section != WLS_NONE;
    const char *name = by_section ? elf->sections[symbol->section].name : symbol->name;
    wls_builder text = {.arena = state->arena};
    wls_appendf(&text, "%.4096s%s", name, wls_relocation_suffix(relocation->type));
    if (relocation->addend)
        wls_appendf(&text, "%+" PRId64, relocation->addend);
    return wls_built(&text);
}

/* A field that the linker will fill is not the constant that it now holds. */
static wls_status make_symbolic(const loading *state, wls_instruction *instruction,
                                const wls_relocation *relocation, uint32_t field)
{
    const wls_operation *operation = instruction->operation;
    for (unsigned i = operation->operand_count; i-- > 0;) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind != WLS_OPERAND_CONSTANT ||
            (operand->role != WLS_ROLE_TARGET && (uint32_t)operand->value != field))
            continue;
        wls_text whole = wls_operation_text(operation), old = wls_operand_text(operation, operand);
        if (old.size == 0)
            continue;
        const char *text =
            wls_format(state->arena, "%.*s%s%.*s", WLS_SHOW(wls_text_between(whole.data, old.data)),
                       symbolic_operand(state, relocation),
                       WLS_SHOW(wls_text_between(old.data + old.size, whole.data + whole.size)));
        *state->failed_at = instruction->address;
        return wls_parse_operation(state->arena, &state->function->target, wls_text_of(text),
                                   &instruction->operation, state->error);
    }
    return WLS_OK;
}

static wls_status mark_unsettled_operands(const loading *state, wls_bytes code)
{
    wls_instruction *instruction = state->function->instructions;
    const wls_instruction *end = instruction + state->function->instruction_count;
    for (const wls_relocation *at = state->relocations; at < state->relocations_end; at++) {
        uint64_t offset = at->offset - state->range->start;
        if (at->type == WLS_R_NONE || is_settled(state, at) || code.size - offset < 4)
            continue;
        while (instruction < end &&
               instruction->address - state->address + instruction->size <= offset)
            instruction++;
        if (instruction < end)
            WLS_TRY(make_symbolic(state, instruction, at, wls_read32(code.data + offset)));
    }
    return WLS_OK;
}

/* ---- Instructions ---- */

/* Whether control cannot leave these instructions for the bytes after them. */
static bool is_closed(const wls_decoded *decoded, uint64_t address)
{
    if (decoded->count == 0 ||
        wls_falls_through(decoded->instructions[decoded->count - 1].operation))
        return false;
    for (uint32_t i = 0; i < decoded->count; i++) {
        const wls_instruction *instruction = &decoded->instructions[i];
        if (wls_has(instruction->operation, WLS_IS_BRANCH) &&
            wls_branch_address(instruction) == address + decoded->size)
            return false;
    }
    return true;
}

/* Drops instructions that start at or after `size`. */
static void shorten(wls_decoded *decoded, uint64_t size)
{
    while (decoded->count && decoded->size - decoded->instructions[decoded->count - 1].size >= size)
        decoded->size -= decoded->instructions[--decoded->count].size;
}

static wls_status decode(const loading *state, wls_loader *loader, wls_bytes code)
{
    const wls_target *target = &state->function->target;
    wls_bytes section = state->object->elf.sections[state->range->section].bytes;
    wls_bytes following = {section.data + state->range->end, section.size - state->range->end};
    wls_decoded decoded;
    size_t stop = WLS_MAX(wls_trim_padding(code).size, WLS_MIN(code.size, 4));
    wls_status status = wls_decode(loader, target, code, following, stop, state->address,
                                   state->arena, &decoded, state->error);
    /* An s_nop at the end is the function's own if control gets to it. */
    size_t with_nops = decoded.size;
    while (code.size - with_nops >= 4 && wls_read32(code.data + with_nops) == WLS_S_NOP_0)
        with_nops += 4;
    if (status == WLS_OK && with_nops > decoded.size && !is_closed(&decoded, state->address))
        status = wls_decode(loader, target, code, following, with_nops, state->address,
                            state->arena, &decoded, state->error);
    /* What follows the size that the symbol claims may be data. If it is code after all, then a
     * branch to it fails later. */
    uint64_t size = state->range->size;
    *state->failed_at =
        status == WLS_ERR_UNSUPPORTED ? state->address + decoded.size : WLS_NO_ADDRESS;
    if (status == WLS_ERR_UNSUPPORTED && size > 0 && decoded.size >= size) {
        shorten(&decoded, size);
        status = is_closed(&decoded, state->address) ? WLS_OK : status;
    }
    state->function->instructions = decoded.instructions;
    state->function->instruction_count = decoded.count;
    return status;
}

/* A target in another function is left open. */
static wls_status aim_branch(const loading *state, wls_instruction *branch, uint64_t address)
{
    const wls_function *function = state->function;
    const wls_instruction *last = &function->instructions[function->instruction_count - 1];
    uint64_t end = last->address + last->size;
    const wls_code_range *range =
        wls_range_holding(&state->object->ranges, state->range->section,
                          address - section_address(state->object, state->range));
    if (range && range != state->range)
        return WLS_OK;
    branch->target = address == end ? function->instruction_count
                                    : wls_instruction_at_address(function, address);
    if (branch->target != WLS_NONE)
        return WLS_OK;
    *state->failed_at = branch->address;
    return wls_fail(state->error, WLS_ERR_UNSUPPORTED, "`%.*s` goes to %#" PRIx64 ", which is %s",
                    WLS_SHOW(wls_operation_text(branch->operation)), address,
                    range && address < end ? "in the middle of an instruction"
                                           : "outside the function");
}

static wls_status aim_branches(const loading *state)
{
    for (uint32_t i = 0; i < state->function->instruction_count; i++) {
        wls_instruction *instruction = &state->function->instructions[i];
        uint64_t address = wls_has(instruction->operation, WLS_IS_BRANCH | WLS_IS_CALL)
                               ? wls_branch_address(instruction)
                               : WLS_NO_ADDRESS;
        if (address != WLS_NO_ADDRESS)
            WLS_TRY(aim_branch(state, instruction, address));
    }
    return WLS_OK;
}

static void place_labels(const loading *state)
{
    wls_function *function = state->function;
    const wls_code_range *range = state->range;
    wls_label *labels = WLS_NEW_RAW(state->arena, wls_label, range->label_count);
    function->labels = labels;
    for (uint32_t i = 0; i < range->label_count; i++) {
        const wls_elf_symbol *symbol = &range->labels[i];
        uint32_t instruction =
            wls_instruction_at_address(function, state->address + symbol->offset - range->start);
        if (instruction == WLS_NONE)
            continue;
        labels[function->label_count++] = (wls_label){wls_text_of(symbol->name), instruction};
        function->has_inner_entry |= instruction > 0 && symbol->binding != STB_LOCAL;
    }
}

static bool has_wide_exec(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_has(wls_operation_at(function, i), WLS_IS_SALU) &&
            wls_takes_wide_exec(wls_operation_text(wls_operation_at(function, i))))
            return true;
    return false;
}

wls_status wls_load_machine_code(const wls_code_object *object, uint32_t index, wls_loader *loader,
                                 wls_arena *arena, wls_function *function, uint64_t *failed_at,
                                 wls_error *error)
{
    const wls_code_range *range = &object->ranges.items[index];
    const wls_elf *elf = &object->elf;
    *function = (wls_function){.name = range->name,
                               .target = object->module.target,
                               .descriptor = object->shared,
                               .metadata = object->metadata,
                               .callable = range->called,
                               .runs_on = range->runs_on,
                               .sources = &object->source,
                               .source_count = 1};
    if (range->kernel) {
        function->descriptor = range->kernel->descriptor;
        function->target.wave_size = range->kernel->wave_size;
    }
    *failed_at = WLS_NO_ADDRESS;
    if (range->end - range->start > WLS_MAX_FUNCTION_BYTES)
        return wls_fail(error, WLS_ERR_LIMIT, "it has more than %" PRIu64 " MiB of machine code",
                        WLS_MAX_FUNCTION_BYTES / WLS_MIB);
    loading state = {
        .object = object,
        .range = range,
        .address = section_address(object, range) + range->start,
        .relocations = elf->relocations + wls_first_relocation(elf, range->section, range->start),
        .relocations_end = elf->relocations + wls_first_relocation(elf, range->section, range->end),
        .arena = arena,
        .function = function,
        .failed_at = failed_at,
        .error = error};
    wls_bytes code = relocated_code(&state);
    WLS_TRY(decode(&state, loader, code));
    if (object->wave_size_is_open && !range->kernel && has_wide_exec(function)) {
        function->target.wave_size = 64;
        WLS_TRY(decode(&state, loader, code));
    }
    WLS_TRY(mark_unsettled_operands(&state, code));
    WLS_TRY(aim_branches(&state));
    place_labels(&state);
    return WLS_OK;
}

/* ---- The module ---- */

static wls_status load(const wls_module *module, uint32_t index, wls_loader *loader,
                       wls_arena *arena, wls_function *function, wls_error *error)
{
    uint64_t failed_at;
    wls_status status = wls_load_machine_code((const wls_code_object *)module, index, loader, arena,
                                              function, &failed_at, error);
    if (status != WLS_OK && failed_at != WLS_NO_ADDRESS)
        wls_prefix_error(error, "0x%" PRIx64 ": ", failed_at);
    return status;
}

/* The relocation that fills in a field of the instruction, or NULL. */
static const wls_relocation *relocation_in(const wls_elf *elf, uint32_t section,
                                           const wls_instruction *instruction)
{
    uint64_t start = instruction->address - elf->sections[section].header.sh_addr;
    uint32_t end = wls_first_relocation(elf, section, start + instruction->size);
    for (uint32_t i = wls_first_relocation(elf, section, start); i < end; i++)
        if (elf->relocations[i].type != WLS_R_NONE)
            return &elf->relocations[i];
    return NULL;
}

static bool find_code(const wls_module *module, uint32_t index, wls_lead lead,
                      wls_code_place *place)
{
    const wls_code_object *object = module->object;
    const wls_code_range *from = &object->ranges.items[index];
    uint32_t section = from->section;
    uint64_t offset = lead.address - section_address(object, from);
    const wls_relocation *relocation =
        lead.holder ? relocation_in(&object->elf, section, lead.holder) : NULL;
    if (relocation) {
        const wls_elf_symbol *symbol = &object->elf.symbols[relocation->symbol];
        uint64_t pc_to_literal = relocation->type == WLS_R_REL16 ? 0 : relocation->offset - offset;
        section = symbol->section;
        offset = symbol->offset + (uint64_t)relocation->addend - pc_to_literal;
    } else if (lead.holder && !wls_find_operand(lead.holder->operation, WLS_ROLE_TARGET)) {
        return false;
    }
    const wls_code_range *range = wls_range_holding(&object->ranges, section, offset);
    if (range)
        *place = (wls_code_place){(uint32_t)(range - object->ranges.items), range->kernel != NULL,
                                  true, offset - range->start};
    return range != NULL;
}

static bool find_source_line(const wls_module *module, uint32_t index,
                             const wls_instruction *instruction, wls_arena *arena,
                             wls_source_line *found)
{
    const wls_code_object *object = (const wls_code_object *)module;
    const wls_code_range *range = &object->ranges.items[index];
    return wls_find_debug_line(object->debug_lines, range->section,
                               instruction->address - section_address(object, range), arena, found);
}

/* The file decides; the options fill in what it leaves open. */
static wls_status choose_target(wls_bytes bytes, const wls_input_options *options,
                                wls_target *target, wls_error *error)
{
    const wls_target *given = &options->target;
    bool names_chip = bytes.data[offsetof(Elf64_Ehdr, e_flags)] != 0;
    if (!names_chip && !given->processor)
        return wls_fail(error, WLS_ERR_USAGE,
                        "the code object does not say which chip it is for; pass --target");
    if (!names_chip)
        *target = *given;
    else
        WLS_TRY(wls_read_elf_target(bytes, target, error));
    if (target->processor == given->processor && target->xnack == WLS_UNSPECIFIED)
        target->xnack = given->xnack;
    return WLS_OK;
}

/* A function has no descriptor: it runs as the kernels that call it do. */
static wls_status share_settings(wls_code_object *object, const wls_kernels *kernels,
                                 const wls_input_options *options, wls_error *error)
{
    wls_target *target = &object->module.target;
    bool same_waves = kernels->list.count > 0;
    object->shared.memory_ordered = true; /* LLVM counts on it, even with no kernel in sight */
    for (uint32_t i = 0; i < kernels->list.count; i++) {
        same_waves &= kernels->list.items[i].wave_size == kernels->list.items[0].wave_size;
        object->shared.memory_ordered &= kernels->list.items[i].descriptor.memory_ordered;
    }
    object->wave_size_is_open = !same_waves && !options->wave_size && wls_could_be_wave64(target);
    if (same_waves)
        target->wave_size = kernels->list.items[0].wave_size;
    else if (options->wave_size && wls_target_in(target, WLS_RDNA))
        return wls_set_wave_size(target, options->wave_size, error);
    return WLS_OK;
}

wls_status wls_open_code_object(wls_arena *arena, const char *name, wls_bytes bytes,
                                const wls_input_options *options, wls_code_object *object,
                                wls_error *error)
{
    *object = (wls_code_object){.module = {.form = WLS_FORM_BINARY,
                                           .source = &object->source,
                                           .file = name,
                                           .object = object,
                                           .load = load,
                                           .find_code = find_code},
                                .source = {name, wls_text_of("")}};
    wls_module *module = &object->module;
    wls_elf *elf = &object->elf;
    wls_kernels kernels;
    WLS_TRY(choose_target(bytes, options, &module->target, error));
    WLS_TRY(wls_open_elf(arena, bytes, elf, error));
    WLS_TRY(wls_read_symbols(arena, elf, error));
    WLS_TRY(wls_read_relocations(arena, elf, wls_is_code_section, error));
    WLS_TRY(wls_read_kernels(arena, elf, &module->target, &kernels, error));
    object->metadata = kernels.metadata;
    WLS_TRY(share_settings(object, &kernels, options, error));
    wls_find_code_ranges(arena, elf, &module->target, &kernels, &object->ranges);
    if (object->ranges.count == 0)
        return wls_fail(error, WLS_ERR_NO_CODE, "there are no instructions in it");

    const char **names = WLS_NEW_RAW(arena, const char *, object->ranges.count);
    for (uint32_t i = 0; i < object->ranges.count; i++)
        names[i] = object->ranges.items[i].name;
    module->function_names = names;
    module->function_count = object->ranges.count;
    object->debug_lines = wls_new_debug_lines(arena, elf);
    module->find_source_line = object->debug_lines ? find_source_line : NULL;
    return WLS_OK;
}
