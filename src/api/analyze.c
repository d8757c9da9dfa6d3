/* Timing functions into an analysis, and reading and writing the results. */
#include "api/model.h"

#include "api/analyze_results.h"
#include "report/analysis.h"

#include <inttypes.h>

_Static_assert(WAITLESS_MOST_WAVES == WLS_MOST_SIMD_WAVES, "the public limit is the simulator's");

struct waitless_analysis {
    wls_arena arena;
    const waitless_model *model;
    wls_timings all;
    WLS_LIST(const wls_published_timing *) published; /* for each of all.results */
    bool is_incomplete;                               /* memory ran out */
};

/* ---- Settings ---------------------------------------------------------------------------- */

waitless_status waitless_analysis_new(waitless_context *context, const waitless_model *model,
                                      waitless_analysis **analysis)
{
    *analysis = wls_try_new_object(context, sizeof **analysis);
    if (!*analysis)
        return WAITLESS_NO_MEMORY;
    (*analysis)->model = model;
    (*analysis)->all.arena = &(*analysis)->arena;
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
        analysis->all.options.waves = (uint32_t)value;
        break;
    case WAITLESS_ITERATIONS:
        analysis->all.options.iterations = value;
        break;
    case WAITLESS_SHORTEST_PATH:
        analysis->all.options.shortest = value;
        break;
    case WAITLESS_FIRST_LINE:
        analysis->all.lines.first_line = (uint32_t)value;
        break;
    case WAITLESS_LAST_LINE:
        analysis->all.lines.last_line = (uint32_t)value;
        break;
    case WAITLESS_VIEWS:
        analysis->all.shows_listing = value & WAITLESS_VIEW_LISTING;
        analysis->all.options.timeline = value & WAITLESS_VIEW_TIMELINE;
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
    return wls_call(context, keep_name, &(naming){analysis, label, &analysis->all.options.loop, 0});
}

waitless_status waitless_analysis_select_region(waitless_context *context,
                                                waitless_analysis *analysis, const char *name)
{
    return wls_call(context, keep_name, &(naming){analysis, name, &analysis->all.region, 0});
}

static wls_status add_trip_count(waitless_context *context, void *arguments)
{
    const naming *request = arguments;
    wls_arena *arena = &request->analysis->arena;
    if (request->trips < 1 || request->trips > WAITLESS_MOST_TRIPS)
        return wls_fail(&context->error, WLS_ERR_USAGE, "a loop has from 1 to %d trips",
                        WAITLESS_MOST_TRIPS);
    wls_trip_count count = {wls_string(arena, wls_text_of(request->name)), request->trips, false};
    WLS_PUSH(arena, &request->analysis->all.options.trip_counts, count);
    return WLS_OK;
}

waitless_status waitless_analysis_set_trips(waitless_context *context, waitless_analysis *analysis,
                                            const char *label, uint64_t trips)
{
    return wls_call(context, add_trip_count, &(naming){analysis, label, NULL, trips});
}

static wls_status read_measurements(waitless_context *context, void *arguments)
{
    const naming *request = arguments;
    return wls_read_measurements(request->name, &request->analysis->arena, &context->scratch,
                                 &request->analysis->all.measurements, &context->error);
}

waitless_status waitless_analysis_load_measured(waitless_context *context,
                                                waitless_analysis *analysis, const char *path)
{
    return wls_call(context, read_measurements, &(naming){analysis, path, NULL, 0});
}

/* ---- Analysing --------------------------------------------------------------------------- */

typedef struct analyze_request {
    waitless_analysis *analysis;
    const waitless_module *module;
    size_t function;
    wls_timing_job job;
} analyze_request;

static wls_status analyze_function(waitless_context *context, void *arguments)
{
    analyze_request *request = arguments;
    waitless_analysis *analysis = request->analysis;
    wls_origin origin;
    wls_cfg cfg;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status == WLS_OK) {
        request->job.levels = wls_settings_of(context, request->module, &cfg).levels;
        status = wls_time_function(&request->job, origin.function_index, &cfg);
    }
    while (analysis->published.count < analysis->all.results.count) {
        const wls_published_timing *view = wls_publish_timing(
            &analysis->arena, analysis->all.results.items[analysis->published.count]);
        WLS_PUSH(&analysis->arena, &analysis->published, view);
    }
    return wls_note_timing_gap(&request->job, origin.function_index, status);
}

