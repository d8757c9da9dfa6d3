/* Pairs the functions of two inputs, compares each pair, and gives out the results. */
#include "api/diff.h"

#include "api/model.h"

/* A function of the old input. */
typedef struct old_function {
    uint32_t module, function;
    uint32_t namesake; /* the next with its name that has no partner yet, or WLS_NONE */
    bool is_paired;
} old_function;

typedef struct pairing {
    waitless_context *context;
    waitless_diff *diff;
    const waitless_input *inputs[WLS_VERSIONS];
    const waitless_analysis *timing;
    wls_analysis_options options; /* from that */
    unsigned flags;
    uint64_t budgets[2]; /* for timing the functions that were edited, and the others */
    wls_arena arena;
    WLS_LIST(old_function) old;
    wls_map by_name;
    /* One module of each input is open at a time, since a library's may not all fit in memory. */
    waitless_module *modules[WLS_VERSIONS];
    size_t functions[WLS_VERSIONS];
} pairing;

/* ---- One pair ---------------------------------------------------------------------------- */

static wls_status time_pair(pairing *pair, const wls_cfg *cfgs, bool unchanged,
                            wls_compared_version *versions)
{
    waitless_context *context = pair->context;
    uint64_t count = (uint64_t)cfgs[WLS_ORIGINAL].function->instruction_count +
                     cfgs[WLS_EDITED].function->instruction_count;
    /* The proof has taken its share of the time for a function that was edited. */
    pair->budgets[false] += unchanged ? WLS_EXECUTIONS_PER_INSTRUCTION * count : count;
    if (pair->flags &
        (WAITLESS_DIFF_NO_TIMING | (unchanged ? WAITLESS_DIFF_NO_TIMING_IF_UNCHANGED : 0)))
        return WLS_OK;
    uint64_t endless = UINT64_MAX;
    wls_speed_job job = {
        .check_options = &context->check,
        .options = &pair->options,
        .budget = pair->flags & WAITLESS_DIFF_FULL_TIMING ? &endless : &pair->budgets[unchanged],
        .keep = &context->keep,
        .scratch = &context->scratch,
        .error = &context->error};
    wls_speed *speeds = WLS_NEW_ARRAY(&context->keep, wls_speed, WLS_VERSIONS);
    wls_status status = wls_measure_speeds(&job, cfgs, unchanged ? 1 : WLS_VERSIONS, speeds);
    if (status == WLS_ERR_LIMIT)
        wls_report_note(pair->diff->all.report,
                        wls_format(&context->scratch, "`%s` was not timed: %s",
                                   cfgs[WLS_EDITED].function->name, context->error.message));
    for (unsigned version = 0; status == WLS_OK && version < WLS_VERSIONS; version++)
        versions[version].speed = &speeds[unchanged ? 0 : version];
    return status == WLS_ERR_LIMIT ? WLS_OK : status;
}

static wls_status note_gap(const pairing *pair, wls_origin origin, wls_status status)
{
    if (status == WLS_ERR_NO_MEMORY)
        return status;
    wls_report_function_gap(pair->diff->all.report, origin, &pair->context->error);
    return WLS_OK;
}

static wls_status compare_pair(waitless_context *context, void *arguments)
{
    pairing *pair = arguments;
    wls_compare_options options = {.assume_no_alias = pair->flags & WAITLESS_DIFF_ASSUME_NO_ALIAS,
                                   .assume_no_fences = pair->flags & WAITLESS_DIFF_ASSUME_NO_FENCES,
                                   .check = context->check};
    wls_compared_version versions[WLS_VERSIONS] = {0};
    wls_cfg cfgs[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const waitless_module *module = pair->modules[version];
        wls_origin *origin = &versions[version].origin;
        WLS_TRY(wls_origin_of(context, module, pair->functions[version], origin));
        context->loader.keeps_operations = version == WLS_EDITED;
        wls_status status =
            wls_prepare_selected(context, module, pair->functions[version], &cfgs[version]);
        if (status != WLS_OK)
            return note_gap(pair, *origin, status);
        versions[version].function = cfgs[version].function;
        options.modules[version] = origin->module;
        options.function_indexes[version] = origin->function_index;
    }
    bool unchanged = wls_is_unchanged(&cfgs[WLS_ORIGINAL], &cfgs[WLS_EDITED], &context->scratch);
    wls_findings findings[WLS_VERSIONS] = {0};
    /* Its callers or callees may have been edited. */
    bool is_checked = !unchanged || cfgs[WLS_EDITED].function->call_count;
    for (unsigned version = 0; version < WLS_VERSIONS && is_checked; version++) {
        wls_status status =
            wls_check_selected(context, pair->modules[version], &cfgs[version], &findings[version]);
        if (status != WLS_OK)
            return note_gap(pair, versions[version].origin, status);
    }
    wls_comparison comparison;
    wls_compare_with_findings((const wls_cfg *[]){&cfgs[WLS_ORIGINAL], &cfgs[WLS_EDITED]}, findings,
                              &options, &context->keep, &context->scratch, &comparison);
    WLS_TRY(time_pair(pair, cfgs, unchanged, versions));
    wls_report_comparison(&pair->diff->all, versions, &comparison, unchanged, &context->scratch);
    return WLS_OK;
}

