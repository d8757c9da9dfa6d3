#include "input/llvm/assembler.h"

#include "input/llvm/tool.h"

#include <ctype.h>

typedef struct assembly_run {
    wls_arena *arena;
    const wls_macro_source *source; /* NULL for text of our own */
    const wls_input_options *options;
    int *inputs;
    uint32_t input_count;
    bool as_text;
} assembly_run;

static wls_status run_once(const assembly_run *run, const wls_assembler_settings *settings,
                           wls_outcome *outcome, wls_error *error)
{
    wls_arena *arena = run->arena;
    const wls_input_options *options = run->options;
    const char *fixed[] = {
        "-triple=amdgcn-amd-amdhsa",
        wls_format(arena, "-mcpu=%s", settings->target.processor->llvm_name),
        wls_features_option(arena, &settings->target, settings->true16),
        "--no-warn",
        run->as_text ? "-filetype=asm" : "-filetype=obj",
    };
    WLS_LIST(const char *) arguments = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(fixed); i++)
        WLS_PUSH(arena, &arguments, fixed[i]);
    WLS_PUSH(arena, &arguments, run->as_text ? "--show-encoding" : "--save-temp-labels");
    for (uint32_t i = 0; i < options->symbols.count; i++)
        WLS_PUSH(arena, &arguments, wls_format(arena, "--defsym=%s", options->symbols.items[i]));
    WLS_PUSH(arena, &arguments, NULL);
    wls_command command = {WLS_LLVM_ASSEMBLER, &settings->target, arguments.items, run->inputs,
                           (int)run->input_count};
    wls_status status = wls_run_tool(arena, &command, outcome, error);
    if (status != WLS_OK && run->source)
        wls_prefix_error(error, "%s: ", run->source->sources.items[0].name);
    return status;
}

wls_status wls_show_encodings(wls_arena *arena, wls_text instructions,
                              const wls_assembler_settings *settings, wls_text *output,
                              wls_error *error)
{
    int input;
    wls_outcome outcome;
    static const wls_input_options none;
    assembly_run run = {arena, NULL, &none, &input, 1, true};
    WLS_TRY(wls_new_memory_file(arena, instructions, &input, error));
    WLS_TRY(run_once(&run, settings, &outcome, error));
    *output = wls_bytes_as_text(outcome.output);
    return WLS_OK;
}

/* ---- The assembler's messages ---- */

static uint64_t take_number(wls_text *text)
{
    uint64_t number = 0;
    for (; text->size && isdigit((uint8_t)text->data[0]); *text = wls_text_after(*text, 1))
        number = WLS_MIN(number * 10 + (uint64_t)(text->data[0] - '0'), UINT32_MAX);
    return number;
}

/* The user's line, for a message about one of the files that we prepared; else one numbered 0. */
static wls_mark place_of(const assembly_run *run, wls_text message)
{
    uint64_t index = 0;
    if (wls_text_starts_with(message, WLS_INCLUDE_PATH)) {
        message = wls_text_after(message, strlen(WLS_INCLUDE_PATH));
        index = take_number(&message) - WLS_INCLUDE_DESCRIPTOR_OFFSET;
    } else if (wls_text_starts_with(message, "<stdin>")) {
        message = wls_text_after(message, strlen("<stdin>"));
    } else {
        return (wls_mark){0};
    }
    if (index >= run->source->files.count || !wls_text_starts_with(message, ":"))
        return (wls_mark){0};
    message = wls_text_after(message, 1);
    const wls_marked_file *file = &run->source->files.items[index];
    uint64_t line = take_number(&message);
    if (line == 0 || file->lines.count == 0)
        return (wls_mark){0};
    return (wls_mark){.line = file->lines.items[WLS_MIN(line, file->lines.count) - 1],
                      .source = (uint16_t)index};
}

typedef struct complaint {
    wls_mark place;
    wls_text message, statement;
    bool is_included; /* the statement is a line of another file */
} complaint;

/* Takes the next error, up to its notes, off the front of the messages. */
static bool take_error(wls_text *messages, wls_text *heading, complaint *found)
{
    static const char word[] = "error: ";
    while (wls_next_line(messages, heading)) {
        const char *at = wls_text_find(*heading, word);
        if (!at)
            continue;
        *found = (complaint){.message =
                                 wls_text_between(at + strlen(word), heading->data + heading->size),
                             .statement = wls_text_of(""),
                             .is_included = !wls_text_starts_with(*heading, "<")};
        if (!wls_text_starts_with(*heading, "<unknown>") &&
            wls_next_line(messages, &found->statement))
            found->statement = wls_text_trim(found->statement);
        return true;
    }
    return false;
}

/* What llvm-mc said if it gave no ordinary error. */
static complaint fatal_complaint(wls_text messages)
{
    complaint found = {.message = wls_text_of("llvm-mc crashed"), .statement = wls_text_of("")};
    for (wls_text line; wls_next_line(&messages, &line);)
        if (wls_text_starts_with(line, "LLVM ERROR: ") ||
            wls_text_contains(line, "Unknown command"))
            found.message = line;
    return found;
}

/* The first error. One in a macro has no place of its own, but the notes after it do. */
static complaint first_complaint(const assembly_run *run, wls_text messages)
{
    complaint found;
    wls_text line, rest = messages;
    if (!take_error(&rest, &line, &found))
        return fatal_complaint(messages);
    do
        found.place = place_of(run, line);
    while (!found.place.line && wls_next_line(&rest, &line) && !wls_text_contains(line, "error: "));
    return found;
}

