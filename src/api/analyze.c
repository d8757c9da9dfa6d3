/* Timing functions into an analysis, and reading and writing the results. */
#include "api/model.h"

#include "base/printable.h"
#include "report/analysis.h"
#include "timing/region.h"

#include <inttypes.h>

_Static_assert(WAITLESS_MOST_WAVES == WLS_MOST_WAVES, "the public limit is the simulator's");

/* One result as the public header shows it. */
typedef struct published {
    waitless_timing timing;
    waitless_loop_timing *loops;
    waitless_instruction_timing *instructions;
} published;

struct waitless_analysis {
    wls_arena arena;
    const waitless_model *model;
    wls_analysis_options options;
    wls_region lines; /* zeros if none are selected */
    const char *region;
    wls_analyses all;
    WLS_LIST(const published *) published; /* one for each of all.results */
    bool is_incomplete;                    /* memory ran out */
};

/* ---- Settings ---------------------------------------------------------------------------- */

waitless_status waitless_analysis_new(waitless_context *context, const waitless_model *model,
                                      waitless_analysis **analysis)
{
    *analysis = wls_try_new_object(context, sizeof **analysis);
    if (!*analysis)
        return WAITLESS_NO_MEMORY;
    (*analysis)->model = model;
    return WAITLESS_OK;
}

void waitless_analysis_free(waitless_analysis *analysis)
{
    wls_free_object(analysis);
}

waitless_status waitless_analysis_set(waitless_context *context, waitless_analysis *analysis,
                                      waitless_analysis_option option, uint64_t value)
{
    static const uint64_t most[] = {
        [WAITLESS_WAVES] = WAITLESS_MOST_WAVES,
        [WAITLESS_ITERATIONS] = WAITLESS_MOST_TRIPS,
        [WAITLESS_SHORTEST_PATH] = 1,
        [WAITLESS_FIRST_LINE] = UINT32_MAX,
        [WAITLESS_LAST_LINE] = UINT32_MAX,
        [WAITLESS_VIEWS] = WAITLESS_VIEW_LISTING | WAITLESS_VIEW_TIMELINE,
    };
    if ((size_t)option >= WLS_COUNT_OF(most) || value > most[option])
        return wls_fail(&context->error, WAITLESS_BAD_USAGE,
                        "analysis option %d cannot be %" PRIu64, option, value);
    switch (option) {
    case WAITLESS_WAVES:
        analysis->options.waves = (uint32_t)value;
        break;
    case WAITLESS_ITERATIONS:
        analysis->options.iterations = value;
        break;
    case WAITLESS_SHORTEST_PATH:
        analysis->options.shortest = value;
        break;
    case WAITLESS_FIRST_LINE:
        analysis->lines.first_line = (uint32_t)value;
        break;
    case WAITLESS_LAST_LINE:
        analysis->lines.last_line = (uint32_t)value;
        break;
    case WAITLESS_VIEWS:
        analysis->all.shows_listing = value & WAITLESS_VIEW_LISTING;
        analysis->options.timeline = value & WAITLESS_VIEW_TIMELINE;
        break;
    }
    return WAITLESS_OK;
}

typedef struct naming {
    waitless_analysis *analysis;
    const char *name;
    const char **place; /* for a copy of the name */
    uint64_t trips;
} naming;

static wls_status keep_name(waitless_context *context, void *arguments)
{
    (void)context;
    const naming *request = arguments;
    *request->place = wls_string(&request->analysis->arena, wls_text_of(request->name));
    return WLS_OK;
}

waitless_status waitless_analysis_select_loop(waitless_context *context,
                                              waitless_analysis *analysis, const char *label)
{
    return wls_call(context, keep_name, &(naming){analysis, label, &analysis->options.loop, 0});
}

waitless_status waitless_analysis_select_region(waitless_context *context,
                                                waitless_analysis *analysis, const char *name)
{
    return wls_call(context, keep_name, &(naming){analysis, name, &analysis->region, 0});
}

static wls_status add_trip_count(waitless_context *context, void *arguments)
{
    const naming *request = arguments;
    wls_arena *arena = &request->analysis->arena;
    if (request->trips < 1 || request->trips > WAITLESS_MOST_TRIPS)
        return wls_fail(&context->error, WLS_ERR_USAGE, "a loop has from 1 to %d trips",
                        WAITLESS_MOST_TRIPS);
    wls_trip_count count = {wls_string(arena, wls_text_of(request->name)), request->trips, false};
    WLS_PUSH(arena, &request->analysis->options.trip_counts, count);
    return WLS_OK;
}

waitless_status waitless_analysis_set_trips(waitless_context *context, waitless_analysis *analysis,
                                            const char *label, uint64_t trips)
{
    return wls_call(context, add_trip_count, &(naming){analysis, label, NULL, trips});
}

/* ---- Keeping results --------------------------------------------------------------------- */

