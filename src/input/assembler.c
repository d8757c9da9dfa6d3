#include "input/assembler.h"

#include "input/llvm.h"
#include "input/process.h"

#include <ctype.h>

typedef struct assembly_run {
    wls_arena *arena;
    const wls_macro_source *source;
    const wls_input_options *options;
    const char *program;
    int *inputs;
    bool as_text;
} assembly_run;

static const char *feature(wls_setting setting, const char *on, const char *off)
{
    return setting == WLS_ON ? on : setting == WLS_OFF ? off : "";
}

static const char *features_of(wls_arena *arena, const wls_assembler_settings *settings)
{
    const wls_target *target = &settings->target;
    return wls_format(arena, "-mattr=%s%s%s%s", wls_wave_feature(target->wave_size),
                      target->processor->has_xnack ? feature(target->xnack, ",+xnack", ",-xnack")
                                                   : "",
                      feature(target->sramecc, ",+sramecc", ",-sramecc"),
                      feature(settings->true16, ",+real-true16", ",-real-true16"));
}

static wls_status run_once(const assembly_run *run, const wls_assembler_settings *settings,
                           wls_outcome *outcome, wls_error *error)
{
    wls_arena *arena = run->arena;
    const wls_input_options *options = run->options;
    const char *fixed[] = {
        run->program,
        "-triple=amdgcn-amd-amdhsa",
        wls_format(arena, "-mcpu=%s", settings->target.processor->llvm_name),
        features_of(arena, settings),
        "--no-warn",
        run->as_text ? "-filetype=asm" : "-filetype=obj",
        /* For an include whose name a macro builds. */
        wls_format(arena, "-I=%s/", wls_directory_of(arena, run->source->sources.items[0].name)),
    };
    WLS_LIST(const char *) arguments = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(fixed); i++)
        WLS_PUSH(arena, &arguments, fixed[i]);
    WLS_PUSH(arena, &arguments, run->as_text ? "--show-encoding" : "--save-temp-labels");
    for (uint32_t i = 0; i < options->include_directories.count; i++)
        WLS_PUSH(arena, &arguments,
                 wls_format(arena, "-I=%s", options->include_directories.items[i]));
    for (uint32_t i = 0; i < options->symbols.count; i++)
        WLS_PUSH(arena, &arguments, wls_format(arena, "--defsym=%s", options->symbols.items[i]));
    WLS_PUSH(arena, &arguments, NULL);
    wls_command command = {arguments.items, run->inputs, (int)run->source->files.count};
    wls_status status = wls_run_assembler(arena, &command, outcome, error);
    if (status == WLS_OK && wls_text_contains(outcome->messages, WLS_UNKNOWN_CHIP_WARNING))
        status = wls_fail_on_chip(&settings->target, error);
    if (status != WLS_OK)
        wls_prefix_error(error, "%s: ", run->source->sources.items[0].name);
    return status;
}

/* ---- The assembler's messages ---- */

static uint64_t take_number(wls_text *text)
{
    uint64_t number = 0;
    for (; text->size && isdigit((uint8_t)text->data[0]); *text = wls_text_after(*text, 1))
        number = WLS_MIN(number * 10 + (uint64_t)(text->data[0] - '0'), UINT32_MAX);
    return number;
}

/* The user's "file:line" for a message about one of the files that we prepared; else NULL. */
static const char *place_of(const assembly_run *run, wls_text message)
{
    uint64_t index = 0;
    if (wls_text_starts_with(message, WLS_INCLUDE_PATH)) {
        message = wls_text_after(message, strlen(WLS_INCLUDE_PATH));
        index = take_number(&message) - WLS_INCLUDE_DESCRIPTOR_OFFSET;
    } else if (wls_text_starts_with(message, "<stdin>")) {
        message = wls_text_after(message, strlen("<stdin>"));
    } else {
        return NULL;
    }
    if (index >= run->source->files.count || !wls_text_starts_with(message, ":"))
        return NULL;
    message = wls_text_after(message, 1);
    const wls_marked_file *file = &run->source->files.items[index];
    uint64_t line = take_number(&message);
    if (line == 0 || file->lines.count == 0)
        return NULL;
    return wls_format(run->arena, "%s:%u", run->source->sources.items[index].name,
                      file->lines.items[WLS_MIN(line, file->lines.count) - 1]);
}

typedef struct complaint {
    const char *place;
    wls_text message, statement;
} complaint;

/* The first error. One in a macro has no place of its own, but the notes after it do. */
static complaint first_complaint(const assembly_run *run, wls_text messages)
{
    static const char word[] = "error: ";
    complaint found = {.message = wls_text_of("llvm-mc crashed"), .statement = wls_text_of("")};
    bool seen = false;
    for (wls_text line; !found.place && wls_next_line(&messages, &line);) {
        const char *at = memmem(line.data, line.size, word, strlen(word));
        if (!at && !seen &&
            (wls_text_starts_with(line, "LLVM ERROR: ") ||
             wls_text_contains(line, "Unknown command")))
            found.message = line;
        if (at && seen)
            break;
        if (at) {
            found.message = wls_text_between(at + strlen(word), line.data + line.size);
            if (!wls_text_starts_with(line, "<unknown>"))
                wls_next_line(&messages, &found.statement);
        }
        seen |= at != NULL;
        found.place = seen ? place_of(run, line) : NULL;
    }
    return found;
}

static wls_status pass_on(const assembly_run *run, const complaint *found, wls_error *error)
{
    const char *place = found->place ? found->place : run->source->sources.items[0].name;
    if (wls_text_starts_with(found->message, WLS_LIMIT_MESSAGE))
        return wls_fail(error, WLS_ERR_LIMIT, "%s: %.*s", place, WLS_SHOW(found->message));
    const char *advice = wls_text_contains(found->message, "include file")
                             ? "; give its directory with -I"
                         : wls_text_contains(found->message, "absolute expression")
                             ? "; if a symbol is missing, give it with --defsym NAME=N"
                             : "";
    wls_text statement = wls_text_trim(found->statement);
    statement.size = wls_text_starts_with(statement, ".error") ? 0 : WLS_MIN(statement.size, 200);
    return wls_fail(error, WLS_ERR_MALFORMED, "%s: llvm-mc says: %.*s%s%.*s%s%s", place,
                    WLS_SHOW(found->message), statement.size ? " (in `" : "", WLS_SHOW(statement),
                    statement.size ? "`)" : "", advice);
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
                        bool as_text, wls_bytes *output, wls_error *error)
{
    const unsigned guesses = 6;
    assembly_run run = {arena, source, options, .as_text = as_text};
    run.inputs = WLS_NEW_ARRAY(arena, int, source->files.count);
    WLS_TRY(wls_find_assembler(arena, &run.program, error));
    for (uint32_t i = 0; i < source->files.count; i++) {
        const wls_builder *text = &source->files.items[i].text;
        WLS_TRY(
            wls_new_memory_file(arena, (wls_text){text->data, text->size}, &run.inputs[i], error));
    }
    wls_outcome outcome;
    WLS_TRY(run_once(&run, settings, &outcome, error));
    complaint found = first_complaint(&run, outcome.messages);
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
    *output = outcome.output;
    return outcome.succeeded ? WLS_OK : pass_on(&run, &found, error);
}
