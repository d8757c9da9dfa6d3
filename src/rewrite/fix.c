/* Each function is edited alone, within what the module's map allows. But whether the edits keep
 * every address in the file true is measured, not predicted: the new text is read back and
 * compared with the old. Where something has moved that should not, the lines that it spans are
 * frozen, and the functions that had edits there are done again.
 *
 * Each round freezes more lines or lets some function do less, and the last withdraws everything,
 * so the rounds end.
 *
 * A repair must not be refused for what tightening did. So if the two fail together, the repairs
 * are settled alone, and tightening then has frozen lines of its own. */
#include "rewrite/fix.h"

#include "base/jobs.h"
#include "rewrite/moves.h"
#include "rewrite/reach.h"

enum {
    MOST_ROUNDS = 12,
    /* An edit before a span can change the padding within it. From these rounds on, a span that
     * fails is frozen from the start of the file, and then all of the file is. */
    ROUND_TO_FREEZE_FROM_START = 2,
    ROUND_TO_FREEZE_ALL = 4,
};

typedef enum stage {
    BOTH_AT_ONCE,
    REPAIRS_ALONE,
    TIGHTENING_AGAIN,
} stage;

typedef struct fixer {
    const wls_fix_request *request;
    wls_fix *fix;
    wls_arena *keep, *scratch;
    wls_error *error;
    const wls_module *old, *new;
    wls_arena *reading; /* holds `new` */
    wls_module_map map;
    wls_source_edits source;
    wls_workspace *workers;
    unsigned worker_count;
    bool *is_due; /* for each function: it has yet to be edited, or must be again */
    stage stage;
    unsigned failed_measurements; /* in this stage */
} fixer;

static wls_arena *new_arena(wls_arena *owner)
{
    wls_arena *arena = WLS_NEW(owner, wls_arena);
    wls_free_later(owner, arena);
    return arena;
}

/* ---- Starting ---------------------------------------------------------------------------- */

static wls_status expand(fixer *work)
{
    wls_fix *fix = work->fix;
    fix->is_expanded = true;
    WLS_TRY(wls_expand_source(work->scratch, work->old, &fix->edited, work->error));
    return wls_reopen_text(work->scratch, work->request->input, fix->edited, false, &work->old,
                           work->error);
}

/* Plain text has no addresses. If it counts bytes, llvm-mc supplies them, where it can. */
static wls_status make_map(fixer *work, wls_workspace *space)
{
    WLS_TRY(wls_map_module(work->old, &space->loader, work->scratch, &space->scratch, &work->map,
                           work->error));
    if (work->old->object || !work->map.outline.counting_line)
        return WLS_OK;
    const wls_module *assembled;
    if (wls_reopen_text(work->scratch, work->request->input, work->fix->edited, true, &assembled,
                        work->error) != WLS_OK)
        return WLS_OK;
    work->old = assembled;
    return wls_map_module(assembled, &space->loader, work->scratch, &space->scratch, &work->map,
                          work->error);
}

static void start_workers(fixer *work)
{
    work->worker_count = wls_worker_count(work->request->threads, work->old->function_count);
    work->workers = WLS_NEW_ARRAY(work->scratch, wls_workspace, work->worker_count);
    for (wls_workspace *space = work->workers; space < work->workers + work->worker_count;
         space++) {
        space->results = new_arena(work->keep);
        space->loader.thread_count = work->worker_count;
        wls_free_later(work->scratch, &space->keep);
        wls_free_later(work->scratch, &space->scratch);
        wls_free_later(work->scratch, &space->loader.arena);
    }
}

static void select_functions(fixer *work)
{
    wls_fix *fix = work->fix;
    const wls_map *selected = work->request->selected;
    fix->functions = WLS_NEW_RAW(work->keep, wls_function_fix, work->old->function_count);
    work->is_due = WLS_NEW_RAW(work->scratch, bool, work->old->function_count);
    for (uint32_t i = 0; i < work->old->function_count; i++) {
        wls_text name = wls_text_of(work->old->function_names[i]);
        if (selected && wls_map_get(selected, name) == WLS_NONE)
            continue;
        fix->functions[fix->function_count++] = (wls_function_fix){
            .name = wls_string(work->keep, name), .index = i, .scope = WLS_MAY_REPAIR};
    }
}

static wls_status start(fixer *work)
{
    work->fix->edited = work->old->source->text;
    if (work->request->expand && work->old->form == WLS_FORM_MACROS)
        WLS_TRY(expand(work));
    start_workers(work);
    WLS_TRY(make_map(work, work->workers));
    select_functions(work);
    work->source = (wls_source_edits){.options = &work->request->options, .map = &work->map};
    wls_split_lines(work->scratch, work->old->source->text, &work->map.outline,
                    &work->source.lines);
    wls_start_frozen_lines(work->scratch, &work->map, &work->source.frozen);
    work->reading = new_arena(work->scratch);
    return WLS_OK;
}

/* ---- Editing and joining ----------------------------------------------------------------- */