/* ---- Pairing ----------------------------------------------------------------------------- */

static bool has_one_module_each(const pairing *pair)
{
    return waitless_module_count(pair->inputs[WLS_ORIGINAL]) == 1 &&
           waitless_module_count(pair->inputs[WLS_EDITED]) == 1;
}

/* A bundle has the same names once for each chip. */
static wls_text name_in(pairing *pair, unsigned version, size_t function)
{
    const waitless_module *module = pair->modules[version];
    const char *chip = has_one_module_each(pair) ? "" : module->module->target.processor->name;
    return wls_text_of(wls_format(
        &pair->arena, "%s %s", chip,
        wls_lasting_name(&pair->arena, module->module, module->selected.items[function])));
}

static wls_status list_old_module(waitless_context *context, void *arguments)
{
    (void)context;
    pairing *pair = arguments;
    const waitless_module *module = pair->modules[WLS_ORIGINAL];
    for (uint32_t i = module->selected.count; i-- > 0;) {
        uint32_t *first = wls_map_at(&pair->arena, &pair->by_name, name_in(pair, WLS_ORIGINAL, i));
        WLS_PUSH(&pair->arena, &pair->old, (old_function){module->index, i, *first, false});
        *first = pair->old.count - 1;
    }
    return WLS_OK;
}

static waitless_status open_module(pairing *pair, unsigned version, size_t index)
{
    waitless_module **module = &pair->modules[version];
    if (*module && (*module)->index == index)
        return WAITLESS_OK;
    waitless_module_free(*module);
    return waitless_open_module(pair->context, pair->inputs[version], index, module);
}

/* Leaves the module NULL if it does not open. With no other module, that fails the whole diff. */
static waitless_status open_or_note(pairing *pair, unsigned version, size_t index)
{
    waitless_status status = open_module(pair, version, index);
    if (status == WAITLESS_OK || waitless_module_count(pair->inputs[version]) == 1)
        return status;
    return waitless_report_failure(pair->context, &pair->diff->report, pair->inputs[version]->name,
                                   status);
}

typedef struct lookup {
    pairing *pair;
    unsigned version;      /* that has the function in hand */
    old_function *partner; /* of a new one, or NULL */
} lookup;

/* Finds its partner, or else records it as alone. */
static wls_status look_up(waitless_context *context, void *arguments)
{
    lookup *request = arguments;
    pairing *pair = request->pair;
    unsigned version = request->version;
    if (version == WLS_EDITED) {
        uint32_t *first = wls_map_at(&pair->arena, &pair->by_name,
                                     name_in(pair, version, pair->functions[version]));
        bool is_only = has_one_module_each(pair) && pair->old.count == 1 &&
                       waitless_function_count(pair->modules[version]) == 1;
        if (is_only || *first != WLS_NONE) {
            request->partner = &pair->old.items[is_only ? 0 : *first];
            request->partner->is_paired = true;
            *first = request->partner->namesake;
            return WLS_OK;
        }
    }
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, pair->modules[version], pair->functions[version], &origin));
    wls_report_lone_function(&pair->diff->all, origin, version);
    return WLS_OK;
}

static waitless_status select_old(pairing *pair, const old_function *old)
{
    pair->functions[WLS_ORIGINAL] = old->function;
    return open_module(pair, WLS_ORIGINAL, old->module);
}

static waitless_status compare_function(pairing *pair, size_t function)
{
    lookup request = {.pair = pair, .version = WLS_EDITED};
    pair->functions[WLS_EDITED] = function;
    waitless_status status = wls_call(pair->context, look_up, &request);
    if (status != WAITLESS_OK || !request.partner)
        return status;
    status = select_old(pair, request.partner);
    if (status == WAITLESS_OK)
        status = wls_call(pair->context, compare_pair, pair);
    pair->context->loader.keeps_operations = false;
    return status;
}

static wls_status start(waitless_context *context, void *arguments)
{
    (void)context;
    pairing *pair = arguments;
    if (pair->timing)
        pair->options = wls_copy_timing_options(pair->timing, &pair->arena);
    return WLS_OK;
}