static waitless_instruction_timing *publish_rows(wls_arena *arena, const wls_analysis *result)
{
    waitless_instruction_timing *all =
        WLS_NEW_RAW(arena, waitless_instruction_timing, result->row_count);
    for (uint32_t i = 0; i < result->row_count; i++) {
        const wls_row *row = &result->rows[i];
        all[i] = (waitless_instruction_timing){
            .text = row->text,
            .line = row->line,
            .address = row->address,
            .executions = row->tally.executions,
            .issue = row->tally.issue,
            .stall = row->tally.stall,
            .critical = row->critical,
            .dependency_register =
                row->dependency.cycles ? wls_dependency_register(arena, &row->dependency) : NULL,
            .dependency_producer = row->dependency.producer,
            .dependency_cycles = row->dependency.cycles,
        };
    }
    return all;
}

static void keep_result(waitless_analysis *analysis, const wls_analysis *result)
{
    wls_arena *arena = &analysis->arena;
    published *view = WLS_NEW(arena, published);
    view->timing = (waitless_timing){
        .function = result->name,
        .region = result->region,
        .errors = result->error_count,
        .cycles = result->profile.clocks,
        .issue_span = result->issue_span,
        .waves = result->waves,
        .occupancy = result->occupancy.waves,
        .occupancy_limit = wls_occupancy_limit_name(result->occupancy.limit),
        .bottleneck = wls_unit_name(result->profile.bottleneck.unit),
        .explanation = result->profile.bottleneck.sentence,
        .instruction_count = result->row_count,
        .loop_count = result->loop_count,
    };
    view->instructions = publish_rows(arena, result);
    view->loops = WLS_NEW_RAW(arena, waitless_loop_timing, result->loop_count);
    for (uint32_t i = 0; i < result->loop_count; i++) {
        const wls_loop_timing *loop = &result->loops[i];
        const wls_time_profile *profile = &loop->profile;
        view->loops[i] = (waitless_loop_timing){loop->label,
                                                loop->header,
                                                loop->trips,
                                                wls_per_trip(profile, profile->clocks),
                                                wls_unit_name(profile->bottleneck.unit),
                                                profile->bottleneck.sentence};
    }
    /* The first list may be one ahead, if memory ran out between these two lines last time. */
    analysis->published.count = analysis->all.results.count;
    WLS_PUSH(arena, &analysis->published, view);
    WLS_PUSH(arena, &analysis->all.results, result);
}

static void keep_gap(waitless_analysis *analysis, const waitless_module *module, size_t function,
                     const char *reason)
{
    wls_arena *arena = &analysis->arena;
    waitless_gap gap = {wls_printable(arena, wls_text_of(module->module->file)),
                        wls_printable(arena, wls_text_of(waitless_function_name(module, function))),
                        wls_printable(arena, wls_text_of(reason))};
    WLS_PUSH(arena, &analysis->all.gaps, WLS_COPY(arena, waitless_gap, &gap, 1));
}

/* ---- Analysing --------------------------------------------------------------------------- */

typedef struct job {
    waitless_context *context;
    waitless_analysis *analysis;
    const waitless_module *module;
    size_t function;
    bool has_scanned; /* the module's text, for `marked` */
    wls_regions marked;
    /* Of the current function. */
    wls_cfg cfg;
    wls_findings findings;
    bool is_checked;
} job;

static wls_status analyze_graph(job *work, const wls_cfg *cfg, const char *region)
{
    waitless_context *context = work->context;
    waitless_analysis *analysis = work->analysis;
    if (!work->is_checked)
        WLS_TRY(wls_check_function(&work->cfg, &context->check, &context->keep, &context->scratch,
                                   &work->findings, &context->error));
    work->is_checked = true;
    wls_analysis_input subject = {work->cfg.function, cfg, region, &work->findings,
                                  &context->check};
    const wls_analysis *result;
    WLS_TRY(wls_analyze(&subject, &analysis->options, &analysis->arena, &context->scratch, &result,
                        &context->error));
    if (result)
        keep_result(analysis, result);
    return WLS_OK;
}

static wls_status analyze_region(job *work, const wls_region *region)
{
    wls_arena *scratch = &work->context->scratch;
    wls_function part;
    if (!wls_cut_region(work->cfg.function, region, scratch, &part))
        return WLS_OK;
    wls_cfg cfg;
    wls_build_cfg(&part, scratch, &work->context->keep, &cfg);
    const char *name = region->name;
    if (!name || !name[0])
        name = wls_format(scratch, "lines %u-%u", part.instructions[0].line,
                          part.instructions[part.instruction_count - 1].line);
    return analyze_graph(work, &cfg, name);
}

static wls_status analyze_parts(job *work)
{
    const waitless_analysis *analysis = work->analysis;
    wls_region lines = analysis->lines;
    if (lines.first_line || lines.last_line) {
        lines.first_line = WLS_MAX(lines.first_line, 1);
        lines.last_line = lines.last_line ? lines.last_line : UINT32_MAX;
        return analyze_region(work, &lines);
    }
    if (!analysis->region && (analysis->options.loop || work->marked.count == 0))
        return analyze_graph(work, &work->cfg, NULL);
    for (uint32_t i = 0; i < work->marked.count; i++) {
        wls_arena_mark before = wls_arena_save(&work->context->scratch);
        if (!analysis->region || strcmp(analysis->region, work->marked.items[i].name) == 0)
            WLS_TRY(analyze_region(work, &work->marked.items[i]));
        wls_arena_restore(&work->context->scratch, before);
    }
    return WLS_OK;
}