static wls_status edit_function(void *shared, unsigned worker, uint32_t index, wls_error *error)
{
    fixer *work = shared;
    if (!work->is_due[index])
        return WLS_OK;
    work->is_due[index] = false;
    return wls_fix_function(&work->source, &work->workers[worker], &work->fix->functions[index],
                            error);
}

static int compare_first_splices(const void *left, const void *right)
{
    const wls_function_fix *a = *(wls_function_fix *const *)left,
                           *b = *(wls_function_fix *const *)right;
    size_t a_offset = a->patch.splices.items[0].offset, b_offset = b->patch.splices.items[0].offset;
    return a_offset != b_offset ? WLS_ORDER(a_offset, b_offset) : WLS_ORDER(a, b);
}

/* Sections can lay code out in another order than that of its lines. */
static bool lies_in_order(const wls_patch *patch, size_t *reached)
{
    size_t offset = *reached;
    for (uint32_t i = 0; i < patch->splices.count; i++) {
        if (patch->splices.items[i].offset < offset)
            return false;
        offset = patch->splices.items[i].offset + patch->splices.items[i].size;
    }
    *reached = offset;
    return true;
}

static void join_patches(fixer *work)
{
    wls_fix *fix = work->fix;
    WLS_LIST(wls_function_fix *) edited = {0};
    for (uint32_t i = 0; i < fix->function_count; i++)
        if (fix->functions[i].patch.splices.count)
            WLS_PUSH(work->scratch, &edited, &fix->functions[i]);
    WLS_SORT(&edited, compare_first_splices);
    fix->patch.splices.count = fix->patch.changes.count = 0;
    size_t reached = 0;
    for (uint32_t i = 0; i < edited.count; i++) {
        const wls_patch *patch = &edited.items[i]->patch;
        if (!lies_in_order(patch, &reached))
            wls_withdraw_fix(edited.items[i], "was left as it is: its lines are not in one piece");
        for (uint32_t j = 0; j < patch->splices.count; j++) {
            WLS_PUSH(work->keep, &fix->patch.splices, patch->splices.items[j]);
            WLS_PUSH(work->keep, &fix->patch.changes, patch->changes.items[j]);
        }
    }
}

static wls_text spliced_text(wls_arena *arena, const wls_fix *fix)
{
    wls_builder text = {.arena = arena};
    wls_append_spliced(&text, fix->edited, 0, fix->edited.size, fix->patch.splices.items,
                       fix->patch.splices.count);
    const char *data = wls_built(&text);
    return (wls_text){data, text.size};
}

/* ---- Reading back ------------------------------------------------------------------------ */

/* Freezes the spans against the edits of this stage. Makes due the functions that have such edits
 * there, and says whether there are any. */
static bool freeze(fixer *work, const wls_line_spans *spans, wls_obstacle why)
{
    bool is_tightening = work->stage == TIGHTENING_AGAIN, any = false;
    wls_frozen_lines *frozen =
        is_tightening ? &work->source.frozen_for_tightening : &work->source.frozen;
    wls_freeze_lines(frozen, spans, why, work->reading);
    for (uint32_t i = 0; i < work->fix->function_count; i++) {
        const wls_patch *patch = &work->fix->functions[i].patch;
        for (uint32_t j = 0; j < patch->changes.count; j++) {
            const wls_change *change = &patch->changes.items[j];
            if (change->growth && wls_frozen_at(frozen, change->line, change->side) &&
                wls_is_for_tightening(change->reason.purpose) == is_tightening)
                any = work->is_due[i] = true;
        }
    }
    return any;
}

#define WOULD_MOVE "its edits would move something whose address is counted in bytes"

/* Takes back all the edits of this stage. */
static void withdraw_all(fixer *work)
{
    for (uint32_t i = 0; i < work->fix->function_count; i++) {
        wls_function_fix *function = &work->fix->functions[i];
        if (function->patch.splices.count && work->stage == REPAIRS_ALONE) {
            wls_withdraw_fix(function, "was left as it is: " WOULD_MOVE);
        } else if (function->patch.splices.count && function->scope == WLS_MAY_TIGHTEN) {
            function->scope = WLS_MAY_REPAIR;
            function->setback = "was not tightened: " WOULD_MOVE;
            work->is_due[i] = true;
        }
    }
}

static wls_status read_back(fixer *work)
{
    wls_arena_free(work->reading);
    wls_status status =
        wls_reopen_text(work->reading, work->request->input, spliced_text(work->reading, work->fix),
                        work->old->object != NULL, &work->new, work->error);
    if (status == WLS_OK && work->new->function_count != work->old->function_count)
        status = wls_fail(work->error, WLS_ERR_MALFORMED, "it has other functions");
    if (status != WLS_OK && status != WLS_ERR_NO_MEMORY)
        wls_prefix_error(work->error, "the fixed text cannot be read back, and is dropped: ");
    return status;
}