waitless_status waitless_analyze(waitless_context *context, const waitless_module *module,
                                 size_t function, waitless_analysis *analysis)
{
    if (analysis->model)
        analysis->all.options.machine = analysis->model->options;
    bool all = function == WAITLESS_ALL_FUNCTIONS;
    size_t end = all ? waitless_function_count(module) : function + 1;
    analyze_request request = {.analysis = analysis,
                               .module = module,
                               .function = all ? 0 : function,
                               .job = {.timings = &analysis->all,
                                       .module = module->module,
                                       .marked = module->regions,
                                       .check_options = &context->check,
                                       .keep = &context->keep,
                                       .scratch = &context->scratch,
                                       .error = &context->error}};
    waitless_status status = WAITLESS_OK;
    for (; request.function < end && status == WAITLESS_OK; request.function++)
        status = wls_call(context, analyze_function, &request);
    analysis->is_incomplete |= status != WAITLESS_OK;
    return status;
}

typedef struct branching {
    const waitless_analysis *analysis;
    waitless_analysis *branch;
} branching;

static wls_status make_branch(waitless_context *context, void *arguments)
{
    (void)context;
    branching *request = arguments;
    waitless_analysis *branch = request->branch = wls_new_object(sizeof *branch);
    branch->model = request->analysis->model;
    branch->all = wls_branch_timings(&request->analysis->all, &branch->arena);
    return WLS_OK;
}

waitless_status waitless_analysis_branch(waitless_context *context,
                                         const waitless_analysis *analysis,
                                         waitless_analysis **branch)
{
    branching request = {analysis, NULL};
    waitless_status status = wls_call(context, make_branch, &request);
    *branch = wls_object_unless_failed(status, request.branch);
    return status;
}

static wls_status merge_branch(waitless_context *context, void *arguments)
{
    (void)context;
    waitless_analysis *analysis = ((waitless_analysis **)arguments)[0];
    waitless_analysis *branch = ((waitless_analysis **)arguments)[1];
    wls_arena_defer(&analysis->arena, wls_free_object, branch);
    wls_merge_timings(&analysis->all, &branch->all);
    for (uint32_t i = 0; i < branch->published.count; i++)
        WLS_PUSH(&analysis->arena, &analysis->published, branch->published.items[i]);
    analysis->is_incomplete |= branch->is_incomplete;
    return WLS_OK;
}

waitless_status waitless_analysis_merge(waitless_context *context, waitless_analysis *analysis,
                                        waitless_analysis *branch)
{
    if (analysis->model)
        analysis->all.options.machine = analysis->model->options;
    waitless_status status =
        wls_call(context, merge_branch, (waitless_analysis *[]){analysis, branch});
    analysis->is_incomplete |= status != WAITLESS_OK;
    return status;
}

static wls_status confirm(waitless_context *context, void *timings)
{
    return wls_confirm_timings(timings, &context->error);
}

waitless_status waitless_analysis_confirm(waitless_context *context,
                                          const waitless_analysis *analysis)
{
    return wls_call(context, confirm, (void *)&analysis->all);
}

/* ---- Reading and writing ----------------------------------------------------------------- */

wls_analysis_options wls_copy_timing_options(const waitless_analysis *analysis, wls_arena *arena)
{
    const wls_analysis_options *own = &analysis->all.options;
    wls_analysis_options copy = {
        .waves = own->waves, .iterations = own->iterations, .shortest = own->shortest};
    if (analysis->model)
        copy.machine = analysis->model->options;
    for (uint32_t i = 0; i < own->trip_counts.count; i++)
        WLS_PUSH(arena, &copy.trip_counts, own->trip_counts.items[i]);
    return copy;
}

const wls_timings *wls_timings_of(const waitless_analysis *analysis)
{
    return &analysis->all;
}

const waitless_timing *waitless_analysis_result(const waitless_analysis *analysis, size_t index)
{
    return index < analysis->published.count ? &analysis->published.items[index]->timing : NULL;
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
    const wls_timings *all = &analysis->all;
    for (uint32_t i = 0; i < all->results.count; i++)
        if (all->results.items[i]->error_count)
            return 1;
    return all->gaps.count || all->results.count == 0 || analysis->is_incomplete ? 3 : 0;
}

typedef struct write_request {
    const wls_timings *all;
    waitless_format format;
} write_request;

static wls_status write_analysis(waitless_context *context, wls_writer *writer, const void *subject)
{
    const write_request *request = subject;
    if (request->format == WAITLESS_FORMAT_TEXT)
        wls_write_timings_text(writer, request->all);
    else if (request->format == WAITLESS_FORMAT_JSON)
        wls_write_timings_json(writer, request->all);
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