static wls_status finish(waitless_context *context, void *arguments)
{
    const pairing *pair = arguments;
    wls_comparisons *all = &pair->diff->all;
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        all->files[version] =
            wls_printable_or_null(&all->report->arena, pair->inputs[version]->name);
    for (uint32_t i = 0; i < pair->options.trip_counts.count; i++)
        if (!pair->options.trip_counts.items[i].used)
            wls_report_note(all->report, wls_format(&context->scratch,
                                                    "no loop that was timed has the label `%s`",
                                                    pair->options.trip_counts.items[i].label));
    wls_settle_comparisons(all);
    return WLS_OK;
}

/* The old functions are listed last first, so that each chain of namesakes starts with the first.
 */
static waitless_status compare_inputs(pairing *pair)
{
    waitless_status status = wls_call(pair->context, start, pair);
    for (size_t i = waitless_module_count(pair->inputs[WLS_ORIGINAL]);
         status == WAITLESS_OK && i-- > 0;) {
        status = open_or_note(pair, WLS_ORIGINAL, i);
        if (status == WAITLESS_OK && pair->modules[WLS_ORIGINAL])
            status = wls_call(pair->context, list_old_module, pair);
    }
    for (size_t i = 0; status == WAITLESS_OK && i < waitless_module_count(pair->inputs[WLS_EDITED]);
         i++) {
        status = open_or_note(pair, WLS_EDITED, i);
        size_t count =
            pair->modules[WLS_EDITED] ? waitless_function_count(pair->modules[WLS_EDITED]) : 0;
        for (size_t function = 0; status == WAITLESS_OK && function < count; function++)
            status = compare_function(pair, function);
    }
    for (uint32_t i = pair->old.count; status == WAITLESS_OK && i-- > 0;) {
        if (pair->old.items[i].is_paired)
            continue;
        status = select_old(pair, &pair->old.items[i]);
        if (status == WAITLESS_OK)
            status =
                wls_call(pair->context, look_up, &(lookup){.pair = pair, .version = WLS_ORIGINAL});
    }
    return status == WAITLESS_OK ? wls_call(pair->context, finish, pair) : status;
}

waitless_status waitless_diff_inputs(waitless_context *context, const waitless_input *old_input,
                                     const waitless_input *new_input,
                                     const waitless_analysis *timing, unsigned flags,
                                     waitless_diff **diff)
{
    *diff = NULL;
    if (flags >= 2 * WAITLESS_DIFF_FULL_TIMING)
        return wls_fail(&context->error, WAITLESS_BAD_USAGE, "diff has no flags %#x", flags);
    pairing pair = {.context = context,
                    .diff = wls_try_new_object(context, sizeof **diff),
                    .inputs = {old_input, new_input},
                    .timing = timing,
                    .flags = flags,
                    .budgets = {WLS_SPARE_EXECUTIONS, WLS_SPARE_EXECUTIONS / 2}};
    if (!pair.diff)
        return WAITLESS_NO_MEMORY;
    pair.diff->all.report = &pair.diff->report.report;
    waitless_status status = compare_inputs(&pair);
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        waitless_module_free(pair.modules[version]);
    wls_arena_free(&pair.arena);
    *diff = wls_object_unless_failed(status, pair.diff);
    return status;
}

/* ---- Reading and writing ----------------------------------------------------------------- */

void waitless_diff_free(waitless_diff *diff)
{
    wls_free_object(diff);
}

const waitless_function_diff *waitless_diff_function(const waitless_diff *diff, size_t index)
{
    return index < diff->all.functions.count ? &diff->all.functions.items[index]->diff : NULL;
}

waitless_report *waitless_diff_report(waitless_diff *diff)
{
    return &diff->report;
}

int waitless_diff_verdict(const waitless_diff *diff)
{
    if (diff->all.report->summary.unreadable)
        return 2;
    if (wls_count_not_same(&diff->all))
        return 1;
    return wls_compared_everything(&diff->all) ? 0 : 3;
}

bool waitless_diff_is_same(const waitless_diff *diff)
{
    return waitless_diff_verdict(diff) == 0;
}

typedef struct write_request {
    const wls_comparisons *all;
    waitless_format format;
} write_request;

static wls_status write_diff(waitless_context *context, wls_writer *writer, const void *subject)
{
    const write_request *request = subject;
    if (request->format == WAITLESS_FORMAT_TEXT)
        wls_write_comparisons_text(writer, request->all);
    else if (request->format == WAITLESS_FORMAT_JSON)
        wls_write_comparisons_json(writer, request->all);
    else
        return wls_fail(&context->error, WLS_ERR_USAGE, "a diff cannot be written in that format");
    return WLS_OK;
}

waitless_status waitless_diff_write(waitless_context *context, const waitless_diff *diff,
                                    waitless_format format, waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_diff, &(write_request){&diff->all, format}, sink, user);
}
