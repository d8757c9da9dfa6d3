#include "input/text/macro_module.h"

#include "base/bits.h"
#include "input/text/assembly_target.h"
#include "input/text/unknown_instruction.h"
#include "input/text/written_images.h"

const wls_mark *wls_mark_in(const wls_macro_module *module, const wls_relocation *relocation)
{
    uint32_t index = (uint32_t)relocation->addend, count = module->assembly.prepared.marks.count;
    bool is_mark = relocation->type == WLS_R_NONE && relocation->symbol == 0 && index < count &&
                   (uint64_t)relocation->addend >> WLS_CALL_MARK_SHIFT < count;
    return is_mark ? &module->assembly.prepared.marks.items[index] : NULL;
}

/* The last mark at or before a place in the code, or NULL. */
static const wls_relocation *mark_before(const wls_macro_module *module, uint32_t section,
                                         uint64_t offset)
{
    const wls_elf *elf = &module->object.elf;
    uint32_t first = wls_first_relocation(elf, section, 0);
    for (uint32_t i = wls_first_relocation(elf, section, offset + 1); i-- > first;)
        if (wls_mark_in(module, &elf->relocations[i]))
            return &elf->relocations[i];
    return NULL;
}

/* The line that the user is sent to: for a macro's instruction, the outermost call. */
static const wls_mark *place_of(const wls_macro_module *module, const wls_relocation *mark)
{
    if (!mark)
        return &module->assembly.prepared.marks.items[0];
    uint64_t call = (uint64_t)mark->addend >> WLS_CALL_MARK_SHIFT;
    return call ? &module->assembly.prepared.marks.items[call] : wls_mark_in(module, mark);
}

void wls_marks_at(const wls_macro_module *module, uint32_t section, uint64_t offset,
                  const wls_mark **place, const wls_mark **own)
{
    const wls_relocation *mark = mark_before(module, section, offset);
    *place = place_of(module, mark);
    *own = mark ? wls_mark_in(module, mark) : *place;
}

static void place_instruction(const wls_macro_module *module, const wls_relocation *relocation,
                              wls_instruction *instruction)
{
    const wls_mark *place = place_of(module, relocation);
    const wls_mark *mark = relocation ? wls_mark_in(module, relocation) : place;
    instruction->line = place->line;
    instruction->source = place->source;
    instruction->origin = WLS_EXPANDED;
    if (mark->kind == WLS_MARK_WORDS)
        instruction->origin |= WLS_DECODED;
    if (place->in_inline_assembly)
        instruction->origin |= WLS_INLINE_ASSEMBLY;
    if (mark->in_macro)
        instruction->origin |= WLS_IN_MACRO;
    /* If the statement were a call, the mark of the macro's own statement would be the last. */
    if (relocation && mark->kind == WLS_MARK_STATEMENT && !mark->in_macro && !mark->in_repeat &&
        relocation->offset == instruction->address &&
        !wls_has_bit(module->repeated_marks, (uint32_t)relocation->addend))
        instruction->origin |= WLS_OWN_LINE;
}

/* The statement that a stand-in's flag is for; empty if the relocation is something else. */
static wls_text unknown_statement_in(const wls_macro_module *module,
                                     const wls_relocation *relocation)
{
    const wls_macro_facts *facts = &module->assembly.facts;
    uint64_t index = ~(uint64_t)relocation->addend;
    return relocation->type == WLS_R_NONE && index < facts->unknown_statements.count
               ? facts->unknown_statements.items[index]
               : (wls_text){0};
}

static wls_status load(const wls_module *base, uint32_t index, wls_loader *loader, wls_arena *arena,
                       wls_function *function, wls_error *error)
{
    const wls_macro_module *module = (const wls_macro_module *)base;
    const wls_elf *elf = &module->object.elf;
    const wls_code_range *range = &module->object.ranges.items[index];
    uint64_t failed_at;
    wls_status status =
        wls_load_machine_code(&module->object, index, loader, arena, function, &failed_at, error);
    if (status != WLS_OK && failed_at != WLS_NO_ADDRESS) {
        const wls_mark *place = place_of(module, mark_before(module, range->section, failed_at));
        wls_prefix_error(error,
                         "%s:%u: ", module->assembly.prepared.sources.items[place->source].name,
                         place->line);
        error->line = place->source ? 0 : place->line;
    }
    WLS_TRY(status);
    wls_restore_image_addresses(arena, &module->image_addresses,
                                elf->sections[range->section].bytes, function);
    function->sources = module->assembly.prepared.sources.items;
    function->line_indexes = module->assembly.prepared.line_indexes.items;
    function->source_count = module->assembly.prepared.sources.count;
    const wls_relocation *mark = mark_before(module, range->section, range->start);
    const wls_relocation *next =
        elf->relocations + wls_first_relocation(elf, range->section, range->start);
    const wls_relocation *end =
        elf->relocations + wls_first_relocation(elf, range->section, range->end);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_text unknown = {0};
        for (; next < end && next->offset <= function->instructions[i].address; next++) {
            mark = wls_mark_in(module, next) ? next : mark;
            unknown = unknown.size ? unknown : unknown_statement_in(module, next);
        }
        place_instruction(module, mark, &function->instructions[i]);
        if (unknown.size)
            WLS_TRY(wls_put_stand_in(loader, arena, function, i, unknown, error));
    }
    return WLS_OK;
}

