/* Turns a file with macros into plain assembly, in which every instruction has a line to edit.
 *
 * llvm-mc expands the macros, but leaves `.long` words and numeric branches as they are, and prints
 * parts of a descriptor as long expressions. So we open its output in turn, which tells us the
 * instruction on each line and the value of each expression, and respell those. */
#include "input/text/assembly_lexer.h"
#include "input/text/expand_macros.h"
#include "input/text/spelling.h"
#include "isa/expression.h"

#define VALUES_SECTION ".waitless_values"

typedef struct line_edit {
    const char *label; /* to go before the line */
    const char *text;  /* to stand in its place; NULL keeps it, and "" drops it */
    wls_text comment;  /* to go after it */
} line_edit;

/* An instruction that is written as words, on lines of its own. */
typedef struct written_words {
    uint32_t first_line, last_line;
    const char *text; /* with a label, if it is a branch */
} written_words;

typedef struct expansion {
    wls_arena *arena;
    const wls_macro_module *original;
    wls_line_list lines;
    wls_macro_module module; /* of those lines */
    line_edit *edits;        /* by line, from 1 */
    WLS_LIST(uint32_t) expression_lines;
    WLS_LIST(written_words) words;
    WLS_LIST(wls_spelling) spellings; /* one for each of those */
    const char *label_prefix;
    uint32_t label_count;
} expansion;

/* ---- Branches and words ---- */