/* The message after a guard of ours in the statement; empty if it has none. */
static wls_text guard_message(wls_text statement, const char *guard)
{
    const char *at = wls_text_find(statement, guard);
    const char *end = statement.data + statement.size;
    return wls_text_between(at ? at + strlen(guard) : end, end);
}

static wls_status describe(const complaint *found, wls_error *error)
{
    wls_text limit = guard_message(found->statement, WLS_LIMIT_GUARD);
    wls_text refusal = guard_message(found->statement, WLS_REFUSAL_GUARD);
    /* A guard's `.skip` also fails if the user's count makes no sense. */
    if (limit.size && (wls_text_starts_with(found->statement, ".err") ||
                       wls_text_contains(found->message, "number of bytes")))
        return wls_fail(error, WLS_ERR_LIMIT, "over the limit: %.*s", WLS_SHOW(limit));
    if (refusal.size)
        return wls_fail(error, WLS_ERR_MALFORMED, "%.*s", WLS_SHOW(refusal));
    const char *advice = wls_text_contains(found->message, "absolute expression")
                             ? "; if a symbol is missing, give it with --defsym NAME=N"
                             : "";
    /* An included file that does not assemble may be no assembly at all, and not ours to show. */
    wls_text statement = found->statement;
    bool is_quoted = !found->is_included && !wls_text_starts_with(statement, ".error") &&
                     !wls_text_contains(statement, "waitless");
    statement.size = is_quoted ? WLS_MIN(statement.size, 200) : 0;
    return wls_fail(error, WLS_ERR_MALFORMED, "llvm-mc says: %.*s%s%.*s%s%s",
                    WLS_SHOW(found->message), statement.size ? " (in `" : "", WLS_SHOW(statement),
                    statement.size ? "`)" : "", advice);
}

static wls_status pass_on(const assembly_run *run, const complaint *found, wls_error *error)
{
    wls_status status = describe(found, error);
    const char *file = run->source->sources.items[found->place.source].name;
    if (found->place.line)
        wls_place_error(error, file, found->place.line);
    else
        wls_prefix_error(error, "%s: ", file);
    error->line = found->place.source ? 0 : error->line;
    return status;
}

/* Gathers the probes that were reached, and the statements whose mnemonic LLVM lacks. */
static void gather_lessons(const assembly_run *run, wls_text messages, wls_assembled *result)
{
    complaint found;
    for (wls_text heading; take_error(&messages, &heading, &found);) {
        if (wls_text_starts_with(found.statement, WLS_PROBE))
            WLS_PUSH(run->arena, &result->probes,
                     wls_text_after(found.statement, strlen(WLS_PROBE)));
        else if (wls_text_starts_with(found.message, "invalid instruction"))
            WLS_PUSH(run->arena, &result->unknown_statements, found.statement);
    }
}

/* ---- Settings that only the text shows ---- */

/* The nth guess at what the text needs, where the settings leave that open; false if it does not
 * apply. Bit 0 changes the wave size, and the bits above choose a syntax for 16-bit operands. */
static bool guess_settings(unsigned nth, wls_assembler_settings *settings)
{
    wls_target *target = &settings->target;
    wls_error ignored;
    if (nth & 1 &&
        (settings->wave_size_is_known ||
         wls_set_wave_size(target, target->wave_size == 32 ? 64 : 32, &ignored) != WLS_OK))
        return false;
    settings->true16 = nth >> 1 ? (wls_setting)(nth >> 1) : settings->true16;
    return nth >> 1 == 0 || wls_target_in(target, WLS_TRUE16_FAMILIES);
}

wls_status wls_assemble(wls_arena *arena, const wls_macro_source *source,
                        const wls_input_options *options, wls_assembler_settings *settings,
                        bool as_text, wls_assembled *result, wls_error *error)
{
    const unsigned guesses = 6;
    *result = (wls_assembled){0};
    assembly_run run = {arena, source, options, .input_count = source->files.count,
                        .as_text = as_text};
    run.inputs = WLS_NEW_ARRAY(arena, int, source->files.count);
    for (uint32_t i = 0; i < source->files.count; i++) {
        const wls_builder *text = &source->files.items[i].text;
        WLS_TRY(
            wls_new_memory_file(arena, (wls_text){text->data, text->size}, &run.inputs[i], error));
    }
    wls_outcome outcome;
    WLS_TRY(run_once(&run, settings, &outcome, error));
    complaint found = first_complaint(&run, outcome.messages);
    gather_lessons(&run, outcome.messages, result);
    if (result->probes.count || result->unknown_statements.count)
        return pass_on(&run, &found, error);
    /* `.amdhsa_reserve_xnack_mask 0` is the file's way of saying that xnack is off. */
    if (wls_text_contains(found.message, "reserve_xnack_mask") &&
        settings->target.xnack == WLS_UNSPECIFIED) {
        settings->target.xnack = WLS_OFF;
        WLS_TRY(run_once(&run, settings, &outcome, error));
        found = first_complaint(&run, outcome.messages);
    }
    bool may_help = wls_text_contains(found.message, "operand") ||
                    wls_text_contains(found.message, "wave") ||
                    wls_text_contains(found.message, "not supported");
    for (unsigned nth = 1; !outcome.succeeded && may_help && nth < guesses; nth++) {
        wls_assembler_settings guess = *settings;
        if (!guess_settings(nth, &guess))
            continue;
        WLS_TRY(run_once(&run, &guess, &outcome, error));
        *settings = outcome.succeeded ? guess : *settings;
    }
    result->output = outcome.output;
    return outcome.succeeded ? WLS_OK : pass_on(&run, &found, error);
}
