#include "advice/timings.h"

#include "advice/advice.h"
#include "base/printable.h"
#include "check/check.h"

/* One function of a job. */
typedef struct timed_function {
    wls_timing_job *job;
    uint32_t index;
    const wls_cfg *cfg;
    bool is_checked;
    wls_findings findings;
    const wls_measurement **measured; /* for each instruction; or NULL */
} timed_function;

/* ---- Adding to a result ------------------------------------------------------------------ */

/* Where a region starts within its function. */
static uint32_t offset_of(const wls_function *whole, const wls_function *part)
{
    const wls_instruction *first = &part->instructions[0];
    uint32_t offset = 0;
    while (whole->instructions[offset].line != first->line ||
           whole->instructions[offset].source != first->source)
        offset++;
    return offset;
}

static void add_measurements(const wls_measurement *const *measured, wls_analysis *result)
{
    result->is_measured = true;
    for (uint32_t i = 0; i < result->row_count; i++) {
        if (!measured[i] || !measured[i]->hits)
            continue;
        result->rows[i].measured_executions = measured[i]->hits;
        result->rows[i].measured_stall = (double)measured[i]->stall / (double)measured[i]->hits;
    }
}

static void add_source_lines(const timed_function *work, const wls_function *function,
                             wls_analysis *result)
{
    const wls_module *module = work->job->module;
    const char *raw = "", *kept = NULL;
    for (uint32_t i = 0; module->find_source_line && i < result->row_count; i++) {
        wls_source_line found;
        if (!result->rows[i].is_selected ||
            !module->find_source_line(module, work->index, &function->instructions[i],
                                      work->job->scratch, &found))
            continue;
        if (!kept || strcmp(raw, found.file) != 0)
            kept = wls_printable(work->job->timings->arena, wls_text_of(raw = found.file));
        result->rows[i].source_file = kept;
        result->rows[i].source_line = found.line;
    }
}

/* ---- Choosing what to time --------------------------------------------------------------- */

static wls_status check_once(timed_function *work)
{
    const wls_timing_job *job = work->job;
    if (work->is_checked)
        return WLS_OK;
    work->is_checked = true;
    work->measured =
        wls_match_measurements(&job->timings->measurements, work->cfg->function, job->keep);
    WLS_TRY(wls_check_function(work->cfg, job->check_options, job->keep, job->scratch,
                               &work->findings, job->error));
    wls_apply_levels(&job->levels, &work->findings);
    return WLS_OK;
}

static wls_status time_graph(timed_function *work, const wls_cfg *cfg, const char *region)
{
    const wls_timing_job *job = work->job;
    wls_timings *timings = job->timings;
    WLS_TRY(check_once(work));
    wls_timed_code code = {work->cfg->function, cfg, region, job->check_options};
    wls_analysis *result;
    WLS_TRY(wls_analyze(&code, &work->findings, &timings->options, timings->arena, job->scratch,
                        &result, job->error));
    if (!result)
        return WLS_OK;
    uint32_t offset = offset_of(code.function, cfg->function);
    wls_advisor advisor = {.code = &code,
                           .whole = work->cfg,
                           .offset = offset,
                           .findings = &work->findings,
                           .levels = &job->levels,
                           .options = &timings->options,
                           .keep = job->keep,
                           .scratch = job->scratch};
    wls_advise(&advisor, timings->arena, result);
    if (work->measured)
        add_measurements(work->measured + offset, result);
    if (timings->shows_listing || timings->options.timeline)
        add_source_lines(work, cfg->function, result);
    WLS_PUSH(timings->arena, &timings->results, result);
    return WLS_OK;
}

static wls_status time_region(timed_function *work, const wls_region *region)
{
    wls_arena *scratch = work->job->scratch;
    wls_arena_mark before = wls_arena_save(scratch);
    wls_function part;
    if (!wls_cut_region(work->cfg->function, region, scratch, &part))
        return WLS_OK;
    wls_cfg cfg;
    wls_build_cfg(&part, scratch, work->job->keep, &cfg);
    const char *name = region->name;
    if (!name || !name[0])
        name = wls_format(scratch, "lines %u-%u", part.instructions[0].line,
                          part.instructions[part.instruction_count - 1].line);
    wls_status status = time_graph(work, &cfg, name);
    wls_arena_restore(scratch, before);
    return status;
}