static wls_status analyze_function(waitless_context *context, void *arguments)
{
    job *work = arguments;
    work->is_checked = false;
    wls_status status = wls_prepare_selected(context, work->module, work->function, &work->cfg);
    if (status == WLS_OK && !work->has_scanned) {
        WLS_TRY(wls_find_regions(&work->cfg.function->sources[0], &work->analysis->arena,
                                 &work->marked, &context->error));
        work->has_scanned = true;
    }
    if (status == WLS_OK)
        status = analyze_parts(work);
    if (status == WLS_OK || status == WLS_ERR_NO_MEMORY || status == WLS_ERR_USAGE)
        return status;
    keep_gap(work->analysis, work->module, work->function, context->error.message);
    return WLS_OK;
}

waitless_status waitless_analyze(waitless_context *context, const waitless_module *module,
                                 size_t function, waitless_analysis *analysis)
{
    if (analysis->model)
        analysis->options.machine = analysis->model->options;
    bool all = function == WAITLESS_ALL_FUNCTIONS;
    size_t end = all ? waitless_function_count(module) : function + 1;
    job work = {
        .context = context, .analysis = analysis, .module = module, .function = all ? 0 : function};
    waitless_status status = WAITLESS_OK;
    for (; work.function < end && status == WAITLESS_OK; work.function++)
        status = wls_call(context, analyze_function, &work);
    analysis->is_incomplete |= status != WAITLESS_OK;
    return status;
}

static wls_status confirm(waitless_context *context, void *argument)
{
    const waitless_analysis *analysis = argument;
    const wls_analysis_options *options = &analysis->options;
    wls_error *error = &context->error;
    /* What was asked for may be in a function that could not be analysed. */
    if (analysis->all.gaps.count)
        return WLS_OK;
    if (analysis->all.results.count == 0) {
        if (options->loop)
            return wls_fail(error, WLS_ERR_USAGE, "no loop has the label `%s`", options->loop);
        if (analysis->region)
            return wls_fail(error, WLS_ERR_USAGE, "no region named `%s` holds an instruction",
                            analysis->region);
        return wls_fail(error, WLS_ERR_USAGE, "the chosen lines or regions hold no instruction");
    }
    for (uint32_t i = 0; i < options->trip_counts.count; i++)
        if (!options->trip_counts.items[i].used)
            return wls_fail(error, WLS_ERR_USAGE, "no loop has the label `%s`",
                            options->trip_counts.items[i].label);
    return WLS_OK;
}

waitless_status waitless_analysis_confirm(waitless_context *context,
                                          const waitless_analysis *analysis)
{
    return wls_call(context, confirm, (void *)analysis);
}

/* ---- Reading and writing ----------------------------------------------------------------- */

const wls_analyses *wls_analyses_of(const waitless_analysis *analysis)
{
    return &analysis->all;
}

const waitless_timing *waitless_analysis_result(const waitless_analysis *analysis, size_t index)
{
    return index < analysis->all.results.count ? &analysis->published.items[index]->timing : NULL;
}

const waitless_loop_timing *waitless_analysis_loop(const waitless_analysis *analysis, size_t result,
                                                   size_t index)
{
    const waitless_timing *timing = waitless_analysis_result(analysis, result);
    return timing && index < timing->loop_count ? &analysis->published.items[result]->loops[index]
                                                : NULL;
}

const waitless_instruction_timing *waitless_analysis_instruction(const waitless_analysis *analysis,
                                                                 size_t result, size_t index)
{
    const waitless_timing *timing = waitless_analysis_result(analysis, result);
    return timing && index < timing->instruction_count
               ? &analysis->published.items[result]->instructions[index]
               : NULL;
}

const waitless_gap *waitless_analysis_gap(const waitless_analysis *analysis, size_t index)
{
    return index < analysis->all.gaps.count ? analysis->all.gaps.items[index] : NULL;
}

int waitless_analysis_verdict(const waitless_analysis *analysis)
{
    const wls_analyses *all = &analysis->all;
    for (uint32_t i = 0; i < all->results.count; i++)
        if (all->results.items[i]->error_count)
            return 1;
    return all->gaps.count || all->results.count == 0 || analysis->is_incomplete ? 3 : 0;
}

typedef struct write_request {
    const wls_analyses *all;
    waitless_format format;
} write_request;

static wls_status write_analysis(waitless_context *context, wls_writer *writer, const void *subject)
{
    const write_request *request = subject;
    if (request->format == WAITLESS_FORMAT_TEXT)
        wls_write_analyses_text(writer, request->all);
    else if (request->format == WAITLESS_FORMAT_JSON)
        wls_write_analyses_json(writer, request->all);
    else
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "an analysis cannot be written in that format");
    return WLS_OK;
}

waitless_status waitless_analysis_write(waitless_context *context,
                                        const waitless_analysis *analysis, waitless_format format,
                                        waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_analysis, &(write_request){&analysis->all, format},
                             sink, user);
}
