#include "api/analyze_results.h"

static waitless_dependency publish_dependency(wls_arena *arena, const wls_dependency *dependency)
{
    return (waitless_dependency){wls_dependency_register(arena, dependency), dependency->producer,
                                 dependency->cycles, dependency->is_false};
}

static waitless_instruction_timing publish_row(wls_arena *arena, const wls_row *row)
{
    waitless_dependency *late =
        WLS_NEW_RAW(arena, waitless_dependency, row->operand_dependency_count);
    for (uint32_t i = 0; i < row->operand_dependency_count; i++)
        late[i] = publish_dependency(arena, &row->operand_dependencies[i]);
    return (waitless_instruction_timing){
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
        .start = row->tally.start,
        .resource = wls_unit_name(row->cost.unit),
        .latency = row->cost.latency,
        .is_wait = row->cost.kind == WLS_CLASS_WAIT,
        .stall_cause = row->tally.stall ? wls_cause_name(row->tally.cause) : NULL,
        .blocked_by = row->tally.blocker,
        .dependencies = late,
        .dependency_count = row->operand_dependency_count,
        .bank_conflict = row->cost.bank_conflict,
        .bank_cycles = row->cost.bank_clocks,
        .cache_lines = row->cost.traffic.lines,
        .measured_executions = row->measured_executions,
        .measured_stall = row->measured_stall,
    };
}