wls_status wls_time_function(wls_timing_job *job, uint32_t index, const wls_cfg *cfg)
{
    const wls_timings *timings = job->timings;
    timed_function work = {.job = job, .index = index, .cfg = cfg};
    /* Faulty comments are the file's fault, and so no gap in one function. */
    wls_regions marked;
    if (wls_find_regions(job->marked, &cfg->function->sources[0], &marked, job->error) != WLS_OK)
        return WLS_ERR_USAGE;

    wls_region lines = timings->lines;
    if (lines.first_line || lines.last_line) {
        lines.first_line = WLS_MAX(lines.first_line, 1);
        lines.last_line = lines.last_line ? lines.last_line : UINT32_MAX;
        return time_region(&work, &lines);
    }
    if (!timings->region && (timings->options.loop || marked.count == 0))
        return time_graph(&work, cfg, NULL);
    for (uint32_t i = 0; i < marked.count; i++)
        if (!timings->region || strcmp(timings->region, marked.items[i].name) == 0)
            WLS_TRY(time_region(&work, &marked.items[i]));
    return WLS_OK;
}

/* ---- Branches ---------------------------------------------------------------------------- */

wls_timings wls_branch_timings(const wls_timings *timings, wls_arena *arena)
{
    wls_timings branch = *timings;
    branch.arena = arena;
    memset(&branch.results, 0, sizeof branch.results);
    memset(&branch.gaps, 0, sizeof branch.gaps);
    memset(&branch.options.trip_counts, 0, sizeof branch.options.trip_counts);
    for (uint32_t i = 0; i < timings->options.trip_counts.count; i++)
        WLS_PUSH(arena, &branch.options.trip_counts, timings->options.trip_counts.items[i]);
    return branch;
}

void wls_merge_timings(wls_timings *timings, const wls_timings *branch)
{
    for (uint32_t i = 0; i < branch->results.count; i++)
        WLS_PUSH(timings->arena, &timings->results, branch->results.items[i]);
    for (uint32_t i = 0; i < branch->gaps.count; i++)
        WLS_PUSH(timings->arena, &timings->gaps, branch->gaps.items[i]);
    for (uint32_t i = 0;
         i < WLS_MIN(timings->options.trip_counts.count, branch->options.trip_counts.count); i++)
        timings->options.trip_counts.items[i].used |= branch->options.trip_counts.items[i].used;
}

/* ---- What went wrong --------------------------------------------------------------------- */

wls_status wls_note_timing_gap(const wls_timing_job *job, uint32_t index, wls_status status)
{
    if (status == WLS_OK || status == WLS_ERR_NO_MEMORY || status == WLS_ERR_USAGE)
        return status;
    wls_arena *arena = job->timings->arena;
    waitless_gap gap = {
        .file = wls_printable(arena, wls_text_of(job->module->file)),
        .function = wls_printable(arena, wls_text_of(job->module->function_names[index])),
        .reason = wls_printable(arena, wls_text_of(job->error->message)),
        .target = wls_target_name(arena, &job->module->target),
    };
    WLS_PUSH(arena, &job->timings->gaps, WLS_COPY(arena, waitless_gap, &gap, 1));
    return WLS_OK;
}

static wls_status refuse_empty_selection(const wls_timings *timings, wls_error *error)
{
    if (timings->options.loop)
        return wls_fail(error, WLS_ERR_USAGE, "no loop has the label `%s`", timings->options.loop);
    if (timings->region)
        return wls_fail(error, WLS_ERR_USAGE, "no region named `%s` holds an instruction",
                        timings->region);
    return wls_fail(error, WLS_ERR_USAGE, "the chosen lines or regions hold no instruction");
}

wls_status wls_confirm_timings(const wls_timings *timings, wls_error *error)
{
    const wls_analysis_options *options = &timings->options;
    /* What was asked for may be in a function that could not be analysed. */
    if (timings->gaps.count)
        return WLS_OK;
    if (timings->results.count == 0)
        return refuse_empty_selection(timings, error);
    for (uint32_t i = 0; i < options->trip_counts.count; i++)
        if (!options->trip_counts.items[i].used)
            return wls_fail(error, WLS_ERR_USAGE, "no loop has the label `%s`",
                            options->trip_counts.items[i].label);
    bool is_matched = !timings->measurements.file;
    for (uint32_t i = 0; i < timings->results.count; i++)
        is_matched |= timings->results.items[i]->is_measured;
    if (!is_matched)
        return wls_fail(error, WLS_ERR_USAGE,
                        "%s is a trace of other code: no function has its name and instructions",
                        timings->measurements.file);
    return WLS_OK;
}