static bool find_source_line(const wls_module *base, uint32_t index,
                             const wls_instruction *instruction, wls_arena *arena,
                             wls_source_line *found)
{
    const wls_macro_module *module = (const wls_macro_module *)base;
    const wls_module *object = &module->object.module;
    if (!(instruction->origin & WLS_IN_MACRO))
        return object->find_source_line &&
               object->find_source_line(object, index, instruction, arena, found);
    uint32_t section = module->object.ranges.items[index].section;
    const wls_mark *mark = wls_mark_in(module, mark_before(module, section, instruction->address));
    *found = (wls_source_line){.file = module->assembly.prepared.sources.items[mark->source].name,
                               .line = mark->line};
    return true;
}

const uint64_t *wls_find_padding(wls_arena *arena, const wls_module *module, uint32_t index,
                                 const wls_function *function)
{
    if (module->form != WLS_FORM_MACROS)
        return NULL;
    const wls_macro_module *macros = (const wls_macro_module *)module;
    uint32_t section = macros->object.ranges.items[index].section;
    uint64_t *padding = NULL;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        if (wls_operation_at(function, i)->mnemonic != WLS_OP_S_NOP)
            continue;
        const wls_relocation *mark =
            mark_before(macros, section, function->instructions[i].address);
        if (!mark || wls_mark_in(macros, mark)->kind != WLS_MARK_ALIGNMENT)
            continue;
        padding = padding ? padding : wls_new_bits(arena, function->instruction_count);
        wls_set_bit(padding, i);
    }
    return padding;
}

static const uint64_t *find_repeated_marks(wls_arena *arena, const wls_macro_module *module)
{
    const wls_elf *elf = &module->object.elf;
    uint64_t *seen = wls_new_bits(arena, module->assembly.prepared.marks.count);
    uint64_t *repeated = wls_new_bits(arena, module->assembly.prepared.marks.count);
    for (uint32_t i = 0; i < elf->relocation_count; i++) {
        uint32_t index = (uint32_t)elf->relocations[i].addend;
        if (wls_mark_in(module, &elf->relocations[i]))
            wls_set_bit(wls_has_bit(seen, index) ? repeated : seen, index);
    }
    return repeated;
}

static bool is_data_section(const wls_section *section)
{
    return !wls_is_code_section(section);
}

/* The assembler puts instructions in any section, and those outside the code would go unchecked. */
static wls_status refuse_code_among_data(wls_arena *arena, const wls_macro_module *module,
                                         wls_error *error)
{
    wls_elf elf = module->object.elf;
    WLS_TRY(wls_read_relocations(arena, &elf, is_data_section, error));
    for (const wls_relocation *at = elf.relocations; at < elf.relocations + elf.relocation_count;
         at++) {
        const wls_mark *mark = wls_mark_in(module, at);
        const wls_section *section = &elf.sections[at->section];
        bool is_last =
            at + 1 == elf.relocations + elf.relocation_count || at[1].section != at->section;
        if (!mark || mark->kind != WLS_MARK_STATEMENT ||
            at->offset == (is_last ? section->bytes.size : at[1].offset))
            continue;
        mark = place_of(module, at);
        return wls_fail(
            error, WLS_ERR_MALFORMED,
            "%s:%u: this instruction is in the data section `%s`; put `.text` before it",
            module->assembly.prepared.sources.items[mark->source].name, mark->line, section->name);
    }
    return WLS_OK;
}

static wls_status in_file(const wls_source *source, wls_status status, wls_error *error)
{
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", source->name);
    return status;
}

wls_status wls_open_macro_module(wls_arena *arena, const wls_source *source,
                                 const wls_input_options *options, wls_macro_module *module,
                                 wls_error *error)
{
    *module = (wls_macro_module){.options = options};
    const wls_macro_source *prepared = &module->assembly.prepared;
    const wls_assembler_settings *settings = &module->assembly.settings;
    WLS_TRY(wls_assemble_macros(arena, source, options, &module->assembly, error));
    wls_bytes bytes = module->assembly.object;
    wls_input_options chosen = {.target = settings->target,
                                .wave_size = settings->target.wave_size};
    if (!wls_is_code_object(bytes))
        return wls_fail(error, WLS_ERR_IO, "%s: llvm-mc made no code object of it", source->name);
    wls_status status =
        wls_open_code_object(arena, source->name, bytes, &chosen, &module->object, error);
    if (status == WLS_OK || status == WLS_ERR_NO_CODE)
        WLS_TRY(refuse_code_among_data(arena, module, error));
    WLS_TRY(in_file(source, status, error));
    WLS_TRY(wls_find_written_images(arena, &module->assembly, options, &module->image_addresses,
                                    error));
    /* Here, unlike in an object, we can tell a fragment from a compiler's output. */
    bool has_kernel = false;
    for (uint32_t i = 0; i < module->object.ranges.count; i++)
        has_kernel |= module->object.ranges.items[i].kernel != NULL;
    module->object.shared.memory_ordered &= has_kernel || prepared->names_code_object;
    module->repeated_marks = find_repeated_marks(arena, module);
    /* For a chip that LLVM lacks, the object names a stand-in, whose instructions may differ. */
    module->object.module.target.processor = settings->target.processor;
    module->module = module->object.module;
    module->module.form = WLS_FORM_MACROS;
    if (module->assembly.is_inferred_wave64)
        module->module.note = WLS_WAVE64_NOTE;
    module->module.source = prepared->sources.items;
    module->module.source_count = prepared->sources.count;
    module->module.load = load;
    module->module.find_source_line = find_source_line;
    return WLS_OK;
}
