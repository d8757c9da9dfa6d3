#include "input/text/expand_macros.h"

#include "input/text/assembly_lexer.h"
#include "input/text/spelling.h"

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

static bool any_source_has(const wls_macro_source *prepared, const char *directive)
{
    for (uint32_t i = 0; i < prepared->sources.count; i++)
        if (wls_text_contains(prepared->sources.items[i].text, directive))
            return true;
    return false;
}

/* llvm-mc prints these from its own options, and a build with other options rejects them. */
static const char *const settings[] = {".amdhsa_reserve_xnack_mask", ".amdhsa_code_object_version"};

static bool is_added(wls_text line, const bool *has_setting)
{
    for (size_t i = 0; i < WLS_COUNT_OF(settings); i++)
        if (wls_text_starts_with(line, settings[i]))
            return !has_setting[i];
    return line.size == 0 || line.data[0] == ';' || wls_text_starts_with(line, ".amdgcn_target") ||
           wls_text_starts_with(line, ".no_dead_strip"); /* printed after every .set */
}

static void add_instruction(wls_arena *arena, const wls_spelling *instruction, wls_line_list *lines)
{
    if (instruction->is_faithful || instruction->bytes.size == 0) {
        WLS_PUSH(arena, lines,
                 wls_text_of(wls_format(arena, "\t%.*s", WLS_SHOW(instruction->text))));
        return;
    }
    for (size_t at = 0; at + 4 <= instruction->bytes.size; at += 4)
        WLS_PUSH(arena, lines,
                 wls_text_of(
                     wls_format(arena, "\t.long\t%u", wls_read32(instruction->bytes.data + at))));
}

static wls_status tidy_output(wls_arena *arena, const wls_macro_module *original, wls_text output,
                              wls_line_list *lines, wls_error *error)
{
    const wls_macro_source *prepared = &original->assembly.prepared;
    bool has_setting[WLS_COUNT_OF(settings)];
    for (size_t i = 0; i < WLS_COUNT_OF(settings); i++)
        has_setting[i] = any_source_has(prepared, settings[i]);
    wls_line_list others = {0}; /* with an empty line where an instruction goes */
    WLS_LIST(wls_spelling) instructions = {0};
    wls_spelling read;
    for (wls_text line; wls_next_line(&output, &line);) {
        wls_text trimmed = wls_text_trim(line);
        if (is_added(trimmed, has_setting) || repeats_option(trimmed, original->options))
            continue;
        if (wls_read_encoded_line(arena, trimmed, &read)) {
            WLS_PUSH(arena, &instructions, read);
            line.size = 0;
        }
        WLS_PUSH(arena, &others, line);
    }
    WLS_TRY(wls_try_spellings(arena, &original->assembly.settings, instructions.items,
                              instructions.count, error));
    for (uint32_t i = 0, next = 0; i < others.count; i++) {
        if (others.items[i].size)
            WLS_PUSH(arena, lines, others.items[i]);
        else if (next < instructions.count)
            add_instruction(arena, &instructions.items[next++], lines);
    }
    return WLS_OK;
}

wls_status wls_expand_macros(wls_arena *arena, const wls_macro_module *original,
                             wls_line_list *lines, wls_error *error)
{
    wls_assembler_settings same_settings = original->assembly.settings;
    wls_macro_source unmarked;
    wls_assembled assembled;
    WLS_TRY(wls_prepare_macro_source(arena, original->module.source, original->options,
                                     &original->assembly.facts, false, &unmarked, error));
    WLS_TRY(
        wls_assemble(arena, &unmarked, original->options, &same_settings, true, &assembled, error));
    /* The target stays as the user wrote it, or unsaid. */
    *lines = (wls_line_list){0};
    if (unmarked.target.size)
        WLS_PUSH(
            arena, lines,
            wls_text_of(wls_format(arena, "\t.amdgcn_target \"%.*s\"", WLS_SHOW(unmarked.target))));
    return tidy_output(arena, original, wls_bytes_as_text(assembled.output), lines, error);
}