static void publish_causes(wls_arena *arena, const wls_time_profile *from, waitless_profile *to)
{
    WLS_LIST(waitless_time_cause) causes = {0};
    for (wls_cause cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
            if (from->causes.clocks[cause][unit])
                WLS_PUSH(
                    arena, &causes,
                    (waitless_time_cause){wls_cause_name(cause), wls_unit_name(unit),
                                          wls_per_trip(from, from->causes.clocks[cause][unit])});
    to->causes = causes.items;
    to->cause_count = causes.count;
}

static const waitless_profile *publish_profile(wls_arena *arena, const wls_time_profile *from)
{
    waitless_critical_step *path = WLS_NEW_RAW(arena, waitless_critical_step, from->path_length);
    for (uint32_t i = 0; i < from->path_length; i++)
        path[i] = (waitless_critical_step){
            from->path[i].instruction, wls_per_trip(from, from->path[i].clocks),
            wls_cause_name(from->path[i].cause), from->path[i].loop_carried};
    waitless_profile profile = {
        .least_cycles = wls_per_trip(from, from->least),
        .most_cycles = wls_per_trip(from, from->most),
        .bottleneck_cause = wls_cause_name(from->bottleneck.cause),
        .bottleneck_gain = wls_per_trip(from, from->clocks - from->bottleneck.without),
        .executed = wls_per_trip(from, from->instructions),
        .bytes = wls_per_trip(from, from->bytes),
        .bandwidth = wls_bandwidth_use(from),
        .busy = from->use,
        .critical_path = path,
        .critical_path_length = from->path_length,
    };
    publish_causes(arena, from, &profile);
    return WLS_COPY(arena, waitless_profile, &profile, 1);
}

static waitless_loop_timing publish_loop(wls_arena *arena, const wls_loop_timing *loop)
{
    const wls_time_profile *profile = &loop->profile;
    const uint64_t *mix = loop->mix.counts;
    return (waitless_loop_timing){
        .label = loop->label,
        .first_instruction = loop->header,
        .trips = loop->trips,
        .cycles_per_iteration = wls_per_trip(profile, profile->clocks),
        .bottleneck = wls_unit_name(profile->bottleneck.unit),
        .explanation = profile->bottleneck.sentence,
        .depth = loop->depth,
        .trips_given = loop->origin == WLS_TRIPS_GIVEN,
        .trips_known = loop->origin != WLS_TRIPS_ASSUMED,
        .mix = {mix[WLS_FOR_ARITHMETIC], mix[WLS_FOR_ADDRESSES], mix[WLS_FOR_COPIES],
                mix[WLS_FOR_MEMORY], mix[WLS_FOR_CONTROL]},
        .live_vgprs = loop->pressure.vgprs,
        .live_sgprs = loop->pressure.sgprs,
        .profile = publish_profile(arena, profile),
    };
}

static void publish_lists(wls_arena *arena, const wls_analysis *from, waitless_timing *to)
{
    waitless_timing_finding *findings =
        WLS_NEW_RAW(arena, waitless_timing_finding, from->fault_count);
    for (uint32_t i = 0; i < from->fault_count; i++) {
        const wls_kept_finding *fault = &from->faults[i];
        findings[i] = (waitless_timing_finding){fault->rule, fault->message, fault->is_error,
                                                fault->line, fault->address};
    }
    to->findings = findings;
    to->finding_count = from->fault_count;

    waitless_advice *advice = WLS_NEW_RAW(arena, waitless_advice, from->advice_count);
    for (uint32_t i = 0; i < from->advice_count; i++)
        advice[i] = (waitless_advice){from->advice[i].load, from->advice[i].before,
                                      from->advice[i].gain, from->advice[i].text};
    to->advice = advice;
    to->advice_count = from->advice_count;

    to->timeline_length = (size_t)from->moment_count * from->waves;
    waitless_moment *moments = WLS_NEW_RAW(arena, waitless_moment, to->timeline_length);
    for (uint32_t i = 0; i < to->timeline_length; i++) {
        const wls_moment *moment = &from->moments[i];
        moments[i] = (waitless_moment){i / from->moment_count, moment->instruction, moment->issue,
                                       moment->start, moment->done};
    }
    to->timeline = moments;
}

static waitless_timing publish_summary(wls_arena *arena, const wls_analysis *result)
{
    const wls_occupancy *occupancy = &result->occupancy;
    return (waitless_timing){
        .function = result->name,
        .region = result->region,
        .errors = result->error_count,
        .cycles = result->profile.clocks,
        .issue_span = result->issue_span,
        .waves = result->waves,
        .occupancy = occupancy->waves,
        .occupancy_limit = wls_occupancy_limit_name(occupancy->limit),
        .bottleneck = wls_unit_name(result->profile.bottleneck.unit),
        .explanation = result->profile.bottleneck.sentence,
        .instruction_count = result->row_count,
        .loop_count = result->loop_count,
        .file = result->file,
        .target = wls_target_name(arena, &result->target),
        .cycles_per_wave = wls_clocks_per_wave(result),
        .iterations = result->iterations,
        .vgprs = occupancy->vgprs,
        .sgprs = occupancy->sgprs,
        .lds_bytes = occupancy->lds_bytes,
        .to_free = occupancy->to_free,
        .live_vgprs = result->pressure.vgprs,
        .live_sgprs = result->pressure.sgprs,
        .memory_level = wls_memory_level_name(result->memory),
        .memory_latency = result->memory_latency,
        .model_file = result->model_file,
        .model_is_measured = result->measured,
        .executed_order = result->executed_order,
        .turnover = result->has_turnover,
        .calls = result->calls,
        .path = result->blocks,
        .path_length = result->block_count,
        .profile = publish_profile(arena, &result->profile),
    };
}

const wls_published_timing *wls_publish_timing(wls_arena *arena, const wls_analysis *result)
{
    waitless_instruction_timing *instructions =
        WLS_NEW_RAW(arena, waitless_instruction_timing, result->row_count);
    for (uint32_t i = 0; i < result->row_count; i++)
        instructions[i] = publish_row(arena, &result->rows[i]);
    waitless_loop_timing *loops = WLS_NEW_RAW(arena, waitless_loop_timing, result->loop_count);
    for (uint32_t i = 0; i < result->loop_count; i++)
        loops[i] = publish_loop(arena, &result->loops[i]);
    wls_published_timing view = {publish_summary(arena, result), loops, instructions};
    publish_lists(arena, result, &view.timing);
    return WLS_COPY(arena, wls_published_timing, &view, 1);
}