/* A label for the instruction, or NULL if it is not the first on its line. */
static const char *label_for(expansion *state, const wls_function *function, uint32_t index)
{
    const wls_label *existing = wls_label_at(function, index);
    /* A branch to an exported label, as the function's own may be, is left to the linker. */
    if (existing && index > 0 && !function->has_inner_entry && existing->name.data[0] != '.')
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

static wls_text spelling_of(wls_arena *arena, const wls_instruction *instruction)
{
    wls_text text = wls_operation_text(instruction->operation);
    text.data = wls_string(arena, text); /* the loader may free it */
    return wls_with_size_suffix(arena, text, instruction->size);
}

static const char *spell_with_label(expansion *state, const wls_function *function, uint32_t index)
{
    const wls_instruction *instruction = &function->instructions[index];
    const wls_operand *target = wls_find_operand(instruction->operation, WLS_ROLE_TARGET);
    const char *label = target && instruction->target != WLS_NONE
                            ? label_for(state, function, instruction->target)
                            : NULL;
    if (!label)
        return wls_format(state->arena, "\t%s", spelling_of(state->arena, instruction).data);
    wls_text before = wls_text_between(wls_operation_text(instruction->operation).data,
                                       wls_operand_text(instruction->operation, target).data);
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

/* False unless the instruction is all that some neighbouring lines of words make. */
static bool find_word_lines(const expansion *state, uint32_t section,
                            const wls_instruction *instruction, written_words *found)
{
    const wls_elf *elf = &state->module.object.elf;
    uint64_t end = instruction->address + instruction->size;
    bool ends_a_line = end == elf->sections[section].bytes.size;
    uint32_t count = 0;
    for (const wls_relocation *at =
             elf->relocations + wls_first_relocation(elf, section, instruction->address);
         at < elf->relocations + elf->relocation_count && at->section == section &&
         at->offset <= end;
         at++) {
        const wls_mark *mark = wls_mark_in(&state->module, at);
        ends_a_line |= mark && at->offset == end;
        if (!mark || at->offset == end || (count == 0 && mark->kind != WLS_MARK_WORDS))
            continue;
        if (mark->kind != WLS_MARK_WORDS || (count == 0 && at->offset != instruction->address))
            return false;
        found->first_line = count++ ? found->first_line : mark->line;
        found->last_line = mark->line;
    }
    return count && ends_a_line && found->last_line - found->first_line == count - 1;
}

static void respell_instruction(expansion *state, uint32_t section, const wls_function *function,
                                uint32_t index)
{
    const wls_instruction *instruction = &function->instructions[index];
    written_words words = {0};
    if ((instruction->origin & WLS_DECODED) &&
        find_word_lines(state, section, instruction, &words)) {
        const uint8_t *code = state->module.object.elf.sections[section].bytes.data;
        words.text = spell_with_label(state, function, index);
        WLS_PUSH(state->arena, &state->words, words);
        WLS_PUSH(state->arena, &state->spellings,
                 (wls_spelling){.text = spelling_of(state->arena, instruction),
                                .bytes = {code + instruction->address, instruction->size}});
    } else if (wls_find_operand(instruction->operation, WLS_ROLE_TARGET) &&
               (instruction->origin & WLS_OWN_LINE) && !(instruction->origin & WLS_DECODED) &&
               ends_in_number(state->lines.items[instruction->line - 1])) {
        state->edits[instruction->line].text = spell_with_label(state, function, index);
    }
}

/* Words that no spelling makes stay words, on one line, with what they mean beside them. */
static const char *spell_as_words(wls_arena *arena, const wls_spelling *spelling)
{
    wls_builder line = {.arena = arena};
    for (size_t at = 0; at < spelling->bytes.size; at += 4)
        wls_appendf(&line, "%s0x%08x", at ? ", " : "\t.long ",
                    wls_read32(spelling->bytes.data + at));
    wls_appendf(&line, " ; %.*s", WLS_SHOW(spelling->text));
    return wls_built(&line);
}

static bool are_numbers(const expansion *state, const written_words *words)
{
    int64_t value;
    for (uint32_t line = words->first_line; line <= words->last_line; line++) {
        wls_text operand = wls_text_trim(state->lines.items[line - 1]);
        wls_take_symbol(&operand);
        if (wls_evaluate(operand, NULL, &value) != WLS_EXPRESSION_KNOWN)
            return false;
    }
    return true;
}

static wls_status respell_words(expansion *state, wls_error *error)
{
    WLS_TRY(wls_try_spellings(state->arena, &state->original->assembly.settings,
                              state->spellings.items, state->spellings.count, error));
    for (uint32_t i = 0; i < state->words.count; i++) {
        const written_words *words = &state->words.items[i];
        const wls_spelling *spelling = &state->spellings.items[i];
        if (!are_numbers(state, words)) /* a distance between labels must follow them */
            continue;
        state->edits[words->first_line].text =
            spelling->is_faithful ? words->text : spell_as_words(state->arena, spelling);
        for (uint32_t line = words->first_line + 1; line <= words->last_line; line++)
            state->edits[line].text = "";
    }
    return WLS_OK;
}

/* ---- Comments that speak to us ---- */

static wls_text comment_for_us(const wls_macro_module *module, const wls_mark *mark)
{
    static const char word[] = "waitless:";
    wls_text line =
        wls_indexed_line(&module->assembly.prepared.line_indexes.items[mark->source], mark->line);
    for (; line.size >= strlen(word); line = wls_text_after(line, 1))
        if (wls_text_is_ignoring_case((wls_text){line.data, strlen(word)}, word))
            return line;
    return (wls_text){0};
}

/* Both texts make the same code, so an address leads back to the line that the user wrote. */
static void keep_comment(expansion *state, uint32_t index, const wls_instruction *instruction)
{
    const wls_macro_module *original = state->original;
    const wls_mark *call, *own;
    wls_marks_at(original, original->object.ranges.items[index].section, instruction->address,
                 &call, &own);
    wls_text comment = comment_for_us(original, call);
    if (comment.size == 0 && own != call)
        comment = comment_for_us(original, own);
    if (comment.size)
        state->edits[instruction->line].comment = comment;
}

/* ---- Descriptors ---- */

/* Each run would wrap such an expression in another, so it is asked for as data at the end. */
static void ask_for_values(expansion *state, wls_builder *text)
{
    wls_appendf(text, ".section " VALUES_SECTION ",\"\",@progbits\n");
    for (uint32_t i = 0; i < state->lines.count; i++) {
        wls_text operand = wls_text_trim(state->lines.items[i]);
        wls_text name = wls_take_symbol(&operand);
        int64_t value;
        if (!wls_text_starts_with(name, ".amdhsa_") || wls_text_is(name, ".amdhsa_kernel") ||
            wls_evaluate(operand, NULL, &value) == WLS_EXPRESSION_KNOWN)
            continue;
        wls_appendf(text, ".long %.*s\n", WLS_SHOW(operand));
        WLS_PUSH(state->arena, &state->expression_lines, i + 1);
    }
}

static void write_values(expansion *state)
{
    const wls_elf *elf = &state->module.object.elf;
    wls_bytes values = {0};
    for (uint32_t i = 0; i < elf->section_count; i++)
        if (strcmp(elf->sections[i].name, VALUES_SECTION) == 0)
            values = elf->sections[i].bytes;
    for (size_t i = 0; i < WLS_MIN(state->expression_lines.count, values.size / 4); i++) {
        uint32_t line = state->expression_lines.items[i];
        wls_text field = wls_text_trim(state->lines.items[line - 1]);
        field = wls_take_symbol(&field);
        state->edits[line].text = wls_format(state->arena, "\t\t%.*s %u", WLS_SHOW(field),
                                             wls_read32(values.data + 4 * i));
    }
}

/* ---- The whole ---- */

static wls_status respell_functions(expansion *state, wls_error *error)
{
    wls_loader *loader = WLS_NEW(state->arena, wls_loader);
    wls_free_later(state->arena, &loader->arena);
    const wls_module *module = &state->module.module;
    for (uint32_t i = 0; i < module->function_count; i++) {
        wls_function function;
        wls_status status = module->load(module, i, loader, state->arena, &function, error);
        if (status == WLS_ERR_UNSUPPORTED) /* one that does not decode stays as it is */
            continue;
        WLS_TRY(status);
        for (uint32_t k = 0; k < function.instruction_count; k++) {
            respell_instruction(state, state->module.object.ranges.items[i].section, &function, k);
            keep_comment(state, i, &function.instructions[k]);
        }
    }
    wls_arena_free(&loader->arena);
    return respell_words(state, error);
}

static wls_text edited_text(const expansion *state)
{
    wls_builder output = {.arena = state->arena};
    for (uint32_t line = 1; line <= state->lines.count; line++) {
        line_edit edit = state->edits[line];
        if (edit.label)
            wls_appendf(&output, "%s:\n", edit.label);
        if (edit.text && !edit.text[0])
            continue;
        wls_append(&output, edit.text ? wls_text_of(edit.text) : state->lines.items[line - 1]);
        if (edit.comment.size)
            wls_appendf(&output, " ; %.*s", WLS_SHOW(edit.comment));
        wls_append(&output, wls_text_of("\n"));
    }
    return wls_text_of(wls_built(&output));
}

static const wls_section *next_code(const wls_elf *elf, uint32_t *index)
{
    while (*index < elf->section_count && !wls_is_code_section(&elf->sections[*index]))
        ++*index;
    return *index < elf->section_count ? &elf->sections[(*index)++] : NULL;
}

/* Opens a text, which must make the original's code. */
static wls_status open_same_code(const expansion *state, wls_text text, wls_macro_module *copy,
                                 wls_error *error)
{
    const wls_macro_module *original = state->original;
    const wls_target *target = &original->assembly.settings.target;
    wls_source *source = WLS_NEW(state->arena, wls_source);
    *source = (wls_source){.name = original->module.file, .text = text};
    /* Symbols have given way to their values, and there are no more includes. */
    wls_input_options *options = WLS_NEW(state->arena, wls_input_options);
    *options = (wls_input_options){.target = *target, .wave_size = target->wave_size};
    WLS_TRY(wls_open_macro_module(state->arena, source, options, copy, error));
    uint32_t in_original = 0, in_copy = 0;
    const wls_section *before, *after;
    do {
        before = next_code(&original->object.elf, &in_original);
        after = next_code(&copy->object.elf, &in_copy);
    } while (before && after &&
             wls_text_equal(wls_bytes_as_text(before->bytes), wls_bytes_as_text(after->bytes)));
    if (before || after || copy->module.function_count != original->module.function_count)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "%s: it cannot be expanded, because what LLVM prints of it assembles to "
                        "different words",
                        source->name);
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
    expansion *state = WLS_NEW(arena, expansion);
    *state = (expansion){.arena = arena, .original = (const wls_macro_module *)module};
    WLS_TRY(wls_expand_macros(arena, state->original, &state->lines, error));
    state->edits = WLS_NEW_ARRAY(arena, line_edit, state->lines.count + 1);
    wls_builder text = {.arena = arena};
    wls_append(&text, edited_text(state));
    /* The text may have been expanded before. */
    state->label_prefix = ".Lexpanded";
    while (wls_text_contains((wls_text){text.data, text.size}, state->label_prefix))
        state->label_prefix = wls_format(arena, "%s_", state->label_prefix);
    ask_for_values(state, &text);

    WLS_TRY(open_same_code(state, (wls_text){text.data, text.size}, &state->module, error));
    write_values(state);
    WLS_TRY(respell_functions(state, error));
    *expanded = edited_text(state);
    wls_arena_mark mark = wls_arena_save(arena);
    WLS_TRY(open_same_code(state, *expanded, WLS_NEW(arena, wls_macro_module), error));
    wls_arena_restore(arena, mark);
    return WLS_OK;
}
