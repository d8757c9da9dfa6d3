/* Turns a file with macros into plain assembly, in which every instruction has a line to edit.
 *
 * llvm-mc expands the macros, but leaves `.long` words and numeric branches as they are. So we
 * open its output in turn, which tells us the instruction on each line, and respell those. */
#include "input/assembly_lexer.h"
#include "input/macro_module.h"
#include "input/mapping.h"

typedef struct line_edit {
    const char *label; /* to go before the line */
    const char *text;  /* to stand in its place; NULL keeps it, and "" drops it */
} line_edit;

typedef struct expansion {
    wls_arena *arena;
    wls_macro_module module;
    line_edit *edits; /* by line */
    const char *label_prefix;
    uint32_t label_count;
} expansion;

/* LLVM prints the long form of `v_nop` and its like just as it prints the short one. */
static bool loses_its_size(wls_text instruction, size_t size)
{
    bool is_bare = wls_text_starts_with(wls_take_symbol(&instruction), "v_") && !instruction.size;
    return is_bare && size > sizeof(uint32_t);
}

/* A label for the instruction, or NULL if it is not the first on its line. */
static const char *label_for(expansion *state, const wls_function *function, uint32_t index)
{
    const wls_label *existing = wls_label_at(function, index);
    if (existing && existing->name.data[0] != '.')
        return wls_string(state->arena, existing->name);
    if (index == function->instruction_count)
        return NULL;
    uint32_t line = function->instructions[index].line;
    if (index > 0 && function->instructions[index - 1].line == line)
        return NULL;
    if (!state->edits[line].label)
        state->edits[line].label =
            wls_format(state->arena, "%s%u", state->label_prefix, state->label_count++);
    return state->edits[line].label;
}

static const char *spell(expansion *state, const wls_function *function, uint32_t index,
                         bool with_label)
{
    const wls_instruction *instruction = &function->instructions[index];
    wls_text text = wls_operation_text(instruction->operation);
    const char *label = with_label && instruction->target != WLS_NONE
                            ? label_for(state, function, instruction->target)
                            : NULL;
    if (!label)
        return wls_format(state->arena, "\t%.*s%s", WLS_SHOW(text),
                          loses_its_size(text, instruction->size) ? "_e64" : "");
    const wls_operand *target = wls_find_operand(instruction->operation, WLS_ROLE_TARGET);
    wls_text before =
        wls_text_between(text.data, wls_operand_text(instruction->operation, target).data);
    return wls_format(state->arena, "\t%.*s%s", WLS_SHOW(before), label);
}

/* Whether the branch on that line has a number for its target, as llvm-mc prints one. */
static bool ends_in_number(wls_text line)
{
    size_t end = line.size;
    while (end > 0 && strchr("0123456789abcdefx", line.data[end - 1]))
        end--;
    return end > 0 && end < line.size && strchr(" \t-", line.data[end - 1]) &&
           line.data[end] <= '9';
}

/* Drops the `.long` lines of a function; the first of each instruction's gets its text later. */
static bool drop_words(expansion *state, uint32_t index, const wls_function *function)
{
    const wls_elf *elf = &state->module.object.elf;
    uint32_t section = state->module.object.ranges.items[index].section;
    const wls_instruction *last = &function->instructions[function->instruction_count - 1];
    uint32_t first = wls_first_relocation(elf, section, function->instructions[0].address);
    uint32_t end = wls_first_relocation(elf, section, last->address + last->size);
    /* One line for two instructions (.quad) cannot be respelled line by line. */
    for (uint32_t i = 1; i < function->instruction_count; i++)
        if ((function->instructions[i].origin & WLS_DECODED) &&
            function->instructions[i].line == function->instructions[i - 1].line)
            return false;
    for (uint32_t i = first; i < end; i++) {
        const wls_mark *mark = wls_mark_in(&state->module, &elf->relocations[i]);
        if (mark && mark->kind == WLS_MARK_WORDS)
            state->edits[mark->line].text = "";
    }
    return true;
}

static void respell_function(expansion *state, uint32_t index, const wls_function *function,
                             const wls_text *lines)
{
    bool words_dropped = drop_words(state, index, function);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        bool is_branch = wls_find_operand(instruction->operation, WLS_ROLE_TARGET) != NULL;
        bool is_dropped = words_dropped && (instruction->origin & WLS_DECODED);
        bool has_line = instruction->origin & WLS_OWN_LINE;
        if (is_dropped || (is_branch && has_line && ends_in_number(lines[instruction->line])))
            state->edits[instruction->line].text = spell(state, function, i, is_branch);
    }
}

static wls_status respell(expansion *state, wls_text text, wls_text *result, wls_error *error)
{
    /* The text may have been expanded before. */
    state->label_prefix = ".Lexpanded";
    while (wls_text_contains(text, state->label_prefix))
        state->label_prefix = wls_format(state->arena, "%s_", state->label_prefix);
    WLS_LIST(wls_text) lines = {0};
    WLS_PUSH(state->arena, &lines, wls_text_of("")); /* lines count from 1 */
    for (wls_text line; wls_next_line(&text, &line);)
        WLS_PUSH(state->arena, &lines, line);
    state->edits = WLS_NEW_ARRAY(state->arena, line_edit, lines.count);
    wls_loader *loader = WLS_NEW(state->arena, wls_loader);
    wls_free_later(state->arena, &loader->arena);
    const wls_module *module = &state->module.module;
    for (uint32_t i = 0; i < module->function_count; i++) {
        wls_function function;
        wls_status status = module->load(module, i, loader, state->arena, &function, error);
        if (status == WLS_OK)
            respell_function(state, i, &function, lines.items);
        else if (status != WLS_ERR_UNSUPPORTED) /* one that does not decode stays as it is */
            return status;
    }
    wls_arena_free(&loader->arena);

    wls_builder output = {.arena = state->arena};
    for (uint32_t line = 1; line < lines.count; line++) {
        line_edit edit = state->edits[line];
        if (edit.label)
            wls_appendf(&output, "%s:\n", edit.label);
        if (!edit.text || edit.text[0])
            wls_appendf(&output, "%.*s\n",
                        WLS_SHOW(edit.text ? wls_text_of(edit.text) : lines.items[line]));
    }
    *result = wls_text_of(wls_built(&output));
    return WLS_OK;
}

