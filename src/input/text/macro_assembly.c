#include "input/text/macro_assembly.h"

#include "input/input_limits.h"
#include "input/text/assembly_lexer.h"
#include "input/text/assembly_target.h"
#include "input/text/unknown_instruction.h"

enum {
    MOST_RUNS = WLS_MAX_INCLUDED_FILES + 8, /* one for each fact that can be learnt */
    MOST_UNKNOWN_MNEMONICS = 100,
};

typedef struct attempt {
    wls_arena *keep; /* for the facts, which outlast the run that showed them */
    wls_macro_assembly *assembly;
    wls_assembled result;
    bool target_is_a_guess;
    bool learnt;
} attempt;

static wls_text kept(const attempt *run, wls_text text)
{
    return (wls_text){wls_string(run->keep, text), text.size};
}

/* A file whose target lies under a condition is run for any chip at first, to reach its probe. */
static wls_status choose_settings(attempt *run, const wls_input_options *options, wls_error *error)
{
    const wls_macro_source *prepared = &run->assembly->prepared;
    wls_assembler_settings *settings = &run->assembly->settings;
    *settings = (wls_assembler_settings){.wave_size_is_known = options->wave_size != 0};
    wls_text stated = prepared->target.size ? prepared->target : prepared->other_target;
    run->target_is_a_guess = !stated.size && !options->target.processor && prepared->probes_target;
    if (run->target_is_a_guess) {
        if (wls_parse_target(prepared->possible_target, &settings->target, error) == WLS_OK)
            return WLS_OK;
        return wls_parse_target(wls_text_of("gfx900"), &settings->target, error);
    }
    WLS_TRY(wls_choose_text_target(stated, 0, options, &settings->target, error));
    unsigned wave_size = prepared->wave_size;
    run->assembly->is_inferred_wave64 = !wave_size && !options->wave_size &&
                                        prepared->shows_wave64 && settings->target.wave_size == 32;
    wls_error ignored;
    if (wave_size || run->assembly->is_inferred_wave64)
        (void)wls_set_wave_size(&settings->target, wave_size ? wave_size : 64, &ignored);
    return WLS_OK;
}

static bool has_include(const wls_macro_facts *facts, wls_text probe)
{
    for (uint32_t i = 0; i < facts->includes.count; i++)
        if (wls_text_equal(facts->includes.items[i], probe))
            return true;
    return false;
}

static wls_status learn_target(attempt *run, wls_text name, wls_error *error)
{
    const wls_macro_source *prepared = &run->assembly->prepared;
    if (prepared->target.size)
        return wls_fail(error, WLS_ERR_UNSUPPORTED,
                        "%s: it names two targets, `%.*s` and `%.*s`; give each its own file",
                        prepared->sources.items[0].name, WLS_SHOW(prepared->target),
                        WLS_SHOW(name));
    run->assembly->facts.target = name;
    run->learnt = name.size > 0;
    return WLS_OK;
}

/* Only what is new counts as learnt, so that the runs come to an end. */
static wls_status learn_from_probe(attempt *run, wls_text probe, wls_error *error)
{
    wls_macro_facts *facts = &run->assembly->facts;
    wls_text text = kept(run, wls_text_trim(wls_text_after(probe, 1)));
    switch (probe.data[0] - '0') {
    case WLS_PROBE_INCLUDE:
        run->learnt = !has_include(facts, text);
        WLS_PUSH(run->keep, &facts->includes, text);
        return WLS_OK;
    case WLS_PROBE_TARGET:
        return learn_target(run, wls_take_symbol(&text), error);
    case WLS_PROBE_OTHER_TARGET:
        run->learnt = facts->other_target.size == 0;
        facts->other_target = wls_take_symbol(&text);
        return WLS_OK;
    default:
        run->learnt = !facts->shows_wave64;
        facts->shows_wave64 = true;
        return WLS_OK;
    }
}

static bool has_mnemonic(const wls_macro_facts *facts, wls_text mnemonic)
{
    for (uint32_t i = 0; i < facts->unknown_statements.count; i++) {
        wls_text statement = facts->unknown_statements.items[i];
        if (wls_text_equal(wls_take_symbol(&statement), mnemonic))
            return true;
    }
    return false;
}

/* Any other unknown word is more likely a macro that was never defined, and then the text that it
 * stands for could be anything. */
static void learn_unknown_mnemonics(attempt *run)
{
    wls_macro_facts *facts = &run->assembly->facts;
    for (uint32_t i = 0; i < run->result.unknown_statements.count; i++) {
        wls_text statement = run->result.unknown_statements.items[i], operands = statement;
        wls_text mnemonic = wls_take_symbol(&operands);
        if (!wls_looks_like_mnemonic(mnemonic) || has_mnemonic(facts, mnemonic) ||
            facts->unknown_statements.count == MOST_UNKNOWN_MNEMONICS)
            continue;
        WLS_PUSH(run->keep, &facts->unknown_statements, kept(run, statement));
        run->learnt = true;
    }
}

static wls_status learn(attempt *run, wls_error *error)
{
    wls_text first = {0};
    for (uint32_t i = 0; i < run->result.probes.count; i++)
        if (first.size == 0 || run->result.probes.items[i].data[0] < first.data[0])
            first = run->result.probes.items[i];
    if (first.size)
        return learn_from_probe(run, first, error);
    learn_unknown_mnemonics(run);
    return WLS_OK;
}

static wls_status run_once(wls_arena *arena, const wls_source *source,
                           const wls_input_options *options, attempt *run, wls_error *error)
{
    wls_macro_assembly *assembly = run->assembly;
    WLS_TRY(wls_prepare_macro_source(arena, source, options, &assembly->facts, true,
                                     &assembly->prepared, error));
    wls_status status = choose_settings(run, options, error);
    if (status != WLS_OK) {
        wls_prefix_error(error, "%s: ", source->name);
        return status;
    }
    status = wls_assemble(arena, &assembly->prepared, options, &assembly->settings, false,
                          &run->result, error);
    if (run->target_is_a_guess && run->result.probes.count == 0 && status == WLS_OK)
        return wls_fail(error, WLS_ERR_USAGE,
                        "%s: no `.amdgcn_target` line is reached; name the chip with --target",
                        source->name);
    if (status != WLS_OK)
        WLS_TRY(learn(run, error));
    return status;
}

wls_status wls_assemble_macros(wls_arena *arena, const wls_source *source,
                               const wls_input_options *options, wls_macro_assembly *assembly,
                               wls_error *error)
{
    *assembly = (wls_macro_assembly){0};
    wls_arena *keep = WLS_NEW(arena, wls_arena);
    wls_free_later(arena, keep);
    wls_arena_mark mark = wls_arena_save(arena);
    for (unsigned runs = 1;; runs++) {
        attempt run = {.keep = keep, .assembly = assembly};
        wls_status status = run_once(arena, source, options, &run, error);
        assembly->object = run.result.output;
        assembly->is_inferred_wave64 &= assembly->settings.target.wave_size == 64;
        if (!run.learnt || runs == MOST_RUNS)
            return status;
        wls_arena_restore(arena, mark);
    }
}
