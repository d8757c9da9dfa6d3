#include "rewrite/function_fix.h"

#include "analysis/links.h"
#include "base/bits.h"
#include "base/hash.h"
#include "rewrite/layout.h"
#include "rewrite/repair.h"
#include "rewrite/tighten.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

/* A hash of a function's own instructions, their waits and where each branch goes. It leaves s_nop
 * out, since the assembler pads with it. */
static uint64_t shape_of(const wls_function *function, wls_arena *scratch)
{
    uint32_t count = wls_own_instruction_count(function);
    uint32_t *rank = WLS_NEW_ARRAY(scratch, uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        rank[i + 1] = rank[i] + (wls_operation_at(function, i)->mnemonic != WLS_OP_S_NOP);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        const wls_wait *wait = instruction->operation->wait;
        if (rank[i + 1] == rank[i])
            continue;
        hash = mix(hash, instruction->operation->mnemonic);
        if (wait)
            hash = mix(mix(hash, wait->counters), wls_hash(wait->count, sizeof wait->count));
        if (instruction->target != WLS_NONE)
            hash = mix(hash, rank[WLS_MIN(instruction->target, count)]);
    }
    for (uint32_t i = 0; i < function->jump_count && function->jumps[i].from < count; i++)
        hash = mix(mix(hash, rank[function->jumps[i].from]),
                   rank[WLS_MIN(function->jumps[i].to, count)]);
    return hash;
}

/* The s_nops that align code are wait states, but any edit above them changes how many there are.
 * So they are taken out, and the rest keep their addresses. */
static wls_draft without_padding(const wls_cfg *cfg, const uint64_t *padding, wls_arena *keep,
                                 wls_arena *scratch)
{
    wls_draft padded = {.cfg = *cfg};
    if (!padding)
        return padded;
    wls_edits edits = wls_new_edits(scratch, &padded);
    /* The last stays, since a function cannot be empty. */
    for (uint32_t i = 0, last = wls_own_instruction_count(cfg->function) - 1;
         i < cfg->function->instruction_count - 1; i++)
        if (wls_has_bit(padding, i) && i != last)
            wls_replace(&edits, i, NULL, NULL);
    const wls_draft *bare = wls_apply_edits(&edits, keep, scratch);
    const wls_function *function = bare->cfg.function;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        function->instructions[i].address =
            cfg->function->instructions[bare->lineage[i].original].address;
    return (wls_draft){.cfg = bare->cfg};
}

/* Each copy of a repeat's body may be refused the same thing. */
static bool repeats_last(const wls_function_fix *result, const wls_refusal *refusal)
{
    if (result->refusals.count == 0)
        return false;
    const wls_refusal *last = &result->refusals.items[result->refusals.count - 1];
    return last->line == refusal->line && strcmp(last->file, refusal->file) == 0 &&
           strcmp(last->needs, refusal->needs) == 0;
}

static void keep_refusals(wls_arena *arena, const wls_editor *editor, wls_function_fix *result)
{
    for (uint32_t i = 0; i < editor->refusals.count; i++) {
        wls_refusal refusal = editor->refusals.items[i];
        if (repeats_last(result, &refusal))
            continue;
        refusal.file = wls_string(arena, wls_text_of(refusal.file));
        refusal.needs = wls_string(arena, wls_text_of(refusal.needs));
        WLS_PUSH(arena, &result->refusals, refusal);
    }
}

static wls_status prepare(const wls_module *module, uint32_t index, wls_workspace *space,
                          wls_cfg *cfg, wls_error *error)
{
    wls_arena_reset(&space->keep);
    wls_arena_reset(&space->scratch);
    return wls_prepare_function(module, index, &space->loader, &space->keep, &space->scratch, cfg,
                                error);
}