/* Sets `holds` unless some address no longer leads to the same instruction or bytes. */
static wls_status measure(fixer *work, bool *holds)
{
    wls_workspace *space = work->workers;
    wls_module_map new_map;
    WLS_TRY(wls_map_module(work->new, &space->loader, work->reading, &space->scratch, &new_map,
                           work->error));
    wls_line_spans moved = wls_find_moves(work->reading, &work->map, &new_map, &work->fix->patch);
    *holds = moved.count == 0;
    for (bool helps = *holds || work->stage == BOTH_AT_ONCE; !helps; work->failed_measurements++) {
        for (uint32_t i = 0; i < moved.count; i++) {
            if (work->failed_measurements >= ROUND_TO_FREEZE_FROM_START)
                moved.items[i].first = 0;
            if (work->failed_measurements >= ROUND_TO_FREEZE_ALL)
                moved.items[i].end = WLS_NONE;
        }
        helps = freeze(work, &moved, WLS_FIXED_DISTANCE);
        if (!helps && work->failed_measurements >= ROUND_TO_FREEZE_ALL) {
            withdraw_all(work);
            break;
        }
    }
    return WLS_OK;
}

static wls_status confirm_function(void *shared, unsigned worker, uint32_t index, wls_error *error)
{
    fixer *work = shared;
    return wls_confirm_fix(work->new, &work->workers[worker], &work->fix->functions[index],
                           &work->is_due[index], error);
}

/* Sets `holds` if the joined edits can stand. Otherwise the next round will do less. */
static wls_status verify(fixer *work, bool *holds)
{
    wls_fix *fix = work->fix;
    wls_line_spans too_far;
    WLS_TRY(wls_find_far_branches(&work->map, &fix->patch, &work->workers->loader, work->scratch,
                                  &too_far, work->error));
    *holds = too_far.count == 0;
    if (!*holds) {
        if (work->stage != BOTH_AT_ONCE && !freeze(work, &too_far, WLS_OUT_OF_REACH))
            withdraw_all(work);
        return WLS_OK;
    }
    WLS_TRY(read_back(work));
    if (work->old->object)
        WLS_TRY(measure(work, holds));
    if (!*holds)
        return WLS_OK;
    WLS_TRY(
        wls_run_jobs(work->worker_count, fix->function_count, confirm_function, work, work->error));
    *holds = !memchr(work->is_due, true, fix->function_count);
    return WLS_OK;
}

/* Sets `holds` if there are edits, and they can stand. */
static wls_status run_round(fixer *work, bool *holds)
{
    wls_fix *fix = work->fix;
    *holds = false;
    WLS_TRY(
        wls_run_jobs(work->worker_count, fix->function_count, edit_function, work, work->error));
    join_patches(work);
    return fix->patch.splices.count ? verify(work, holds) : WLS_OK;
}

static wls_status run_stage(fixer *work, stage next, bool *holds)
{
    wls_fix *fix = work->fix;
    work->stage = next;
    work->failed_measurements = 0;
    for (uint32_t i = 0; i < fix->function_count; i++) {
        wls_function_fix *function = &fix->functions[i];
        work->is_due[i] = function->scope != WLS_MAY_DO_NOTHING;
        if (work->is_due[i]) {
            function->scope = next == REPAIRS_ALONE ? WLS_MAY_REPAIR : WLS_MAY_TIGHTEN;
            function->setback = NULL;
        }
    }
    int round = 0;
    do {
        if (round++ == MOST_ROUNDS)
            withdraw_all(work);
        WLS_TRY(run_round(work, holds));
    } while (!*holds && fix->patch.splices.count && round <= MOST_ROUNDS && next != BOTH_AT_ONCE);
    return WLS_OK;
}

/* A text that does not read back may be tightening's doing too. */
static bool is_final(const fixer *work, wls_status status, bool holds)
{
    return status == WLS_OK ? holds || work->fix->patch.splices.count == 0
                            : status == WLS_ERR_NO_MEMORY;
}

static wls_status run_stages(fixer *work, bool *holds)
{
    if (!work->request->options.tighten)
        return run_stage(work, REPAIRS_ALONE, holds);
    wls_status status = run_stage(work, BOTH_AT_ONCE, holds);
    if (is_final(work, status, *holds))
        return status;
    WLS_TRY(run_stage(work, REPAIRS_ALONE, holds));
    wls_start_frozen_lines(work->scratch, &work->map, &work->source.frozen_for_tightening);
    status = run_stage(work, TIGHTENING_AGAIN, holds);
    if (is_final(work, status, *holds))
        return status;
    WLS_TRY(run_stage(work, REPAIRS_ALONE, holds));
    for (uint32_t i = 0; i < work->fix->function_count; i++)
        if (!work->fix->functions[i].setback)
            work->fix->functions[i].setback =
                "was not tightened: the tightened text did not read back as it was meant";
    return WLS_OK;
}

wls_status wls_fix_source(const wls_fix_request *request, wls_arena *keep, wls_arena *scratch,
                          wls_fix *fix, const wls_module **result, wls_error *error)
{
    *fix = (wls_fix){0};
    fixer work = {request, fix, keep, scratch, error, .old = request->module};
    bool holds;
    WLS_TRY(start(&work));
    WLS_TRY(run_stages(&work, &holds));
    *result = holds ? work.new : work.old;
    fix->edited.data = wls_string(keep, fix->edited);
    fix->output = holds ? spliced_text(keep, fix) : fix->edited;
    return WLS_OK;
}