/* Whether the line sets a symbol that --defsym gives, which would clash on the next run. */
static bool repeats_option(wls_text line, const wls_input_options *options)
{
    wls_text name = wls_take_symbol(&line);
    if (wls_text_is(name, ".set"))
        name = wls_take_symbol(&line);
    else if (!wls_text_starts_with(line, "="))
        return false;
    for (uint32_t i = 0; i < options->symbols.count; i++) {
        const char *option = options->symbols.items[i];
        if (wls_text_equal(name, (wls_text){option, strcspn(option, "=")}))
            return true;
    }
    return false;
}

/* An instruction's line ends with its bytes, as in "; encoding: [0x00,0x00,0x00,0x7e]". */
static void append_line(wls_builder *output, wls_text line)
{
    static const char heading[] = "; encoding: [";
    const char *bytes = memmem(line.data, line.size, heading, strlen(heading));
    if (!bytes || wls_text_starts_with(wls_text_trim(line), ".")) {
        wls_appendf(output, "%.*s\n", WLS_SHOW(line));
        return;
    }
    wls_text instruction = wls_text_trim(wls_text_between(line.data, bytes));
    size_t size = 1;
    for (; bytes < line.data + line.size; bytes++)
        size += *bytes == ',';
    wls_appendf(output, "\t%.*s%s\n", WLS_SHOW(instruction),
                loses_its_size(instruction, size) ? "_e64" : "");
}

/* We write the target ourselves: older releases of llvm-mc print none. */
static wls_text tidy_output(wls_arena *arena, const wls_macro_module *original, wls_text text)
{
    wls_builder output = {.arena = arena};
    const wls_target *target = &original->settings.target;
    wls_target named = *target;
    wls_error ignored;
    (void)wls_parse_target(wls_text_of(target->processor->llvm_name), &named, &ignored);
    named.xnack = target->xnack;
    named.sramecc = target->sramecc;
    wls_appendf(&output, "\t.amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n",
                wls_target_name(arena, &named));
    for (wls_text line; wls_next_line(&text, &line);) {
        wls_text trimmed = wls_text_trim(line);
        if (trimmed.size == 0 || trimmed.data[0] == ';' ||
            wls_text_starts_with(trimmed, ".amdgcn_target") ||
            wls_text_starts_with(trimmed, ".no_dead_strip") || /* printed after every .set */
            repeats_option(trimmed, original->options))
            continue;
        append_line(&output, line);
    }
    return wls_text_of(wls_built(&output));
}

static const wls_section *next_code(const wls_elf *elf, uint32_t *index)
{
    while (*index < elf->section_count && !wls_is_code_section(&elf->sections[*index]))
        ++*index;
    return *index < elf->section_count ? &elf->sections[(*index)++] : NULL;
}

/* LLVM does not print every bit of every instruction, and a lost bit would change the program. */
static wls_status check_same_code(wls_arena *arena, const wls_macro_module *original,
                                  wls_text expanded, const wls_input_options *options,
                                  wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(arena);
    wls_source source = {original->module.file, expanded};
    wls_macro_module copy;
    WLS_TRY(wls_open_macro_module(arena, &source, options, &copy, error));
    uint32_t in_original = 0, in_copy = 0;
    const wls_section *before, *after;
    do {
        before = next_code(&original->object.elf, &in_original);
        after = next_code(&copy.object.elf, &in_copy);
    } while (before && after &&
             wls_text_equal(wls_bytes_as_text(before->bytes), wls_bytes_as_text(after->bytes)));
    wls_arena_restore(arena, mark);
    if (before || after)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "%s: it cannot be expanded, because LLVM's spelling of its instructions "
                        "assembles to different words",
                        source.name);
    return WLS_OK;
}

wls_status wls_expand_source(wls_arena *arena, const wls_module *module, wls_text *expanded,
                             wls_error *error)
{
    *expanded = module->source->text;
    if (module->form == WLS_FORM_ASSEMBLY)
        return WLS_OK;
    if (module->form != WLS_FORM_MACROS)
        return wls_fail(error, WLS_ERR_USAGE, "%s: only assembly can be expanded", module->file);
    const wls_macro_module *original = (const wls_macro_module *)module;
    wls_assembler_settings settings = original->settings;
    wls_macro_source unmarked;
    wls_bytes output;
    WLS_TRY(wls_prepare_macro_source(arena, module->source, original->options, false, &unmarked,
                                     error));
    WLS_TRY(wls_assemble(arena, &unmarked, original->options, &settings, true, &output, error));

    /* Symbols have given way to their values, so the text needs no option but the wave size. */
    wls_source source = {module->file, tidy_output(arena, original, wls_bytes_as_text(output))};
    wls_input_options options = {.wave_size = settings.target.wave_size};
    expansion state = {.arena = arena};
    WLS_TRY(wls_open_macro_module(arena, &source, &options, &state.module, error));
    WLS_TRY(respell(&state, source.text, expanded, error));
    return check_same_code(arena, original, *expanded, &options, error);
}