/* Tightening removes what it sees no need for, so it must see all the code. */
static wls_status tighten(const wls_editor *editor, const wls_draft **draft)
{
    const wls_function *function = editor->original->cfg.function;
    if (wls_is_borrowed(function, function->instruction_count - 1))
        return wls_fail(editor->error, WLS_ERR_UNSUPPORTED,
                        "it branches or runs into another function");
    if (editor->ways_in.conditional_line)
        return wls_fail(
            editor->error, WLS_ERR_UNSUPPORTED,
            "other symbols could give it other code at line %u, which may need its waits",
            editor->ways_in.conditional_line);
    return wls_tighten(editor, draft);
}

wls_status wls_fix_function(const wls_source_edits *source, wls_workspace *space,
                            wls_function_fix *result, wls_error *error)
{
    const wls_module *module = source->map->module;
    wls_arena *keep = &space->keep, *scratch = &space->scratch;
    result->patch = (wls_patch){0};
    result->refusals.count = 0;
    wls_cfg cfg;
    wls_status status = prepare(module, result->index, space, &cfg, error);
    if (status != WLS_OK || result->scope == WLS_MAY_DO_NOTHING)
        return status == WLS_ERR_NO_MEMORY ? status : WLS_OK;

    wls_function_settings settings = wls_settings_for_function(
        keep, source->options->settings, result->name, source->options->levels);
    if (settings.launch) {
        wls_function *launched = WLS_COPY(keep, wls_function, cfg.function, 1);
        launched->launch_options = settings.launch;
        cfg.function = launched;
    }
    const uint64_t *padding = wls_find_padding(keep, module, result->index, cfg.function);
    const wls_draft original = without_padding(&cfg, padding, keep, scratch), *draft = &original;
    const wls_function *function = original.cfg.function;
    wls_editor editor = {.original = &original,
                         .source = source,
                         .options = source->options->check,
                         .levels = settings.levels,
                         .comments = &(wls_source_lines){.function = function, .arena = keep},
                         .wait_forms = WLS_NEW_ARRAY(keep, wls_wait_form, WLS_WAIT_FORMS),
                         .keep = keep,
                         .scratch = scratch,
                         .error = error};
    editor.options.repairing = editor.options.terse = true;
    wls_freeze_distances(&editor);
    if (wls_repair(&editor, &draft) != WLS_OK) {
        result->setback = wls_format(space->results, "was left as it is: %s", error->message);
        return WLS_OK;
    }
    keep_refusals(space->results, &editor, result);
    if (result->scope == WLS_MAY_TIGHTEN) {
        editor.is_tightening = true;
        editor.is_movable = WLS_NEW_ARRAY(keep, wls_setting, function->instruction_count);
        editor.ways_in = wls_find_ways_in(source->map, result->index, &original.cfg, keep);
        result->has_conditions = editor.ways_in.conditional_line;
        if (tighten(&editor, &draft) != WLS_OK)
            result->setback = wls_format(space->results, "was not tightened: %s", error->message);
    }
    if (draft != &original) {
        wls_splice_draft(&source->lines, function, draft, space->results, scratch, &result->patch);
        result->shape = shape_of(draft->cfg.function, scratch);
    }
    return WLS_OK;
}

void wls_withdraw_fix(wls_function_fix *result, const char *setback)
{
    result->patch = (wls_patch){0};
    result->scope = WLS_MAY_DO_NOTHING;
    result->setback = setback;
}

#define NOT_AS_MEANT "the edited text would not be the code that was meant"

wls_status wls_confirm_fix(const wls_module *read_back, wls_workspace *space,
                           wls_function_fix *result, bool *is_due, wls_error *error)
{
    if (result->patch.splices.count == 0)
        return WLS_OK;
    wls_cfg cfg;
    wls_status status = prepare(read_back, result->index, space, &cfg, error);
    if (status == WLS_ERR_NO_MEMORY ||
        (status == WLS_OK && shape_of(cfg.function, &space->scratch) == result->shape))
        return status;
    *is_due = true;
    result->scope--;
    result->setback = result->scope == WLS_MAY_REPAIR ? "was not tightened: " NOT_AS_MEANT
                                                      : "was left as it is: " NOT_AS_MEANT;
    return WLS_OK;
}
